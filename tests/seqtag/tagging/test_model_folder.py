import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from seqtag import UserError
from seqtag.system import atomic
from seqtag.tagging import model_folder
from seqtag.tagging.model_folder import Stored

OLD = Stored("kind", {"tags": ["O"]}, {"both.json": b"old", "old.crfsuite": b"1"})
NEW = Stored("kind", {}, {"both.json": b"new", "new.safetensors": b"2"})
THIRD = Stored("kind", {}, {"third.json": b"3"})


@pytest.fixture
def folder(tmp_path):
    model_folder.write(tmp_path / "live/model", OLD)
    return tmp_path / "live/model"


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def states_while(write, folder, monkeypatch):
    """Copies of `folder` as a kill would leave it, before and after each change on the disk."""
    copies, busy = [], []

    def copy():
        if not busy:
            busy.append(True)
            copies.append(shutil.copytree(folder, folder.with_name(f"{folder.name}-{len(copies)}")))
            busy.clear()

    def watched(change):
        def call(*arguments, **options):
            copy()
            change(*arguments, **options)
            copy()

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", watched(os.replace))
        for name in ("mkdir", "rmdir", "unlink", "write_bytes"):
            patch.setattr(Path, name, watched(getattr(Path, name)))
        write()
    return copies


@pytest.mark.parametrize("before", [OLD, "an empty folder", "nothing"])
def test_a_kill_leaves_the_old_or_new_model_and_the_next_save_tidies(tmp_path, monkeypatch, before):
    folder = tmp_path / "live/model"
    (folder.parent if before == "nothing" else folder).mkdir(parents=True)
    if before == OLD:
        model_folder.write(folder, OLD)
    seen = []
    for state in states_while(
        lambda: model_folder.write(folder, NEW, overwrite=True), folder.parent, monkeypatch
    ):
        exists = before == OLD or model_folder.own_files(state / "model")
        seen.append(model_folder.read(state / "model") if exists else before)
        model_folder.write(state / "model", THIRD, overwrite=bool(exists))
        assert model_folder.read(state / "model") == THIRD
        assert tree(state) == ["model", "model/model.json", "model/third.json"]
    switch = seen.index(NEW)
    assert switch > 0
    assert seen == [before] * switch + [NEW] * (len(seen) - switch)


def test_a_reader_that_is_overtaken_by_a_save_gets_the_new_model(folder, monkeypatch):
    read_bytes = Path.read_bytes

    def overtaken(path):
        if path.name == "both.json":
            monkeypatch.setattr(Path, "read_bytes", read_bytes)
            model_folder.write(folder, NEW, overwrite=True)
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", overtaken)
    assert model_folder.read(folder) == NEW


def test_a_save_gives_way_to_one_that_is_under_way(folder):
    with atomic.drafting(folder / ".next") as draft:
        with pytest.raises(UserError, match="Another process is saving"):
            model_folder.write(folder, NEW, overwrite=True)
        assert draft.parent.exists()
    assert model_folder.read(folder) == OLD


@pytest.mark.parametrize(
    ("change", "replaceable"),
    [
        (lambda text: text[:40], False),
        (lambda text: json.dumps({"files": {"scores.json": ""}}), False),
        (lambda text: "[]", False),
        (lambda text: text.replace('"O"', '"X"'), True),
        (lambda text: text.replace('version": 1', 'version": 9'), True),
        (lambda text: text.replace('"files": {', '"files": {"scores.json": "",'), True),
    ],
)
def test_a_changed_manifest_never_costs_the_user_a_file(folder, change, replaceable):
    manifest, scores = folder / "model.json", folder / "scores.json"
    manifest.write_text(change(manifest.read_text()))
    scores.write_text("{}")
    before = tree(folder)
    with pytest.raises(UserError, match=r"scores\.json" if replaceable else "not a model folder"):
        model_folder.write(folder, NEW, overwrite=True)
    assert tree(folder) == before
    if replaceable:
        scores.unlink()
        model_folder.write(folder, NEW, overwrite=True)
        assert tree(folder) == ["both.json", "model.json", "new.safetensors"]


@pytest.mark.parametrize("mine", ["old.crfsuite/notes.txt", ".next/notes.txt"])
def test_a_users_subfolder_is_kept_whatever_its_name(folder, write, mine):
    (folder / "old.crfsuite").unlink()
    notes = write("mine", folder / mine)
    with pytest.raises(UserError, match="also holds"):
        model_folder.write(folder, NEW, overwrite=True)
    assert notes.exists()


def test_a_model_that_the_last_release_left_aside_is_named_and_then_cleared(folder):
    aside = folder.rename(folder.with_name(".model.0a1b2c3d.previous"))
    with pytest.raises(UserError, match=aside.name):
        model_folder.read(folder)
    model_folder.write(folder, NEW)
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_model_stays_private(folder):
    for path in folder.iterdir():
        path.chmod(0o600)
    folder.chmod(0o700)
    model_folder.write(folder, NEW, overwrite=True)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())]
    assert modes == [0o700, 0o600, 0o600, 0o600]
