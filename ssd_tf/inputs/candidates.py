"""What the span model reads: sentences with their spans, and every stretch that might be one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from seqtag.text.document import Gap
from seqtag.text.schemes import Span
from seqtag.text.sentence import Tokens
from seqtag.text.spelling import respell, unescaped

_WORD_BREAK = re.compile(r"[\s_/.:-]+|(?<=[a-z])(?=[A-Z])")
_FEWEST_CAPITALISED = 3  # Fewer words in capitals may all be acronyms.
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


class Example(NamedTuple):
    """A sentence's tokens, its spans, which may nest, and its gaps. All count in tokens."""

    tokens: Tokens
    spans: Sequence[Span]
    gaps: Sequence[Gap] = ()


class Candidates(NamedTuple):
    """S spans of the N words of some sentences laid end to end, by first word and then width."""

    first: Any  # [S]
    last: Any  # [S]
    follows: Any  # [N] 0 at a sentence's first word, and else 1

    @classmethod
    def of(cls, lengths: Sequence[int], widest: int) -> Candidates:
        """Every span of up to `widest` words that lies within one sentence."""
        ends = np.cumsum(lengths)
        words = np.arange(ends[-1])
        counts = np.minimum(np.repeat(ends, lengths) - words, widest)
        first = np.repeat(words, counts)
        last = first + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
        follows = np.ones(len(words), np.float32)
        follows[ends - lengths] = 0
        return cls(first.astype(np.int32), last.astype(np.int32), follows)

    def number(self, start: int, end: int) -> int:
        """Which one covers the words from `start` to `end`. It must be among them."""
        return int(self.first.searchsorted(np.int32(start))) + end - start - 1


def plain(tokens: Tokens) -> tuple[str, ...]:
    """Tokens with composed accents, straight quotes and no invisible marks, however typed.

    A sentence in capitals is put in lower case, which an encoder reads far better.
    """
    text = "".join(tokens)
    if text.isupper() and sum(map(str.isupper, tokens)) >= _FEWEST_CAPITALISED:
        tokens = [unescaped(token).lower() for token in tokens]
    if text.isascii() and text.isprintable():
        return tuple(tokens)
    return tuple(token.translate(_STRAIGHT) for token in respell(tokens, ()))


def words_of_name(name: str) -> tuple[str, ...]:
    """A type's name as ordinary words: `sportsTeam` and `SPORTS_TEAM` give sports and team."""
    return tuple(word.lower() for word in _WORD_BREAK.split(name) if word) or (name,)
