"""One model for many clients: requests that arrive while it is busy share its next batch."""

from __future__ import annotations

import asyncio
import collections
import itertools
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

BATCH_CHARACTERS = 20_000  # No request joins a batch that it would take past this.

_T = TypeVar("_T")


class Overloaded(Exception):
    """Too many requests are waiting already."""


class _Request(NamedTuple):
    texts: Sequence[str]
    answer: asyncio.Future
    abandoned: Callable[[], Awaitable[bool]]


class Batcher(Generic[_T]):
    """Calls `work`, which gives one result for each text, on one batch at a time.

    The call is made in a thread, so that the event loop goes on answering. There is no timer: a
    lone request starts at once, and batches grow with the load.
    """

    def __init__(self, work: Callable[[list[str]], list[_T]], max_waiting: int) -> None:
        self._work, self._max_waiting = work, max_waiting
        self._waiting: collections.deque[_Request] = collections.deque()
        self._worker: asyncio.Task[None] | None = None

    async def submit(
        self, texts: Sequence[str], abandoned: Callable[[], Awaitable[bool]]
    ) -> list[_T]:
        """The results for `texts`, or none if the request is `abandoned` when its turn comes."""
        if len(self._waiting) >= self._max_waiting:
            raise Overloaded
        request = _Request(texts, asyncio.get_running_loop().create_future(), abandoned)
        self._waiting.append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        # Shielded, so that a caller who is cancelled does not upset the rest of its batch.
        return await asyncio.shield(request.answer)

    async def _drain(self) -> None:
        while self._waiting:
            if batch := await self._next_batch():
                await self._answer(batch)

    async def _next_batch(self) -> list[_Request]:
        batch: list[_Request] = []
        size = 0
        while self._waiting:
            own = sum(len(text) + 1 for text in self._waiting[0].texts)
            if batch and size + own > BATCH_CHARACTERS:
                break
            request = self._waiting.popleft()
            if await request.abandoned():
                request.answer.set_result([])
            else:
                batch.append(request)
                size += own
        return batch

    async def _answer(self, batch: Sequence[_Request]) -> None:
        texts = [text for request in batch for text in request.texts]
        try:
            results = iter(await asyncio.to_thread(self._work, texts))
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
                return
            for request in batch:  # Only the request that caused it should fail.
                await self._answer([request])
        else:
            for request in batch:
                request.answer.set_result(list(itertools.islice(results, len(request.texts))))
