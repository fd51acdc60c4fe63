import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import filelock
import pytest

from experiments.cli.workers import WorkItem, run_locally

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")


def test_a_job_that_fails_or_is_killed_does_so_alone(tmp_path):
    steps = {
        "killed": partial(signal.raise_signal, signal.SIGKILL),
        "faulty": partial(int, "x"),
        "sound": partial(print, "made"),
    }
    jobs = [WorkItem(name, [step], tmp_path / name) for name, step in steps.items()]
    failures = {job.name: failure for job, failure in run_locally(jobs, 2, 5)}
    assert failures["killed"] == "Its process died with status -9."
    assert failures["faulty"].startswith("ValueError")
    assert failures["sound"] is None
    assert "Traceback" in Path("faulty").read_text()
    assert Path("sound").read_text() == "made\n"


PARENT = """
import filelock, os, pathlib, signal, time
from experiments.cli.workers import WorkItem, run_locally

def kill_the_parent():
    with filelock.FileLock("held"):
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(100)

if __name__ == "__main__":
    list(run_locally([WorkItem("job", [kill_the_parent], pathlib.Path("log"))], 1))
"""


def test_a_worker_ends_with_its_parent(write):
    parent = subprocess.run([sys.executable, write(PARENT, "parent.py")], stderr=subprocess.DEVNULL)
    assert parent.returncode == -signal.SIGKILL
    filelock.FileLock("held").acquire(timeout=50).lock.release()
