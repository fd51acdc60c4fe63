"""Words and characters as ids."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import repeat

import numpy as np

from seqtag.corpora.vectors import Vectors
from seqtag.text.privacy import keepable_words
from seqtag.text.sentence import Sentence

logger = logging.getLogger(__name__)

UNKNOWN = 0  # The id of an unseen word, and of an unseen character.
_EDGE = 1  # The character id that stands before and after a word.
_LONGEST = 30  # Of a longer word, the character CNN reads both ends.
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[0.,:/+-]+")
_POOR_COVERAGE = 0.2


def word_key(token: str) -> str:
    """The form that a word is looked up by. Case and digits are left to the character CNN."""
    return token.lower() if token.isalpha() else _DIGIT.sub("0", token.lower())


class Vocabulary:
    """Word ids are: unknown, the `trained` words, then the `frozen` ones."""

    def __init__(
        self, trained: Sequence[str], frozen: Sequence[str], characters: Sequence[str]
    ) -> None:
        self.trained, self.frozen, self.characters = list(trained), list(frozen), list(characters)
        self.word_ids = {word: i for i, word in enumerate([*trained, *frozen], UNKNOWN + 1)}
        self.character_ids = {letter: i for i, letter in enumerate(characters, _EDGE + 1)}

    @classmethod
    def of(
        cls,
        sentences: Iterable[Sentence],
        pretrained: Iterable[str],
        characters: Iterable[str] = (),
        only: Set[str] | None = None,
    ) -> Vocabulary:
        """Trains the words of the training `sentences`, and freezes the other `pretrained` ones.

        If there are `only` some lookup forms that it may train, the rest are as if never seen.
        """
        tokens = {token for sentence in sentences for token in sentence.tokens}
        trained = {word_key(token) for token in tokens}
        if only is not None:
            trained &= only
        frozen = dict.fromkeys(word for word in pretrained if word not in trained)
        return cls(sorted(trained), list(frozen), sorted(set(characters).union(*tokens)))

    @property
    def trained_size(self) -> int:
        """Rows of the trained word table."""
        return len(self.trained) + UNKNOWN + 1

    @property
    def alphabet_size(self) -> int:
        """Rows of the character table."""
        return len(self.characters) + _EDGE + 1

    def spell(self, token: str, width: int) -> list[int]:
        """Character ids, with edges enough for a window of `width` to centre on each."""
        if len(token) > _LONGEST:
            token = token[: _LONGEST // 2] + token[-_LONGEST // 2 :]
        ids = list(map(self.character_ids.get, token, repeat(UNKNOWN))) or [UNKNOWN]
        return [_EDGE] * (width // 2) + ids + [_EDGE] * ((width - 1) // 2)


def keepable_keys(text: Sequence[Sentence], labelled: Iterable[Sentence]) -> set[str]:
    """The lookup forms of the `keepable_words`, and those of numbers, which show no digit."""
    numbers = filter(_NUMBER.fullmatch, word_counts(text))
    return {*map(word_key, keepable_words(text, labelled)), *numbers}


def by_key(vectors: Vectors) -> dict[str, np.ndarray]:
    """Each lookup form's vector. Files list words by frequency, so the first spelling wins."""
    found: dict[str, np.ndarray] = {}
    for word, vector in zip(vectors.words, vectors.matrix, strict=True):
        found.setdefault(word_key(word), vector)
    return found


def word_counts(sentences: Iterable[Sentence]) -> Counter[str]:
    """How often each lookup form occurs."""
    counts: Counter[str] = Counter()
    for token, n in Counter(t for sentence in sentences for t in sentence.tokens).items():
        counts[word_key(token)] += n
    return counts


def coverage(name: str, vectors: dict[str, np.ndarray], target: Iterable[Sentence]) -> float:
    """Logs and returns the percentage of the target's tokens that have a pretrained vector."""
    counts = word_counts(target)
    share = sum(n for word, n in counts.items() if word in vectors) / counts.total()
    logger.info("%s covers %.1f%% of the target's training tokens", name, 100 * share)
    words = [word for word in counts if word.isalpha()]
    if sum(word in vectors for word in words) < _POOR_COVERAGE * len(words):
        logger.warning("Almost no word of the target is in %s. Is it for another language?", name)
    return 100 * share
