import json
import re
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import seqtag
from seqtag.corpora import demo
from tests.pictures import has_data


def results(folder="runs"):
    found = {path: json.loads(path.read_text()) for path in Path(folder).glob("*/*/result.json")}
    return {result["method"]: (path.parent, result) for path, result in found.items()}


def scalars(folder):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return {
        tag: [(e.step, e.value) for e in events.Scalars(tag)] for tag in events.Tags()["scalars"]
    }


def test_an_open_pair_at_hand_is_taken_with_the_papers_fraction(cli):
    Path("data/conll2002").mkdir(parents=True)
    for prefix, name in (("esp", "demo_english"), ("ned", "demo_dutch")):
        for suffix, split in (("train", "train"), ("testa", "dev"), ("testb", "test")):
            seqtag.write(demo.entities(name, split), f"data/conll2002/{prefix}.{suffix}.gz")
    out, err = cli(
        "cross_lingual",
        "--preset=smoke",
        "--method=in_domain",
        "--rounds=1",
        "--pretrain_steps=1",
        "--model_steps=1",
    )
    assert "Taking S → D" in err
    assert "D: 30 to train on" in err
    assert "63.20" in out


@pytest.mark.parametrize("command", ["pos_tagging", "chunking"])
def test_the_ddn_commands_run_on_the_demo(cli, command):
    out, _ = cli(
        command, "--preset=smoke", "--method=crf,ddn", "--labelled_sentences=100", "--show_states"
    )
    assert all(text in out for text in ("SYNTHETIC", "ddn against crf", "top words"))
    (_, plain), (folder, result) = results()["crf"], results()["ddn"]
    assert result["test"]["oov_accuracy"] > plain["test"]["oov_accuracy"]
    assert ("f1" in result["test"]) == (command == "chunking")
    assert [x for _, x in scalars(folder)["em/log_likelihood"]] == pytest.approx(
        result["log_likelihoods"]
    )
    assert len((folder / "states.csv").read_text().splitlines()) == result["config"]["n_states"] + 1
    assert has_data(folder / "log_likelihood.png")


def test_a_run_keeps_the_flagfile_that_repeats_it(cli):
    cli("pos_tagging", "--preset=smoke", "--method=crf", "--labelled_sentences=5")
    flagfile = results()["crf"][0] / "flags.txt"
    flagfile.write_text(noted := flagfile.read_text() + "# My best run.\n")
    assert "does not use" not in cli("pos_tagging", f"--flagfile={flagfile}").err
    assert list(Path("runs").rglob("flags.txt")) == [flagfile]
    assert flagfile.read_text() == noted


def test_a_setting_that_no_chosen_method_uses_gets_a_warning(cli):
    flags = ["--preset=smoke", "--method=crf", "--labelled_sentences=5"]
    err = cli("pos_tagging", *flags, "--pivots=3", "--crf_l2=2").err
    assert "warning: This run of crf does not use --pivots\n" in err


def test_pos_tagging_takes_a_users_own_files(cli, write):
    def lines(domain, pattern):
        sentences = demo.syntax(domain, "train", 50)
        return [" ".join(map(pattern.format, s.tokens, s.columns["pos"])) for s in sentences]

    write("".join(f"( (S {line}) )\n" for line in lines("source", "({1} {0})")), "wsj/02/a.mrg")
    write("\n".join(lines("target", "{0}_{1}")), "medline.pos")
    write("\n".join(lines("target", "{0}")), "abstracts.txt")
    own = ["--source=wsj", "--test=medline.pos", "--unlabelled_target=abstracts.txt"]
    _, err = cli("pos_tagging", "--preset=smoke", *own)
    assert "45 labelled and 50 unlabelled" in err
    assert not results()["ddn"][1]["synthetic"]
    assert "no chunk tags" in cli("chunking", *own, status=1).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cross_domain --scr=ON", "Did you mean --src"),
        ("cross_domain --seed=x", "--seed"),
        ("cross_domain --preset=big", "smoke|cpu|paper"),
        ("cross_domain --dropout=1.5", "dropout is 1.5"),
        ("cross_domain --method=ssd,nope", "Unknown method 'nope'"),
        ("cross_domain --flagfile=absent", "absent"),
        ("cross_domain ON", "Unexpected argument"),
        ("cross_domain --src=ON", "both --src and --tgt"),
        ("cross_domain --src=ONN --tgt=R1", "Did you mean ON"),
        ("cross_domain --src=ON --tgt=R1", "runs now: --src=R1 --tgt=MM"),
        ("cross_lingual --src=E --tgt=D", "runs now: --src=S --tgt=D"),
        ("cross_domain --src=wnut17 --tgt=R1", "contains all of R1"),
        ("cross_domain --src=demo_news --tgt=demo_social --target_fraction=0", "fraction"),
        ("cross_domain --src=demo_news --tgt=broken", "train.txt, line 2"),
        ("pos_tagging --test=broken/test.txt", "Give --source too"),
        ("data fetch GUM", "does not answer"),
        ("data", "Unknown action"),
        ("trian", "Did you mean train"),
    ],
)
def test_a_mistake_gets_one_message(cli, write, arguments, message):
    write("a O\nb\nc O\n", "broken/train.txt")
    write("a B-X\n", "broken/test.txt")
    out, err = cli(*arguments.split(), status=1)
    [error] = [line for line in err.splitlines() if not line.startswith("Downloading")]
    assert message in error
    assert not out
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    "command",
    ["cross_domain", "cross_lingual", "pos_tagging", "chunking", "reproduce", "report", "probe"],
)
def test_the_help_has_examples_that_use_only_flags_that_it_lists(cli, command):
    examples, flags = cli(command, "--help").out.split("Examples:")[1].split("Flags:")
    assert f"ssd-tf {command}" in examples
    assert set(re.findall(r"--\w+", examples)) <= set(re.findall(r"--\w+", flags))


@pytest.mark.slow
@pytest.mark.parametrize(("command", "least"), [("cross_domain", 60), ("cross_lingual", 69.8)])
def test_ssd_on_the_real_corpora(cli, real_data, command, least):
    cli(command, f"--data_dir={real_data}")
    assert results()["ssd"][1]["dev"]["f1"] > least
