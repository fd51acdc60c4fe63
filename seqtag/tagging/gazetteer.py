"""A user's list of names and their types, as evidence that any tagger weighs with its own."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, Tokens

if TYPE_CHECKING:  # It loads numba.
    from seqtag.tagging.decoding import CRFScores

# Before any labelled match is seen, one is taken to be right this often: a name in another case,
# and a name as it is listed. Four imagined matches carry that belief.
_PRIOR_PRECISION, _PRIOR_MATCHES = (0.1, 0.6), 4
_BASE_LOG_ODDS = 4.0  # The bonus for a match that is right half of the time.
_LONGEST_NAME = 16  # Tokens.


@dataclasses.dataclass(frozen=True)
class Gazetteer:
    """Adds a bonus to the score of tagging a listed name as its type. The tagger may overrule it.

    Attributes:
        names: For each name with no spaces and in lower case, its spellings and their types.
        bonuses: In log odds, for a match in another case and for one as it is listed.
    """

    names: dict[str, list[tuple[str, str]]]
    bonuses: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str]]) -> Gazetteer:
        """From (name, type) pairs. Spaces are ignored, so it does not matter how text is split."""
        names: dict[str, list[tuple[str, str]]] = {}
        for spelling, label in dict.fromkeys(("".join(n.split()), t) for n, t in entries):
            names.setdefault(spelling.casefold(), []).append((spelling, label))
        return cls(names)

    def weighed_on(self, labelled: Iterable[Sentence]) -> Gazetteer:
        """The same names, with bonuses that follow how often a match is right in `labelled`."""
        right = [_PRIOR_MATCHES * precision for precision in _PRIOR_PRECISION]
        wrong = [_PRIOR_MATCHES - each for each in right]
        for sentence in labelled:
            gold = set(schemes.spans(sentence.tags or []))
            for span, exact in self.matches(sentence.tokens):
                (right if span in gold else wrong)[exact] += 1
        other, listed = (
            max(0.0, _BASE_LOG_ODDS + math.log(a / b)) for a, b in zip(right, wrong, strict=True)
        )
        return dataclasses.replace(self, bonuses=(other, listed))

    def matches(self, tokens: Tokens) -> Iterator[tuple[Span, bool]]:
        """The longest names from left to right, and whether each is in the listed case."""
        pieces, start = ["".join(token.split()) for token in tokens], 0
        while start < len(pieces):
            text, found, end = "", "", start + 1
            for i in range(start, min(start + _LONGEST_NAME, len(pieces))):
                text += pieces[i]
                if text.casefold() in self.names:
                    found, end = text, i + 1
            entries = self.names.get(found.casefold(), [])
            exact = [label for spelling, label in entries if spelling == found]
            for label in dict.fromkeys(exact or (label for _, label in entries)):
                yield Span(label, start, end), bool(exact)
            start = end

    def rescored(self, scores: CRFScores, tokens: Tokens, tag_set: Sequence[str]) -> CRFScores:
        """The `scores` of `tokens`, with each match's bonus shared among its tokens."""
        emissions = scores.emissions.copy()
        for (label, start, end), exact in self.matches(tokens):
            if f"B-{label}" in tag_set:
                share = self.bonuses[exact] / (end - start)
                emissions[start, tag_set.index(f"B-{label}")] += share
                emissions[start + 1 : end, tag_set.index(f"I-{label}")] += share
        return scores._replace(emissions=emissions)

    def to_bytes(self) -> bytes:
        """Its file in a model folder."""
        entries = [entry for each in self.names.values() for entry in each]
        return json.dumps({"bonuses": self.bonuses, "names": entries}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Gazetteer:
        """The reverse of `to_bytes`."""
        stored = json.loads(data)
        return dataclasses.replace(cls.of(stored["names"]), bonuses=tuple(stored["bonuses"]))
