import signal
import types

import pytest

from experiments.cli import console
from seqtag.system.progress import Progress


@pytest.fixture
def logged(monkeypatch):
    """Gives the lines logged for reports of (second, done, total), and perhaps a task."""

    def play(reports):
        lines, clock = [], types.SimpleNamespace()
        monkeypatch.setattr(console, "time", clock)
        monkeypatch.setattr(console.logger, "info", lines.append)
        with console.progress_bars() as show:
            for second, done, total, *task in reports:
                clock.monotonic = lambda second=second: second
                show(Progress("".join(task) or "training", done, total))
        return lines

    return play


def test_a_slow_first_step_is_not_taken_for_the_pace(logged):
    lines = logged([(0, 0, 1000), (20, 1, 1000), (40, 101, 1000)])
    assert lines == ["training 1/1000", "training 101/1000, 3:00 left"]


def test_a_pause_to_score_dev_is_spread_over_the_steps(logged):
    lines = logged([(0, 0, 1001), (1, 1, 1001), (81, 400, 1001), (101, 401, 1001)])
    assert lines[-1] == "training 401/1001, 2:30 left"


def test_a_task_that_starts_again_is_timed_afresh(logged):
    first = [(0, 0, 50), (1, 1, 50), (2, 50, 50), (2, 50, 50)]
    lines = logged([*first, (3, 0, 50), (4, 1, 50), (24, 11, 50)])
    assert lines == ["training 50/50, 0:00 left", "training 11/50, 1:18 left"]


def test_tasks_that_go_side_by_side_are_each_timed(logged):
    steps = [(0, 0), (1, 1), (21, 11)]
    lines = logged([(second, done, 21, task) for second, done in steps for task in "ab"])
    assert lines == ["a 11/21, 0:20 left", "b 11/21, 0:20 left"]


def test_an_early_stop_is_shown(logged):
    assert logged([(0, 0, 50), (1, 1, 50), (2, 9, 50), (3, 9, 9)]) == ["training 9/9, 0:00 left"]


def test_runs_that_end_together_are_not_taken_for_the_pace(logged):
    lines = logged([(0, 0, 14), (360, 1, 14), (390, 2, 14), (760, 3, 14)])
    assert lines == ["training 1/14", "training 2/14", "training 3/14, 36:40 left"]


@pytest.mark.parametrize("error", [MemoryError, type("ResourceExhaustedError", (Exception,), {})])
def test_running_out_of_memory_is_one_message_that_names_the_file(cli, write, monkeypatch, error):
    def exhaust(*_, **__):
        raise error

    monkeypatch.setattr("seqtag.read", exhaust)
    message = cli("data", "inspect", write("a O\n", "big.conll").name, status=1).err
    assert message.startswith("error: There is not enough memory for big.conll.")
    assert message.count("\n") == 1


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_a_hangup_is_still_ignored_under_nohup(monkeypatch):
    handled = []
    monkeypatch.setattr(signal, "getsignal", lambda _: signal.SIG_IGN)
    monkeypatch.setattr(signal, "signal", lambda number, _: handled.append(number))
    with pytest.raises(SystemExit):
        console.run(lambda argv: None)
    assert handled == [signal.SIGTERM]


def test_a_library_that_is_not_installed_is_named(cli, monkeypatch):
    monkeypatch.setattr("experiments.evaluate.main", lambda _: __import__("not_a_library"))
    assert "This needs not_a_library, which is missing" in cli("evaluate", status=1).err
