"""Knowing a text again, however a tool or a corpus has spaced, spelt or split it."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Set

import regex

from seqtag.text.sentence import Tokens
from seqtag.text.spelling import unescaped

_NOT_SPELLING = regex.compile(r"[^\p{L}\p{M}\p{N}]+|\p{Variation_Selector}")
_NUMBER = regex.compile(r"\d+")
_OPENING = 10  # Characters. A text with fewer could stand inside another by chance.
_ALIKE = 0.7  # Near copies share this much of the words that either has.


def spellings(tokens: Tokens) -> list[str]:
    """The letters and digits of each token, in one case and normal form."""
    return [
        token.lower()
        if token.isascii() and token.isalnum()
        else _NOT_SPELLING.sub("", unicodedata.normalize("NFKC", unescaped(token)).casefold())
        for token in tokens
    ]


def words(tokens: Tokens) -> list[str]:
    """What each token counts as when texts are compared. All numbers of one form are one word."""
    return [
        _NUMBER.sub("0", spelling) or token
        for spelling, token in zip(spellings(tokens), tokens, strict=True)
    ]


class Excluded:
    """Sentences that need no labels, in which a text is found even if it runs over several.

    Attributes:
        words: The distinct `words` of each sentence.
    """

    def __init__(self, sentences: Iterable[Tokens]) -> None:
        self.words: list[set[str]] = []
        self._edges = {0}
        pieces, length = [], 0
        for tokens in sentences:
            self.words.append(set(words(tokens)))
            own = spellings(tokens)
            self._edges.update(length := length + len(spelling) for spelling in own)
            pieces.append("".join(own))
        self._whole, self._text = set(pieces), "".join(pieces)
        self._starts: dict[str, list[int]] = defaultdict(list)
        for edge in self._edges:
            self._starts[self._text[edge : edge + _OPENING]].append(edge)

    def __contains__(self, spelling: str) -> bool:
        """Whether a text's joined `spellings` are those of a sentence, or of a run of tokens."""
        starts = self._starts.get(spelling[:_OPENING], ()) if len(spelling) >= _OPENING else ()
        return spelling in self._whole or any(
            self._text.startswith(spelling, start) and start + len(spelling) in self._edges
            for start in starts
        )


class NearCopies:
    """Texts as sets of words. Another is `in` it if it has nearly the words of one of them."""

    def __init__(self, texts: Iterable[Set[str]]) -> None:
        self._with: dict[str, list[Set[str]]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: Set[str]) -> None:
        """Remembers a text."""
        for word in text:
            self._with[word].append(text)

    def __contains__(self, text: Set[str]) -> bool:
        # A near copy lacks few of the words, so it is among the texts that have the rarest ones.
        rarest = sorted((self._with.get(word, []) for word in text), key=len)
        others = (o for each in rarest[: int((1 - _ALIKE) * len(text)) + 1] for o in each)
        return any(len(text & other) >= _ALIKE * len(text | other) for other in others)
