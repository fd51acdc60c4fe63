"""Where the E-step's shards run: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

import contextlib
import functools
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from joblib import effective_n_jobs

from ddn.em import estep
from ddn.em.blocks import Block
from ddn.em.estep import Expected, Parameters
from seqtag.system import cluster, threads

EStep = Callable[[Parameters], Expected]
_T = TypeVar("_T")


def in_threads(function: Callable[[Any], _T], items: Sequence[Any], jobs: int | None) -> list[_T]:
    """`function` of each item. The products are too small for the BLAS to split well itself."""
    with threads.one_thread(), ThreadPoolExecutor(effective_n_jobs(jobs)) as pool:
        return list(pool.map(function, items))


def on_threads(blocks: Sequence[Block], jobs: int | None) -> EStep:
    """The E-step of `blocks`, with a shard for each thread."""
    count = effective_n_jobs(jobs)
    shards = [blocks[i::count] for i in range(count)]
    return lambda model: estep.merged(
        in_threads(functools.partial(estep.expect, model), shards, count)
    )


@contextlib.contextmanager
def on_cluster(parts: Sequence[Sequence[Block]], scheduler: str) -> Iterator[list[EStep]]:
    """The E-step of each of `parts`, with a shard for each of the cluster's threads.

    A shard is sent once, and the parameters go to it. Both are sent as tasks and not scattered, so
    that the scheduler can make them again on another worker if theirs dies.
    """
    with cluster.connected(scheduler) as client:

        def submit(name: str, workers: Sequence[str] | None, *task: Any) -> Any:
            options = {"workers": list(workers), "allow_other_workers": True} if workers else {}
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                return client.submit(*task, key=f"{name}-{uuid.uuid4().hex}", **options)

        def send(blocks: Sequence[Block]) -> list[Any]:
            return [
                submit("shard", [worker], functools.partial(_identity, blocks[i :: len(slots)]))
                for i, worker in enumerate(slots)
            ]

        def expect(shards: Sequence[Any], model: Parameters) -> Expected:
            with cluster.failures_explained(scheduler):
                for shard in shards:
                    shard.exception()  # Waits until a worker holds it, and fetches nothing.
                sent = submit("parameters", None, functools.partial(_identity, model))
                holders = client.who_has(shards)
                tasks = [submit("expect", holders.get(s.key), _expect, sent, s) for s in shards]
                return estep.merged(client.gather(tasks))

        slots = cluster.slots(client)
        yield [functools.partial(expect, send(blocks)) for blocks in parts]


def _identity(value: _T) -> _T:
    return value


def _expect(model: Parameters, blocks: Sequence[Block]) -> Expected:
    with threads.one_thread():
        return estep.expect(model, blocks)
