import errno
import os
import stat

import filelock
import pytest

from seqtag.system import atomic


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_next_write_clears_dead_drafts_and_nothing_else(write, tmp_path):
    write("half", ".out.1a1b2c3d.partial/.draft")
    kept = [".other.0a1b2c3d.partial", ".out.mine.partial", ".out.txt.0a1b2c3d.partial"]
    for name in kept:
        write("mine", f"{name}/.draft")
    with atomic.replacing(tmp_path / "out") as live:
        live.write_text("slow")
        atomic.write_text(tmp_path / "out", "quick")
    assert (tmp_path / "out").read_text() == "slow"
    assert names(tmp_path) == [*kept, "out"]


def test_a_draft_that_is_swept_before_it_is_locked_is_made_again(tmp_path, monkeypatch):
    acquire = filelock.FileLock.acquire

    def swept(lock, **options):
        monkeypatch.setattr(filelock.FileLock, "acquire", acquire)
        atomic.remove_drafts(tmp_path / "out")
        raise filelock.Timeout(lock.lock_file)

    monkeypatch.setattr(filelock.FileLock, "acquire", swept)
    atomic.write_text(tmp_path / "out", "whole")
    assert names(tmp_path) == ["out"]


def test_a_drive_with_no_locks_is_written_to_and_never_swept(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    with atomic.replacing(tmp_path / "out") as live:
        live.write_text("slow")
        atomic.write_text(tmp_path / "out", "quick")
    assert (names(tmp_path), (tmp_path / "out").read_text()) == (["out"], "slow")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_permissions_are_kept_and_a_draft_is_private(write, tmp_path):
    path = write("old")
    atomic.write_text(tmp_path / "new", "")
    assert (tmp_path / "new").stat().st_mode == path.stat().st_mode
    path.chmod(0o600)
    with atomic.replacing(path) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.parent.stat().st_mode) == 0o700
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)
