import contextlib
import signal
import sys
import time

import pytest

from experiments.cli import console


@pytest.fixture(autouse=True)
def own_handlers():
    numbers = [x for x in signal.Signals if x.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    before = {number: signal.getsignal(number) for number in numbers}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


def kill():
    signal.raise_signal(signal.SIGTERM)


def in_a_finaliser():
    type("Traced", (), {"__del__": lambda _: kill()})()


def swallowed():
    with contextlib.suppress(BaseException):
        kill()


def as_another_error():
    try:
        kill()
    except BaseException as error:
        raise ImportError("initialization failed") from error


@pytest.mark.parametrize("landing", [kill, in_a_finaliser, swallowed, as_another_error])
def test_a_kill_ends_the_command_with_one_line_wherever_it_lands(landing, capsys, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.__unraisablehook__)

    def main(_):
        landing()
        for _ in range(3000):
            time.sleep(0.01)

    with pytest.raises(SystemExit) as stop:
        console.run(main)
    assert (stop.value.code, capsys.readouterr().err) == (130, "Interrupted.\n")
