"""The manual's examples run as they are written, and what it names exists.

A `text` block that directly follows a block of code is that code's output, in which a line of
"..." stands for any lines. A `bash` or `py` block is not run.
"""

import csv
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from benchmarks import manual
from experiments.__main__ import COMMANDS
from seqtag.corpora import demo
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.formats.registry import formats
from ssd_tf.config.methods import NEURAL_METHODS, Method
from tests.conftest import ROOT
from tools import reference

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)


def commands_of(script):
    return [shlex.split(line, comments=True) for line in script.replace("\\\n", "").splitlines()]


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def assert_shows(shown, printed):
    lines = [
        r"(.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in shown.splitlines()
    ]
    assert re.fullmatch("".join(lines) + r"\n*", printed), f"It shows\n{shown}but prints\n{printed}"


@pytest.fixture
def follow(cli, capsys, monkeypatch):
    """Runs a page's examples in order. Gives each output that it shows, beside the real one."""
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("NO_COLOR", "1")

    def run_command(words, train_flags):
        with monkeypatch.context() as patch:
            if words[0] == "echo":
                _, text, _, *words = words
                pipe = io.BufferedReader(io.BytesIO(f"{text}\n".encode()))
                patch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
                patch.setattr(sys.stdout, "isatty", lambda: True)
            assert words[0] == "ssd-tf"
            return cli(*words[1:], *(train_flags if words[1] in ("train", "distil") else ())).out

    def follow(page, *train_flags):
        outputs, names = [], {}
        for language, code, shown in EXAMPLE.findall((ROOT / page).read_text("utf-8")):
            if language == "python":
                exec(code, names)
                printed = capsys.readouterr().out
            else:  # What a script shows is the output of its last command, or of its only one.
                printed = [run_command(words, train_flags) for words in commands_of(code)][-1]
            outputs += [(shown, printed)] if shown else []
        assert outputs
        return outputs

    return follow


QUICK = ["python", "formats", "documents", "rules", "evaluating", "serving"]
COSTLY = ["labelling", "deploy"]
WITH_ENCODER = ["../README", "general", "training", "redacting"]


@pytest.mark.parametrize(
    "page", [*QUICK, *(pytest.param(page, marks=pytest.mark.costly) for page in COSTLY)]
)
def test_examples_print_what_the_page_shows(follow, page):
    for shown, printed in follow(f"docs/{page}.md"):
        assert_shows(shown, printed)


@pytest.mark.costly
@pytest.mark.parametrize("page", WITH_ENCODER)
def test_the_default_model_finds_what_the_page_shows(follow, real_encoders, page):
    # Confidences follow the processor's rounding, and so may the numbers of pseudonyms.
    for texts in follow(f"docs/{page}.md"):
        assert_shows(*(re.sub(r" [\d.]+\]", "]", text) for text in texts))


def test_every_page_with_an_example_is_followed():
    followed = {Path(page).name for page in (*QUICK, *COSTLY, *WITH_ENCODER)}
    found = {page.stem for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))}
    assert found == followed | {"tutorial", "BUILD"}


def test_the_default_models_tables_are_those_of_its_results():
    from benchmarks.spans import report

    parts = report.parts(report.read(ROOT / "results/spans"), ROOT / "results/few_labels")
    page = ROOT / "docs/benchmarks.md"
    assert manual.filled(page, parts) == page.read_text("utf-8")


def test_the_table_of_recipes_is_that_of_its_results():
    from benchmarks import priming

    page = ROOT / "docs/benchmarks.md"
    assert {file.stem for file in priming.RESULTS.glob("*.json")} == priming.RECIPES.keys()
    assert manual.filled(page, {"priming": priming.table(priming.RESULTS)}) == page.read_text(
        "utf-8"
    )


def test_the_label_layers_tables_are_those_of_its_results():
    from benchmarks.states import __main__ as states

    parts = states.report.parts(json.loads(states.RESULTS.read_bytes())["runs"])
    assert manual.filled(states.PAGE, parts) == states.PAGE.read_text("utf-8")


def test_the_reference_is_that_of_the_commands():
    page = reference.PAGE
    assert manual.filled(page, reference.parts()) == page.read_text("utf-8"), "make reference"


def test_no_table_lacks_a_run():
    lines = (line for page in PAGES for line in prose_of(page).lower().splitlines())
    assert [x for x in lines if x == "not run." or (x.startswith("|") and "not run" in x)] == []


@pytest.mark.costly
def test_the_tutorial_goes_from_a_sheet_to_a_table(follow, tiny_primed):
    assert CATALOGUE["mit_movie_eng"].downloadable
    for split, file in CATALOGUE["mit_movie_eng"].files.items():
        Path("corpora", file).parent.mkdir(parents=True, exist_ok=True)
        seqtag.write(demo.entities("demo_news", split)[:500], Path("corpora", file), format="conll")

    follow("docs/tutorial.md", "--preset=smoke")

    first, second = (seqtag.read(f"export{number}.json") for number in (1, 2))
    assert len(first) == len(second) == 100
    assert not {sentence.text for sentence in first} & {sentence.text for sentence in second}
    assert ssd_tf.load("student").evaluate(seqtag.read("test.conll"))["f1"] > 50
    with open("questions.csv", encoding="utf-8", newline="") as sheet:
        texts = dict(csv.reader(sheet))
    with open("entities.csv", encoding="utf-8-sig", newline="") as table:
        rows = list(csv.DictReader(table))
    assert len(rows) > 300
    for row in rows:
        entity = texts[row["id"]][int(row["start"]) : int(row["end"])]
        assert row["text"] in (entity, f"'{entity}")


def example_with(text):
    """The one example in BUILD.md that contains `text`, and the output that it shows."""
    examples = EXAMPLE.findall((ROOT / "BUILD.md").read_text("utf-8"))
    [found] = [(code, shown) for _, code, shown in examples if text in code]
    return found


def test_a_loss_and_a_method_are_added_as_build_shows(corpora, monkeypatch):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    from ssd_tf.training.losses import LOSSES

    names = {"Method": Method}
    exec(example_with("class MeanDistance")[0], names)
    for registry, text in (LOSSES, ": MeanDistance,"), (NEURAL_METHODS, '"multi_aligned"'):
        [entry] = eval(f"{{{example_with(text)[0]}}}", names).items()
        monkeypatch.setitem(registry, *entry)
    monkeypatch.setattr("ssd_tf.request.METHODS", tuple(NEURAL_METHODS))  # It is listed on import.

    ssd_tf.train(**corpora, method="multi_aligned", preset="smoke", log_dir="logs").save("model")

    assert ssd_tf.load("model").method == "multi_aligned"
    curves = EventAccumulator("logs").Reload().Tags()
    assert "loss/mean_distance" in curves["scalars"] + curves["tensors"]


def test_a_format_is_added_as_build_shows(cli, write, monkeypatch, request):
    module = write(example_with("FORMAT =")[0], "formats/pairs.py")
    monkeypatch.setattr(seqtag.formats, "__path__", [*seqtag.formats.__path__, str(module.parent)])
    formats.cache_clear()
    request.addfinalizer(formats.cache_clear)
    shutil.copytree(ROOT / "examples", "examples")

    script, shown = example_with("orders.pairs")
    assert_shows(shown, [cli(*words[1:]).out for words in commands_of(script)][-1])

    written, original = (seqtag.read(file) for file in ("orders.pairs", "examples/orders.conll"))
    assert [(s.tokens, s.tags) for s in written] == [(s.tokens, s.tags) for s in original]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_source_paths_exist():
    named = re.compile(r"`((?:seqtag|ddn|ssd_tf|flags|experiments|benchmarks|tests)/[a-z0-9_/.]*)`")
    paths = {path for page in PAGES for path in named.findall(prose_of(page))}
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_make_targets_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = set(re.findall(r"(?:^|`)make (\w+)(?:`| {2}| ARGS)", text, re.M))
    assert {"run", "test"} <= named
    assert named <= set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text("utf-8"), re.M))


def test_flags_exist(cli):
    helps = "".join(cli(command, "--helpfull").out for command in COMMANDS)
    known = set(re.findall(r"--(?:\[no\])?(\w+)", helps)) | {"help", "helpfull"}
    named = {flag for page in PAGES for flag in re.findall(r"`--(\w+)", prose_of(page))}
    assert named
    assert {flag for flag in named - known if flag.removeprefix("no") not in known} == set()


def test_every_command_that_is_not_run_has_flags_that_exist(cli):
    scripts = re.compile(r"^```bash\n(.*?)^```", re.M | re.S)
    checked = 0
    for script in (x for page in PAGES for x in scripts.findall(page.read_text("utf-8"))):
        for words in commands_of(re.sub(r"python -m experiments\.", "ssd-tf ", script)):
            if words[0] == "ssd-tf" and words[1] in COMMANDS:
                known = re.findall(r"^  (--\w+)", cli(words[1], "--helpfull").out, re.M)
                flags = {word.partition("=")[0] for word in words if word.startswith("--")}
                assert flags <= {*known, "--help", "--helpfull"}, words
                checked += 1
    assert checked > len(COMMANDS)
