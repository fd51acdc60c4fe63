"""Calling functions on a Dask cluster, with its failures as messages."""

from __future__ import annotations

import contextlib
import functools
import logging
import pkgutil
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_IMPORT = functools.partial(pkgutil.resolve_name, f"{__name__}:__name__")  # Needs no code of ours.


@contextlib.contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A client of the scheduler at that address, once the cluster has a worker and our code."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("A scheduler needs Dask. Install ssd-tf with its cluster extra.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with contextlib.closing(client):
        with _imports_explained(f"The scheduler {scheduler}"):
            client.run_on_scheduler(_IMPORT)
        if not client.nthreads():
            logger.info("Waiting for a worker to join %s", scheduler)
            client.wait_for_workers(1)
        with _imports_explained(f"A worker of {scheduler}"):
            client.run(_IMPORT)
        yield client


@contextlib.contextmanager
def _imports_explained(process: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"{process} cannot run ssd-tf: {error}. Install the same ssd-tf, with the same extras, "
            "for the scheduler and for every worker."
        ) from error


def slots(client: Any) -> list[str]:
    """Each worker's address, once for each of its threads."""
    return [worker for worker, count in sorted(client.nthreads().items()) for _ in range(count)]


def submit(
    client: Any,
    name: str,
    function: Callable[..., Any],
    *sent: Any,
    near: Sequence[str] | None = None,
    priority: int = 0,
) -> Any:
    """The future of `function` of the values that were `sent`, on a worker `near` if one lives.

    Bind other arguments with `functools.partial`, or Dask searches each element of them for tasks.
    """
    options = {"workers": list(near), "allow_other_workers": True} if near else {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        key = f"{name}-{uuid.uuid4().hex}"
        return client.submit(function, *sent, key=key, priority=priority, **options)


def send(client: Any, name: str, value: object, near: Sequence[str] | None = None) -> Any:
    """Sends `value` once, as a task: scattered data dies with its worker, but a task runs again."""
    return submit(client, name, functools.partial(_itself, value), near=near)


def _itself(value: object) -> object:
    return value


@contextlib.contextmanager
def failures_explained(scheduler: str, resumes: bool = True) -> Iterator[None]:
    """Turns the loss of the cluster into a `UserError`. Dask itself survives that of a worker."""
    from distributed import KilledWorker

    try:
        with _imports_explained(f"A worker of {scheduler}"):
            yield
    except KilledWorker as error:
        raise UserError(f"Workers of {scheduler} keep dying. Have they enough memory?") from error
    except (CancelledError, OSError) as error:
        advice = "The same command resumes." if resumes else "Run the command again."
        raise UserError(f"The scheduler {scheduler} was lost. {advice}") from error
