import errno
import os
from pathlib import Path

import numpy as np
import pytest

from seqtag import UserError
from seqtag.system import checkpoint
from seqtag.system.checkpoint import Checkpoint, State
from seqtag.tagging import model_folder
from seqtag.tagging.model_folder import Stored

MODEL = Stored("kind", {"tags": ["O"]}, {"weights.safetensors": b"12345678"})
OTHER = Stored("kind", {}, {"other.json": b"{}"})


@pytest.fixture
def folder(tmp_path):
    model_folder.write(tmp_path / "model", MODEL)
    return tmp_path / "model"


def fill_the_disk(monkeypatch):
    def half(path, data):
        with open(path, "wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", half)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.safetensors", lambda data: data[:4], "weights.safetensors is cut short"),
        ("weights.safetensors", None, "weights.safetensors is missing"),
        ("model.json", lambda data: data[:40], "model.json is cut short"),
        ("model.json", lambda data: data.replace(b'"O"', b'"X"'), "model.json .*checksum"),
        ("model.json", lambda data: data.replace(b'version": 2', b'version": 9'), "newer"),
        ("model.json", None, "not a model folder"),
    ],
)
def test_damage_is_named(folder, name, change, message):
    file = folder / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    with pytest.raises(UserError, match=message):
        model_folder.read(folder)


def test_a_model_is_replaced_only_when_asked_and_nothing_else_ever_is(folder):
    with pytest.raises(UserError, match="`overwrite=True`"):
        model_folder.write(folder, OTHER)
    assert model_folder.read(folder) == MODEL
    model_folder.write(folder, OTHER, overwrite=True)
    assert model_folder.read(folder) == OTHER
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match=r"notes\.txt"):
        model_folder.write(folder, MODEL, overwrite=True)
    with pytest.raises(UserError, match="not a model folder"):
        model_folder.write(folder.parent, MODEL, overwrite=True)


def test_a_full_disk_leaves_the_old_model_and_checkpoint(folder, tmp_path, monkeypatch):
    keeper = Checkpoint(tmp_path / "state", "run")
    keeper.save(State({"a": np.float32(3)}, {"step": 1}))
    fill_the_disk(monkeypatch)
    with pytest.raises(UserError, match="No space"):
        model_folder.write(folder, OTHER, overwrite=True)
    with pytest.raises(UserError, match="No space"):
        keeper.save(State({}, {"step": 2}))
    assert model_folder.read(folder) == MODEL
    assert keeper.load() == ({"a": 3}, {"step": 1})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "state"]


def test_a_checkpoint_that_is_not_this_runs_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "state"
    Checkpoint(path, "run").save(State({"a": np.ones(4)}, {}))
    whole = path.read_bytes()
    with pytest.raises(UserError, match="other data or settings"):
        Checkpoint(path, "another").load()
    for damaged in (whole[:-3], whole[:-1] + b"\0"):
        path.write_bytes(damaged)
        with pytest.raises(UserError, match="damaged"):
            Checkpoint(path, "run").load()
    path.write_bytes(whole)
    monkeypatch.setattr(checkpoint, "FORMAT_VERSION", 0)
    with pytest.raises(UserError, match="newer release"):
        Checkpoint(path, "run").load()


def test_the_draft_of_a_killed_checkpoint_is_cleared_away(write, tmp_path):
    draft = write("half", ".state.0a1b2c3d.partial/.draft")
    other = write("half", ".other.0a1b2c3d.partial/.draft")
    assert Checkpoint(tmp_path / "state", "run").load() is None
    assert (draft.exists(), other.exists()) == (False, True)
