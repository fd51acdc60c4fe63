import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seqtag
from seqtag.corpora import demo
from tests.conftest import ROOT

STORED = ROOT / "tests/stored"
NEURAL = STORED / "v1/ssd-paper-stack"


def imported_by(*arguments):
    """The packages that a command loads, and what it prints."""
    script = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from ssd_tf.__main__ import main
main()
"""
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split()), done.stdout


def test_tagging_with_an_export_loads_nothing_heavy(cli, write, monkeypatch):
    encoder = shutil.copytree(STORED / "encoders/bert", "encoder")
    monkeypatch.setenv("SSD_TF_ENCODER", encoder)
    model = STORED / "v1-plus/models/multi-plus"  # It has states, a span typer and a gazetteer.
    cli("export", f"--model_dir={model}", "--output=out")
    shutil.rmtree(encoder)
    text, entities = json.loads(model.with_suffix(".json").read_text())[1]
    flags = f"--input={write(text)}", "--input_format=tokens", "--output_format=jsonl"
    loaded, out = imported_by("tag", "--model_dir=out", *flags)
    found = [tag[2:] for tag in json.loads(out)["tags"] if tag.startswith("B-")]
    assert found == [label for label, *_ in entities] != []
    assert "onnxruntime" in loaded
    heavy = "tensorflow onnx huggingface_hub numba scipy sklearn joblib requests"
    assert not loaded & set(heavy.split())


def test_the_small_installation_cannot_export(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    assert "needs TensorFlow" in cli("export", f"--model_dir={NEURAL}", "--output=o", status=1).err


def test_evaluate_takes_the_folder(cli):
    model = STORED / "exported-v1/plus"
    expected = json.loads(model.with_suffix(".json").read_text())
    seqtag.write(
        [seqtag.Sentence(text.split(), tags.split()) for text, tags, _ in expected], "g.conll"
    )
    scores = json.loads(cli("evaluate", f"--model_dir={model}", "--gold=g.conll", "--json").out)
    assert scores["f1"] == 100


def test_an_export_replaces_only_an_export_and_only_if_asked(cli):
    shutil.copytree(NEURAL, "model")
    shutil.copytree(NEURAL, "other")
    command = "export", "--model_dir=model"
    for output, cause in (
        ("model", "own folder"),
        ("model/in", "own folder"),
        ("other", "trained"),
    ):
        assert cause in cli(*command, f"--output={output}", "--overwrite", status=1).err
    assert {*os.listdir("model")} == {*os.listdir("other")} == {*os.listdir(NEURAL)}
    assert "Wrote out: float32" in cli(*command, "--output=out").err
    assert "--overwrite" in cli(*command, "--output=out", status=1).err
    cli(*command, "--output=out", "--overwrite")


@pytest.mark.parametrize(
    ("model", "precision", "cause"),
    [
        ("v1/ddn-chunker", "float32", "deploy its folder as it is"),
        ("exported-v1/plus", "int8", "already exported"),
        ("v1/mtcl", "int8", "this model has none. Leave --precision out"),
    ],
)
def test_what_cannot_be_exported_says_why(cli, model, precision, cause):
    flags = f"--model_dir={STORED / model}", "--output=out", f"--precision={precision}"
    assert cause in cli("export", *flags, status=1).err
    assert not Path("out").exists()


def test_an_export_cannot_be_trained_further(cli):
    seqtag.write(demo.entities("demo_social", "train")[:20], "train.conll")
    flags = f"--init_from={STORED}/exported-v1/plus", "--target=train.conll", "--model_dir=new"
    assert "exported" in cli("train", *flags, status=1).err


def test_the_small_installation_asks_for_the_versions_that_the_full_one_does():
    wanted = (ROOT / "requirements-exported.txt").read_text().splitlines()[1:]
    declared = (ROOT / "setup.py").read_text()
    assert wanted
    assert [line for line in wanted if f'"{line}"' not in declared] == []


@pytest.mark.parametrize(
    ("model", "package", "cause"),
    [("mtcl", "tensorflow", "Export it"), ("scl", "pycrfsuite", "needs CRFsuite")],
)
def test_the_small_installation_says_what_another_model_needs(
    cli, write, monkeypatch, model, package, cause
):
    monkeypatch.setitem(sys.modules, package, None)
    flags = f"--model_dir={STORED}/v1/{model}", f"--input={write('Ada left.')}"
    assert cause in cli("tag", *flags, status=1).err
