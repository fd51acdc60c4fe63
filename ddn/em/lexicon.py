"""The observations X: words as ids (Section 5.2)."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain

from seqtag.text.sentence import Tokens

# These hold a space, so that no token of a column file or of raw text can be one.
RARE, DIGITS = "<rare word>", "<all digits>"
_SMALLEST_CLASS = 20  # Tokens. A class with fewer is too poorly estimated to stand apart.
_DIGIT = re.compile(r"\d")
_CLASS = re.compile(rf"{DIGITS}|<rare (\w+|[Xx]-?\*.+)>", re.DOTALL)


def word_class(token: str) -> str:
    """What can be said of a rare word from its spelling alone."""
    if not any(map(str.isalpha, token)):
        return "<rare number>" if _DIGIT.search(token) else "<rare symbol>"
    if _DIGIT.search(token) and not token[-3:].isalpha():
        return "<rare code>"
    if token[-1].isupper():
        return "<rare capitals>"
    shape = ("X" if token[0].isupper() else "x") + ("-" if "-" in token else "")
    return f"<rare {shape}*{token[-2:].lower()}>"


class Lexicon:
    """One id for each frequent word, one for all-digit words, and one or more for rare words."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: i for i, word in enumerate(words)}

    @classmethod
    def of(cls, sentences: Iterable[Tokens], min_count: int, word_classes: bool) -> Lexicon:
        """Words seen under `min_count` times share one id, or one for each `word_class`."""
        counts = Counter(chain.from_iterable(sentences))
        kept: set[str] = set()
        classes: Counter[str] = Counter()
        for word, count in counts.items():
            if word.isdecimal():
                continue
            if count >= min_count:
                kept.add(word)
            elif word_classes:
                classes[word_class(word)] += count
        kept |= {name for name, count in classes.items() if count >= _SMALLEST_CLASS}
        return cls([RARE, DIGITS, *sorted(kept - {RARE, DIGITS})])

    def restricted(self, words: Container[str]) -> Lexicon:
        """The same, but with every word that is not among `words` taken for a rare one."""
        return Lexicon([word for word in self.words if word in words or _CLASS.fullmatch(word)])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentences: Sequence[Tokens]) -> list[list[int]]:
        """Each sentence's word ids."""
        lookup = functools.cache(self._id)
        return [list(map(lookup, sentence)) for sentence in sentences]

    def _id(self, token: str) -> int:
        known = self._ids.get(DIGITS if token.isdecimal() else token)
        return self._ids.get(word_class(token), 0) if known is None else known
