"""The `tag` command with one process on one core, against two processes on two."""

from __future__ import annotations

import contextlib
import filecmp
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

_ROOT = Path(__file__).parent.parent
_SMALLER = 4  # The larger input is this many times the smaller.
_SAMPLE_SECONDS = 0.2


class _Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    own_cpu_seconds: float
    peak_mb: float


def measure(
    model_dir: str | os.PathLike[str], texts: list[str], seconds: float = 120
) -> dict[str, float]:
    """Tags `texts`, a line each, repeated so that one core takes about `seconds`.

    Returns:
        words: Of the larger input, as white space separates them.
        one_core, two_cores: Words a second of the whole command, start-up included.
        speed_up: The second over the first.
        cpu_ratio: The CPU time of all processes with `--jobs=2`, over that of one process.
        serial_share: The part of that time which the command's own process took.
        same_output: Whether the two wrote the same bytes.
        peak_mb_small, peak_mb_large: The most resident memory of all processes together, with
            `--jobs=2`, on a quarter of the input and on all of it.
    """
    if len(os.sched_getaffinity(0)) < 2:
        raise RuntimeError("This measurement needs two cores.")
    text = "".join(f"{each}\n" for each in texts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(copies: int, jobs: int) -> _Run:
            (folder / "input.txt").write_text(text * copies, "utf-8")
            return _tag(model_dir, folder / "input.txt", folder / f"{jobs}.jsonl", jobs)

        # Doubling until the time is well past start-up finds the pace, and fills numba's cache.
        copies = 1
        while (trial := run(copies, 1).seconds) < seconds / _SMALLER / 2:
            copies *= 2
        copies = math.ceil(copies * seconds / trial / _SMALLER)
        small, two, one = run(copies, 2), run(_SMALLER * copies, 2), run(_SMALLER * copies, 1)
        same = filecmp.cmp(folder / "1.jsonl", folder / "2.jsonl", shallow=False)
    words = len(text.split()) * copies * _SMALLER
    return {
        "words": words,
        "one_core": words / one.seconds,
        "two_cores": words / two.seconds,
        "speed_up": one.seconds / two.seconds,
        "cpu_ratio": two.cpu_seconds / one.cpu_seconds,
        "serial_share": two.own_cpu_seconds / two.cpu_seconds,
        "same_output": same,
        "peak_mb_small": small.peak_mb,
        "peak_mb_large": two.peak_mb,
    }


def _tag(model_dir: str | os.PathLike[str], text: Path, output: Path, jobs: int) -> _Run:
    """Runs the command on as many cores as it has `jobs`."""
    cores = sorted(os.sched_getaffinity(0))[:jobs]
    command = [sys.executable, "-m", "ssd_tf", "tag", f"--model_dir={os.path.abspath(model_dir)}"]
    command += [f"--input={text}", "--input_format=text", f"--output={output}", f"--jobs={jobs}"]
    peak, own = 0, 0.0
    before, started = os.times(), time.perf_counter()
    with psutil.Popen(command, cwd=_ROOT, preexec_fn=lambda: os.sched_setaffinity(0, cores)) as tag:
        while tag.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [tag, *tag.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                own = sum(tag.cpu_times()[:2])
                tag.wait(_SAMPLE_SECONDS)
    if tag.returncode:
        raise subprocess.CalledProcessError(tag.returncode, command)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return _Run(time.perf_counter() - started, cpu, own, peak / 2**20)
