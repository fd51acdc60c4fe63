import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import seqtag
from experiments.__main__ import COMMANDS
from seqtag.corpora import demo
from tests.conftest import in_new_process
from tests.experiments.papers.test_paper_commands import scalars

TEXT = "Shares of Bakocorp fell on Monday after talks in Port Zuri. Prices were  steady.\n"


@pytest.fixture
def files(corpora):
    for role, sentences in corpora.items():
        seqtag.write(sentences, f"{role}.conll")


def test_train_writes_a_model_and_replaces_it_only_when_asked(cli, files):
    command = ["train", "--source=source.conll", "--preset=smoke", "--model_dir=model"]
    assert "crf: F1" in cli(*command).out
    assert sorted(path.name for path in Path().glob("*model*")) == ["model"]
    assert "--overwrite" in cli(*command, status=1).err
    assert "ddn: F1" in cli(*command, "--unlabelled=target.conll", "--overwrite").out
    adapt = ["--init_from=model", "--target=target.conll", "--model_dir=new", "--preset=smoke"]
    assert "venue" in cli("train", *adapt).out


@pytest.mark.parametrize("content", ["", b"\0\1\2", "a O\nb\nc O\n"])
def test_a_bad_file_writes_nothing(cli, write, tmp_path, content):
    path = write(content)
    assert "sample.txt" in cli("train", f"--target={path}", "--model_dir=model", status=1).err
    assert list(tmp_path.iterdir()) == [path]


def test_killed_training_resumes_and_ends_as_an_unbroken_run(cli, files):
    flags = ["--source=source.conll", "--target=target.conll", "--dev=dev.conll", "--preset=smoke"]
    flags += ["--pretrain_steps=0", "--rounds=12", "--model_steps=7", "--eval_steps=15"]
    flags += ["--average_steps=20", "--learning_rate=0.003"]
    command = [sys.executable, "-m", "experiments.train", *flags, "--model_dir=broken"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while (
            process.poll() is None and not Path("broken.training/checkpoint.safetensors").exists()
        ):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not Path("broken").exists()
    changed = cli("train", *flags, "--seed=1", "--model_dir=broken", status=1)
    assert "other data or settings" in changed.err

    assert "Resuming from step" in cli("train", *flags, "--model_dir=broken").err
    cli("train", *flags, "--model_dir=whole")
    assert Path("broken/model.json").read_text() == Path("whole/model.json").read_text()
    assert scalars(Path("broken.training")) == scalars(Path("whole.training"))


def test_raw_text_from_standard_input_gets_exact_offsets(crf_model):
    done = in_new_process("tag", f"--model_dir={crf_model}", "--output_format=jsonl", input=TEXT)
    first, second = map(json.loads, done.stdout.splitlines())
    assert [(e["label"], e["text"]) for e in first["entities"]] == [
        ("ORG", "Bakocorp"),
        ("LOC", "Port Zuri"),
    ]
    for entity in first["entities"]:
        assert first["text"][entity["start"] : entity["end"]] == entity["text"]
        assert (
            first["tokens"][entity["token_start"] : entity["token_end"]] == entity["text"].split()
        )
        assert 0 < entity["confidence"] < 1
    assert TEXT[second["text_start"] :].strip() == second["text"] == "Prices were  steady."


@pytest.mark.parametrize(
    ("format", "wanted"),
    [
        ("conll", "Port\tB-LOC\nZuri\tI-LOC\n"),
        ("csv", "1,Port,B-LOC,0."),
        ("html", ">Port Zuri</mark>"),
        ("terminal", "Port Zuri\x1b[22m LOC 0."),
    ],
)
def test_each_output_format(cli, write, crf_model, monkeypatch, format, wanted):
    monkeypatch.delenv("NO_COLOR", raising=False)
    flags = [f"--model_dir={crf_model}", f"--input={write(TEXT)}", f"--output_format={format}"]
    assert wanted in cli("tag", *flags).out
    assert wanted not in cli("tag", *flags, "--min_confidence=1").out


def test_tag_never_writes_over_its_input(cli, write, crf_model):
    path = write(TEXT)
    cli("tag", f"--model_dir={crf_model}", f"--input={path}", f"--output={path}", status=1)
    assert path.read_text() == TEXT


def test_a_cut_crfsuite_file_is_refused_and_not_crashed_on(cli, write, crf_model):
    file = Path(shutil.copytree(crf_model, "model"), "tagger.crfsuite")
    file.write_bytes(file.read_bytes()[:500])
    assert "cut short" in cli("tag", "--model_dir=model", f"--input={write(TEXT)}", status=1).err


def test_a_model_and_its_predictions_score_the_same(cli, crf_model):
    seqtag.write(demo.entities("demo_news", "test"), "gold.conll")
    cli("tag", f"--model_dir={crf_model}", "--input=gold.conll", "--output=mine.csv")
    by_model, by_file = (
        json.loads(cli("evaluate", "--gold=gold.conll", "--json", flag).out)
        for flag in (f"--model_dir={crf_model}", "--predicted=mine.csv")
    )
    assert by_model.keys() - by_file.keys() == {"oov_accuracy", "oov_tokens"}
    assert by_file.items() <= by_model.items()
    assert by_file["interval"][0] <= by_file["f1"] <= by_file["interval"][1]


def test_modes_paired_test_and_report(cli, write):
    write("<b> B-X\nb O\nc B-X\nd I-X\n\n" * 12, "gold")
    write("<b> B-Y\nb O\nc I-X\nd I-X\n\n" * 12, "guess")
    command = ["evaluate", "--gold=gold", "--predicted=guess"]
    scores = json.loads(cli(*command, "--json", "--baseline=gold").out)
    assert (scores["f1"], scores["mistakes"], scores["baseline"]["f1"]) == (50, {"type": 12}, 100)
    assert scores["baseline"]["p_value"] < 0.01
    assert "F1 0.00" in cli(*command, "--mode=strict").out
    cli(*command, "--report=report.html")
    page = Path("report.html").read_text("utf-8")
    assert "X → Y: 12" in page
    assert page.count("&lt;b&gt;</mark>") == 24


@pytest.mark.parametrize(
    ("guess", "message"),
    [
        ("a O\nb O\n\nc O\nx O\n", "guess, line 5: found 'x' where gold, line 5, has 'd'"),
        ("a O\nb O\nc O\nd O\n", "has the end of the sentence"),
        ("a O\nb O\n", "found the end of the file"),
    ],
)
def test_files_whose_tokens_differ_are_refused(cli, write, guess, message):
    write("a O\nb O\n\nc O\nd B-X\n", "gold")
    assert (
        message
        in cli("evaluate", "--gold=gold", f"--predicted={write(guess, 'guess')}", status=1).err
    )


def test_inspect_counts_and_compares(cli, write):
    write("a B-X\nb O\n\n" * 10 + "c I-[bold]\n", "one")
    write("a B-X\nb O\n\nnew O\nb O\n", "two")
    facts = json.loads(cli("data", "inspect", "one", "--json").out)
    assert [facts[key] for key in ("sentences", "tokens", "entities", "repairs")] == [11, 21, 11, 1]
    assert (facts["labels"], facts["rare_labels"]) == ({"X": 10, "[bold]": 1}, ["[bold]"])
    [overlap] = json.loads(cli("data", "inspect", "one", "two", "--json").out)["overlaps"]
    assert list(overlap.values())[2:] == [1, ["X"], 25]
    assert "[bold]" in cli("data", "inspect", "one", "two").out


def test_convert_changes_format_and_scheme(cli, write):
    out = cli(
        "data", "convert", write("a I-X\nb I-X\nc O\n"), "--output_format=jsonl", "--scheme=BILOU"
    ).out
    assert json.loads(out) == {"tokens": ["a", "b", "c"], "tags": ["B-X", "L-X", "O"]}


def test_list_says_what_can_be_had(cli):
    rows = {line.split()[0]: line for line in cli("data", "list").out.splitlines() if line}
    assert "bring your own" in rows["ON"]
    assert all("downloads" in rows[name] for name in ("R1", "GUM", "MM", "S", "D"))


@pytest.mark.parametrize(
    ("module", "usage"),
    [("experiments.tag", "ssd-tf tag"), ("benchmarks", "python -m benchmarks")],
)
def test_help_names_a_command_that_exists(module, usage):
    command, root = [sys.executable, "-m", module, "--help"], Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.stdout.startswith(f"Usage: {usage} [flags]"), done.stderr


@pytest.mark.parametrize(
    ("commands", "unwanted"),
    [
        ([f"{name} --help" for name in COMMANDS] + ["data inspect dev.conll"], "sklearn numba"),
        (["chunking --preset=smoke --labelled_sentences=20"], "keras"),
    ],
)
def test_slow_libraries_load_only_when_needed(files, commands, unwanted):
    script = f"""
import sys
from experiments.__main__ import main
for command in {commands}:
    sys.argv = ["ssd-tf", *command.split()]
    try:
        main()
    except SystemExit as stop:
        assert stop.code == 0
assert not {{"tensorflow", *{unwanted.split()}}} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
