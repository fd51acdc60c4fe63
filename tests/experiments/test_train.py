import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import seqtag
from tests.experiments.papers.test_paper_commands import scalars


@pytest.fixture
def files(corpora):
    for role, sentences in corpora.items():
        seqtag.write(sentences, f"{role}.conll")


def test_train_writes_a_model_and_replaces_it_only_when_asked(cli, files):
    command = [
        "train",
        "--source=source.conll",
        "--encoder=none",
        "--preset=smoke",
        "--model_dir=model",
    ]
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


@pytest.mark.costly
def test_killed_training_resumes_and_ends_as_an_unbroken_run(cli, files, monkeypatch):
    flags = ["--source=source.conll", "--target=target.conll", "--dev=dev.conll", "--preset=smoke"]
    flags += ["--pretrain_steps=0", "--rounds=12", "--model_steps=7", "--eval_steps=15"]
    flags += ["--average_steps=20", "--learning_rate=0.003", "--encoder=none"]
    command = [sys.executable, "-m", "experiments.train", *flags, "--model_dir=whole"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not Path("whole.training/checkpoint.safetensors").exists():
            time.sleep(0.01)
        # Frozen, it has on disk what a kill would leave. Thawed, it serves as the unbroken run.
        process.send_signal(signal.SIGSTOP)
        try:
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            assert not Path("whole").exists()
            shutil.copytree("whole.training", "broken.training")
        finally:
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
    changed = cli("train", *flags, "--seed=1", "--model_dir=broken", status=1)
    assert "other data or settings" in changed.err

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("tensorflow.config.list_physical_devices", lambda kind: [])
    monkeypatch.setattr("ssd_tf.ops.gpus._listed", lambda: ["GTX 1080"])
    notes = cli("train", *flags, "--model_dir=broken").err
    assert "Resuming from step" in notes
    assert "Training on the " in notes
    assert "warning: This machine has a GPU (GTX 1080)" in notes
    assert Path("broken/model.json").read_text() == Path("whole/model.json").read_text()
    assert scalars(Path("broken.training")) == scalars(Path("whole.training"))


def test_a_folder_of_another_program_is_refused_with_or_without_overwrite(cli, files, write):
    theirs = [write('{"format": "layers-model"}', "m/model.json"), write("[]", "m/labels.json")]
    for extra in ([], ["--overwrite"]):
        error = cli("train", "--source=source.conll", "--model_dir=m", *extra, status=1).err
        assert "is not a model folder" in error
        assert "overwrite" not in error
    assert all(path.exists() for path in theirs)


def test_a_file_that_only_has_a_checkpoints_name_is_not_deleted(cli, files, write):
    mine = write("mine", "m.training/checkpoint.states")
    cli("train", "--target=dev.conll", "--method=crf", "--preset=smoke", "--model_dir=m")
    assert mine.read_text() == "mine"
