"""Words as an encoder's word pieces, in windows that it can hold."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from seqtag.text.sentence import Tokens
from seqtag.text.spelling import unescaped
from ssd_tf.encoders.tokenizer import Tokenizer

_LONGEST_WINDOW = 256  # Attention is quadratic, and a sentence seldom needs more.
_LONGEST_WORD = 16  # Pieces.


class Pieces(NamedTuple):
    """W windows padded to L pieces, and which of those make up each word."""

    ids: Any  # [W, L]
    lengths: Any  # [W]
    places: Any  # [P] index into the flattened windows
    owners: Any  # [P] index of the word


class PieceSplitter:
    """Splits sentences with a `tokenizer`, for an encoder that has `positions`.

    A batch has about `batch` pieces.

    Attributes:
        ids: Gives those of a word's pieces.
    """

    def __init__(self, tokenizer: Tokenizer, positions: int, batch: int = 1500) -> None:
        self._batch = batch
        self._encode, self._first, self._last = tokenizer
        self._room = min(positions, _LONGEST_WINDOW) - 2
        self.ids = functools.lru_cache(100_000)(self._split_word)

    def _split_word(self, word: str) -> list[int]:
        # The space marks a word's start for RoBERTa's tokenizer, and the others drop it.
        for text in (unescaped(word).encode(errors="replace").decode()[:100], "?"):
            found = self._encode(" " + text)
            if ids := [piece for piece in found if piece not in (self._first, self._last)]:
                break
        return ids[:_LONGEST_WORD] or [self._last]

    def size(self, sentence: Tokens) -> int:
        """How many pieces it has."""
        return sum(len(self.ids(word)) for word in sentence) + 2

    def batches(self, sentences: Iterable[tuple[str, ...]]) -> Iterator[list[tuple[str, ...]]]:
        """Groups of sentences of similar size, each of bounded size when padded."""
        ordered, start = sorted(sentences, key=self.size, reverse=True), 0
        while start < len(ordered):
            size = max(1, self._batch // self.size(ordered[start]))
            yield ordered[start : start + size]
            start += size

    def __call__(self, sentences: Sequence[Tokens], starts: Sequence[int]) -> Pieces:
        """The pieces of `sentences`, whose words are numbered from `starts`."""
        windows, rows, columns, owners = [], [], [], []  # type: ignore[var-annotated]
        for sentence, start in zip(sentences, starts, strict=True):
            words = list(map(self.ids, sentence))
            ids = [piece for word in words for piece in word]
            own = np.repeat(start + np.arange(len(words)), list(map(len, words)))
            for first, kept in self._windows(len(ids)):
                rows += [len(windows)] * len(kept)
                columns += [1 + i - first for i in kept]
                owners += own[kept.start : kept.stop].tolist()
                windows.append([self._first, *ids[first : first + self._room], self._last])
        width = max(map(len, windows))
        padded = [window + [self._last] * (width - len(window)) for window in windows]
        parts = padded, list(map(len, windows)), np.multiply(rows, width) + columns, owners
        return Pieces(*(np.array(part, np.int32) for part in parts))

    def end_to_end(self, sentences: Sequence[Tokens]) -> Pieces:
        """The pieces of `sentences`, whose words are numbered on from one to the next."""
        return self(sentences, [0, *accumulate(map(len, sentences[:-1]))])

    def whole(self, phrases: Sequence[Tokens]) -> Pieces:
        """The pieces of `phrases`, each of which owns all of its own as if it were one word."""
        pieces, lengths = self.end_to_end(phrases), list(map(len, phrases))
        phrase_of = np.repeat(np.arange(len(phrases), dtype=np.int32), lengths)
        return pieces._replace(owners=phrase_of[pieces.owners])

    def _windows(self, length: int) -> Iterator[tuple[int, range]]:
        """Where each window starts, and the pieces that it answers for: those far from a cut."""
        margin, done = self._room // 4, 0
        while done < length:
            first = max(0, min(done - margin, length - self._room))
            end = length if first + self._room >= length else first + self._room - margin
            yield first, range(done, end)
            done = end
