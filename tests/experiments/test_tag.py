import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import seqtag
from experiments.cli import models
from seqtag.text.splitting import Splitting
from tests.conftest import ROOT

TEXT = "Shares of Bakocorp fell on Monday after talks in Port Zuri. Prices were  steady.\n"


def test_raw_text_from_standard_input_gets_exact_offsets(cli, write, crf_model, monkeypatch):
    with open(write(TEXT)) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        done = cli("tag", f"--model_dir={crf_model}", "--output_format=jsonl")
    first, second = map(json.loads, done.out.splitlines())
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


def test_every_input_is_tagged_in_order(cli, write, crf_model):
    paths = [write(TEXT, "a.txt"), write("Rain fell on Tuesday, and it was cold.\n", "b.txt")]
    command, flags = ["tag", f"--model_dir={crf_model}"], [f"--input={path}" for path in paths]
    first, second = (cli(*command, flag).out for flag in flags)
    assert cli(*command, *flags).out == f"# newdoc id = a.txt\n{first}# newdoc id = b.txt\n{second}"
    refused = cli(*command, *flags, "--input=absent.txt", status=1)
    assert (refused.out, "absent.txt" in refused.err) == ("", True)


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_a_hangup_leaves_nothing_and_a_live_writer_is_not_disturbed(cli, write, crf_model):
    flags = [f"--model_dir={crf_model}", "--output=out/tags.conll"]
    with subprocess.Popen(
        [sys.executable, "-m", "experiments.tag", *flags],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(Path().glob("out/*/.draft")):
            process.stdin.write(f"{TEXT}\n".encode() * 100)
            process.stdin.flush()
            time.sleep(0.01)
        cli("tag", *flags, f"--input={write(TEXT)}")
        assert len(list(Path().glob("out/*/.draft"))) == 1
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 130
    assert [path.name for path in Path("out").iterdir()] == ["tags.conll"]
    assert Path("out/tags.conll").read_text().count("Bakocorp") == 1


def test_text_is_split_by_the_models_rules_unless_a_language_is_given(cli, write, corpora):
    seqtag.write(corpora["dev"], "dev.conll")
    flags = ["--target=dev.conll", "--preset=smoke"]
    cli("train", *flags, "--method=crf", "--language=de", "--model_dir=german")
    cli("train", *flags, "--init_from=german", "--model_dir=adapted")
    path = write("Sie kam am 3. Mai bzw. Anfang Juni. Dann ging sie.\n")

    def lengths(*flags):
        out = cli("tag", f"--input={path}", "--output_format=jsonl", *flags).out
        return [len(json.loads(line)["text"]) for line in out.splitlines()]

    assert lengths("--model_dir=german") == lengths("--model_dir=adapted") == [35, 14]
    assert len(lengths("--model_dir=german", "--language=en")) > 2
    assert "Germna" in cli("data", "inspect", path, "--language=Germna", status=1).err


def test_a_model_that_stored_no_rules_gets_the_usual_ones():
    assert models.language(None, ROOT / "tests/stored/v1/scl") == Splitting()
