import contextlib
import functools
import itertools
import multiprocessing
import os
import signal
from pathlib import Path

import pytest

from experiments.cli import spreading
from seqtag import UserError
from seqtag.system import threads

pytestmark = pytest.mark.slow


def square(number, fatal=None, marker=None):
    """Kills its process at `fatal`: once if there is a `marker` to leave, and else always."""
    if number == fatal and not (marker and marker.exists()):
        if marker:
            marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if number < 0:
        raise UserError("It is negative.")
    return number**2


def describe(_):
    return os.getpid(), threads.useful_threads()


@pytest.fixture(params=["locally", "on_cluster"])
def spread(request):
    if request.param == "locally":
        yield functools.partial(spreading.locally, processes=2)
        assert not [p for p in multiprocessing.active_children() if "pebble" in p.name]
    else:
        address = request.getfixturevalue("cluster").scheduler_address
        yield functools.partial(spreading.on_cluster, scheduler=address)


def test_a_killed_workers_items_are_done_again_in_order(caplog):
    function = functools.partial(square, fatal=4, marker=Path("killed").absolute())
    assert list(spreading.locally(function, range(12), 2)) == [n**2 for n in range(12)]
    assert caplog.text.count("A worker process died") == 1


def test_only_a_few_items_are_read_ahead(spread):
    numbers = itertools.count()
    with contextlib.closing(spread(square, numbers)) as results:
        assert list(itertools.islice(results, 10)) == [n**2 for n in range(10)]
    assert next(numbers) == 14


def test_each_worker_has_one_thread(spread):
    pids, counts = zip(*spread(describe, range(8)), strict=True)
    assert os.getpid() not in pids
    assert set(counts) == {1}


@pytest.mark.parametrize("in_reading", [True, False])
def test_an_error_comes_after_the_results_before_it(spread, in_reading):
    numbers, results = [1, 2, 3, -1, 4], []
    with pytest.raises(UserError, match="negative"):
        for result in spread(abs, map(square, numbers)) if in_reading else spread(square, numbers):
            results.append(result)
    assert results == [1, 4, 9]


def test_a_worker_that_is_killed_while_it_waits_is_replaced():
    def items():
        yield from range(3)
        os.kill(pids[0], signal.SIGKILL)
        yield from range(3)

    pids = []
    for pid, _ in spreading.locally(describe, items(), 1):
        pids.append(pid)
    assert len(pids) == 6
    assert pids[0] != pids[-1]


def test_a_worker_that_is_killed_in_mid_message_is_replaced():
    items = [bytes([n]) * 3_000_000 for n in range(40)]  # Most of the time goes into sending.
    results = spreading.locally(bytes, items, 1)
    for n, (result, item) in enumerate(zip(results, items, strict=True)):
        assert result == item
        if n % 8 == 0:
            [worker] = (p for p in multiprocessing.active_children() if "pebble" in p.name)
            worker.kill()


def test_an_item_that_kills_every_worker_is_given_up():
    with pytest.raises(UserError, match="keep dying"):
        list(spreading.locally(functools.partial(square, fatal=1), range(5), 1))


def test_a_cluster_survives_a_killed_worker(cluster):
    function = functools.partial(square, fatal=4, marker=Path("killed").absolute())
    results = spreading.on_cluster(function, range(12), cluster.scheduler_address)
    assert list(results) == [n**2 for n in range(12)]
    assert Path("killed").exists()
