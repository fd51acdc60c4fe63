"""Each measurement in a process of its own, held to a number of cores.

The peers' Python runs this file too, so it imports only the standard library.
"""

from __future__ import annotations

import functools
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Figures = dict[str, float]

_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


def measure(name: str, cores: int, /, **arguments: Any) -> Figures:
    """What `benchmarks.<name>(**arguments)` returns, and its process's `peak_mb`.

    The argument `python` is not passed on: it names the interpreter, if that is not this one.
    """
    python = arguments.pop("python", sys.executable)
    environment = os.environ | {f"{library}_NUM_THREADS": str(cores) for library in _THREADS}
    environment["TF_NUM_INTEROP_THREADS"] = str(cores)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "exchange.json")
        file.write_text(json.dumps([name, cores, arguments]))
        command = [python, "-m", "benchmarks.isolate", str(file)]
        root = Path(__file__).parent.parent
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{name} failed:\n{done.stderr[-2000:]}")
        return dict(json.loads(file.read_text()))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least time that `work` takes."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def whole_command(command: list[str], text: str, repeats: int = 5) -> Figures:
    """The least `seconds` in which `command` answers `text`, its `cpu_seconds` and `command_mb`.

    Call it through `measure`: a child's peak memory starts from its parent's.
    """
    run = functools.partial(subprocess.run, input=text.encode(), check=True, capture_output=True)
    least = seconds(lambda: run(command), repeats)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (used.ru_utime + used.ru_stime) / repeats
    return {"seconds": least, "cpu_seconds": cpu, "command_mb": used.ru_maxrss / 1024}


def _main(file: Path) -> None:
    name, cores, arguments = json.loads(file.read_text())
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    module, function = name.split(".")
    figures = getattr(importlib.import_module(f"benchmarks.{module}"), function)(**arguments)
    # getrusage would count the parent's memory too, which the process held until its exec.
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    file.write_text(json.dumps(figures | {"peak_mb": int(peak) / 1024}))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
