import threading
from functools import partial

import pytest

from seqtag.system import crew

LONG = 30  # Seconds. Only a failing test waits for so long.


def until_stopped(started):
    started.set()
    for _ in range(100 * LONG):
        crew.check()
        threading.Event().wait(0.01)
    pytest.fail("It was not stopped.")


def test_results_are_in_the_order_of_the_tasks_and_reports_come_to_the_caller():
    second_ended, told = threading.Event(), []

    def first():
        assert second_ended.wait(LONG)
        crew.tell(lambda: told.append(threading.current_thread()))
        return "first"

    assert crew.results([first, lambda: "second", second_ended.set], 2) == ["first", "second", None]
    assert told == [threading.current_thread()]


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_failure_or_an_interrupt_stops_the_other_tasks(interrupted):
    started, before, ended = threading.Event(), set(threading.enumerate()), []
    error = KeyboardInterrupt if interrupted else ValueError

    def fail():
        assert started.wait(LONG)
        raise error

    def go_on():
        try:
            until_stopped(started)
        except BaseException as end:
            ended.append(type(end).__name__)
            raise

    with pytest.raises(error):
        crew.results([go_on, partial(crew.tell, fail) if interrupted else fail], 2)
    assert ended == ["CancelledError"]
    assert set(threading.enumerate()) <= before


def test_one_task_has_the_turn_at_a_time():
    together, log = threading.Barrier(3, timeout=LONG), []

    def task():
        together.wait()
        with crew.turn():
            log.append("in")
            threading.Event().wait(0.01)
            log.append("out")

    crew.results([task] * 3, 3)
    assert log == ["in", "out"] * 3
