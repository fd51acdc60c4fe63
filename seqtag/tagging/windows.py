"""How a stream of sentences is cut up, so that a tagger's memory is bounded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seqtag.tagging.tagger import WINDOW
from seqtag.text.sentence import Sentence

OVERLAP = 64  # Tokens that two windows of a long sentence share.

_CHUNK_TOKENS = 20_000  # How much of a stream is held at once.


def chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """The sentences in lists of bounded size. The last may be empty."""
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence) + 1
        if size >= _CHUNK_TOKENS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def window_starts(length: int) -> range:
    """The first token of each window of a sentence. An empty one has none."""
    return range(0, max(length - OVERLAP, min(length, 1)), WINDOW - OVERLAP)
