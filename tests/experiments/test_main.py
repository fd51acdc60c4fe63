import os
import re
import shlex
import subprocess
import sys

import pytest

from experiments.__main__ import COMMANDS
from flags.command import Command
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("module", "usage"),
    [("experiments.tag", "ssd-tf tag"), ("benchmarks", "python -m benchmarks")],
)
def test_help_names_a_command_that_exists(module, usage):
    command = [sys.executable, "-m", module, "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.startswith(f"Usage: {usage} [flags]"), done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_help_opens_with_examples_that_parse_and_a_few_flags(cli, monkeypatch, name):
    brief, full = (cli(name, flag).out for flag in ("--help", "--helpfull"))
    few, every = (set(re.findall(r"^  --(\w+)", text, re.MULTILINE)) for text in (brief, full))
    examples = brief.partition("\nExamples:\n")[2].partition("\n\n")[0].splitlines()
    assert 1 <= len(examples) <= 2
    assert 1 <= len(few) <= 12
    assert few <= every

    def parse_and_stop(command, argv, parse=Command.parse):
        assert set(parse(command, argv)) == every
        raise SystemExit(0)

    monkeypatch.setattr(Command, "parse", parse_and_stop)
    for example in examples:
        words = shlex.split(example.replace("python -m experiments.", "ssd-tf "), comments=True)
        assert words[:2] == ["ssd-tf", name]
        cli(*words[1:])


def test_slow_libraries_load_only_when_needed(write):
    light = [f"{name} --help" for name in COMMANDS] + ["data inspect dev.conll"]
    write("Ada B-PER\nran O\n", "dev.conll")
    script = f"""
import sys
from experiments.__main__ import main
def run(commands, *unwanted):
    for command in commands:
        sys.argv = ["ssd-tf", *command.split()]
        try:
            main()
        except SystemExit as stop:
            assert stop.code == 0
    assert not {{"tensorflow", *unwanted}} & sys.modules.keys()
run(["train --help", "tag --help"], "numpy", "regex")
run({light}, "sklearn", "numba")
run(["chunking --preset=smoke --labelled_sentences=20"], "keras")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_users_packages_of_the_same_names_hide_nothing_from_us_or_our_workers(write, monkeypatch):
    write("raise ImportError('theirs')", "theirs/experiments/__init__.py")
    write("raise ImportError('theirs')", "theirs/flags.py")
    script = """
import multiprocessing, sys
from ssd_tf.__main__ import main
if __name__ == "__main__":
    try:
        main()
    finally:
        from flags.hints import spell
        worker = multiprocessing.get_context("spawn").Process(target=spell, args=("", []))
        worker.start()
        worker.join()
        assert worker.exitcode == 0
"""
    monkeypatch.setenv("PYTHONPATH", "theirs", prepend=os.pathsep)
    command = [sys.executable, write(script, "bin/script.py"), "tag", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:17]) == (0, "Usage: ssd-tf tag"), done.stderr


def test_a_users_plain_folders_of_the_same_names_still_import(write):
    write("print('one')", "experiments/mine.py"), write("print('two')", "flags/mine.py")
    script = "import experiments.mine, flags.mine, experiments.cli"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["one", "two"], done.stderr
    assert done.returncode == 0
