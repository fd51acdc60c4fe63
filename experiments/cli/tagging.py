"""Tagging a stream in this process, in several, or on a Dask cluster, with the same result."""

from __future__ import annotations

import contextlib
import functools
import pickle
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from experiments.cli import models
from flags import resources
from flags.command import Command
from seqtag.rules.rule_set import Rules
from seqtag.tagging import route
from seqtag.tagging.route import Parcel, Tagged
from seqtag.tagging.tagger import Tagger
from seqtag.text.document import Document

_FEWEST_PARCELS = 6  # Fewer are tagged here sooner than by workers that must first start.
_MOST_WORKERS = 4  # Reading and writing stay in one process, which cannot feed more.

_opening = threading.Lock()


def define(command: Command) -> None:
    """Adds --jobs and --scheduler."""
    resources.define(command, "parts of the input side by side")
    command.values["jobs"].help = (
        "How many processes tag parts of the input side by side. By default a large input gets one "
        f"for each core, up to {_MOST_WORKERS}, unless the model uses the cores through threads."
    )


@contextlib.contextmanager
def guessed(
    documents: Iterable[Document],
    model: models.Choice,
    jobs: int | None,
    scheduler: str | None,
    **options: Any,
) -> Iterator[Iterator[Document]]:
    """`Tagger.guess` by the `model`. No worker outlasts the block."""
    model = model._replace(rules=Rules())  # They are applied here, and need not travel.
    if not scheduler and (jobs == 1 or not (jobs or model.is_light)):
        yield model.open().guess(documents, **options)
        return
    from experiments.cli import spreading

    tag = functools.partial(_tag_with, model, **options)
    if scheduler:
        sent = _SentModel(pickle.dumps(model.open()), model.is_neural, options)
        spread = functools.partial(spreading.on_cluster, sent, scheduler=scheduler)
    elif jobs:
        model.check()  # Before there is any output.
        spread = functools.partial(spreading.locally, tag, processes=jobs)
    else:
        here = functools.partial(model.open().tag_parcel, **options)
        spread = functools.partial(
            spreading.if_many, tag, here, fewest=_FEWEST_PARCELS, most_processes=_MOST_WORKERS
        )
    with contextlib.ExitStack() as stack:
        yield route.predicted(
            documents, lambda each: stack.enter_context(contextlib.closing(spread(each)))
        )


_open_once = functools.cache(models.Choice.open)


def _tag_with(model: models.Choice, parcel: Parcel, **options: Any) -> Tagged:
    return _open_once(model).tag_parcel(parcel, **options)


class _SentModel:
    """A pickled tagger that only a worker opens, so that the scheduler never loads TensorFlow."""

    def __init__(self, pickled: bytes, is_neural: bool, options: dict[str, Any]) -> None:
        self._pickled, self._is_neural, self._options = pickled, is_neural, options

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._pickled, self._is_neural, self._options)

    @functools.cached_property
    def _tagger(self) -> Tagger:
        if self._is_neural:
            from ssd_tf.ops import stack

            stack.configure_process()
        tagger: Tagger = pickle.loads(self._pickled)
        tagger.tag([])  # It is built on first use.
        return tagger

    def __call__(self, parcel: Parcel) -> Tagged:
        with _opening:  # A worker's threads share one tagger.
            tagger = self._tagger
        return tagger.tag_parcel(parcel, **self._options)
