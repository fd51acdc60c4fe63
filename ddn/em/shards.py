"""Where the E-step's shards run: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

import contextlib
import functools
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

    A shard is sent once, and the parameters go to it.
    """
    with cluster.connected(scheduler) as client:

        def send(blocks: Sequence[Block]) -> list[Any]:
            return [
                cluster.send(client, "shard", blocks[i :: len(slots)], near=[worker])
                for i, worker in enumerate(slots)
            ]

        def expect(shards: Sequence[Any], model: Parameters) -> Expected:
            with cluster.failures_explained(scheduler):
                for shard in shards:
                    shard.exception()  # Waits until a worker holds it, and fetches nothing.
                sent = cluster.send(client, "parameters", model)
                holders = client.who_has(shards)
                tasks = [
                    cluster.submit(
                        client, "expect", _expect, sent, shard, near=holders.get(shard.key)
                    )
                    for shard in shards
                ]
                return estep.merged(client.gather(tasks))

        slots = cluster.slots(client)
        yield [functools.partial(expect, send(blocks)) for blocks in parts]


def _expect(model: Parameters, blocks: Sequence[Block]) -> Expected:
    with threads.one_thread():
        return estep.expect(model, blocks)
