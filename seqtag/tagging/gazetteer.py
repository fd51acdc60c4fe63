"""A user's list of names and their types, as evidence that any tagger weighs with its own."""

from __future__ import annotations

import dataclasses
import functools
import json
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from seqtag.rules.names import NameIndex
from seqtag.system.errors import UserError, excerpt
from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, Tokens
from seqtag.text.spelling import comparable

if TYPE_CHECKING:  # It loads numba.
    from seqtag.tagging.decoding import CRFScores

logger = logging.getLogger(__name__)

# Before any labelled match is seen, one is taken to be right this often: a name in another case,
# and a name as it is listed. Four imagined matches carry that belief.
_PRIOR_PRECISION, _PRIOR_MATCHES = (0.1, 0.6), 4
_BASE_LOG_ODDS = 4.0  # The bonus for a match that is right half of the time.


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
        reach = 0
        for start, end, entries in self._index.matches(tokens):
            if start >= reach:
                found, reach = "".join("".join(map(comparable, tokens[start:end])).split()), end
                exact = [label for name, label in entries if comparable(name) == found]
                for label in dict.fromkeys(exact or (label for _, label in entries)):
                    yield Span(label, start, end), bool(exact)

    @functools.cached_property
    def _index(self) -> NameIndex:
        return NameIndex(entry for each in self.names.values() for entry in each)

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


def of_known_types(
    entries: Iterable[tuple[str, str]], types: Sequence[str]
) -> list[tuple[str, str]]:
    """The entries with their types spelt as in `types`. A warning counts those of other types."""
    spelt = {label.casefold(): label for label in types} | {label: label for label in types}
    kept, others = [], dict[str, list[str]]()
    for name, label in entries:
        if not (known := spelt.get(label, spelt.get(label.casefold()))):
            others.setdefault(label, []).append(name)
        elif name.strip():
            kept.append((name, known))
    if not kept:
        raise UserError(f"The gazetteer has no name of the types {', '.join(types)}.")
    if others:
        logger.warning(
            "%d of the gazetteer's names are left out, as the labelled sentences have no %s",
            sum(map(len, others.values())),
            " or ".join(f"{excerpt(x)} (as for {excerpt(others[x][0])})" for x in [*others][:5]),
        )
    return kept
