"""Reaching a Dask cluster, with its failures as messages."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A client of the scheduler at that address, once the cluster has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("A scheduler needs Dask. Install ssd-tf with its cluster extra.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with contextlib.closing(client):
        if not client.nthreads():
            logger.info("Waiting for a worker to join %s", scheduler)
            client.wait_for_workers(1)
        yield client


def slots(client: Any) -> list[str]:
    """Each worker's address, once for each of its threads."""
    return [worker for worker, count in sorted(client.nthreads().items()) for _ in range(count)]


@contextlib.contextmanager
def failures_explained(scheduler: str, resumes: bool = True) -> Iterator[None]:
    """Turns the loss of the cluster into a `UserError`. Dask itself survives that of a worker."""
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        raise UserError(f"Workers of {scheduler} keep dying. Have they enough memory?") from error
    except (CancelledError, OSError) as error:
        advice = "The same command resumes." if resumes else "Run the command again."
        raise UserError(f"The scheduler {scheduler} was lost. {advice}") from error
