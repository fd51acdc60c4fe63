"""Which types a file, or a long stretch of one, was not labelled for.

A stretch with no entity of a type is set beside the rest of the text, which has `k` independent
ones. The chance that all of those miss the stretch is the rest's share of the tokens to the power
of `k`. A document repeats its names, so `k` is the count divided by how much more it varies between
blocks of neighbours than a Poisson count would.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqtag.system.errors import unknown
from seqtag.text import schemes
from seqtag.text.document import Gap
from seqtag.text.gaps import token_gaps, with_gaps
from seqtag.text.sentence import Sentence, entities_of, tags_of

logger = logging.getLogger(__name__)

MODES = ("auto", "on", "off")

# A false alarm loses some negatives, but a miss teaches the model that entities are none. So the
# chance of one that is allowed among n files is 1/n. Runs are held to less, as topics come in runs.
_RUN_LEVEL = 0.005
_BLOCKS, _LONGEST_BLOCK = 10, 50  # In which clumping is measured; sentences.
_SHORTEST_RUN, _MOST_RUNS = 20, 10  # Sentences; the runs of one type that are tested.
_FEW_FILES, _MOST_MESSAGES = 6, 5

Numbers = NDArray[np.intp]


class _Finding(NamedTuple):
    """The sentences of these `numbers` were not labelled for the types of these `columns`."""

    numbers: Numbers
    columns: Numbers


def marked(sentences: Sequence[Sentence], mode: str) -> list[Sentence]:
    """The sentences, with a gap for each type that their file was not labelled for.

    Args:
        sentences: One corpus, in the order in which it was read.
        mode: "on" takes each file to be labelled for only the types that it has, and "off" for all.
            "auto" tells from the counts, and also finds a long run of sentences that lacks a type.

    Example:
        >>> people = seqtag.Sentence(["Ada", "left", "Oslo"], ["B-PER", "O", "O"], file="a")
        >>> places = seqtag.Sentence(["Ada", "left", "Oslo"], ["O", "O", "B-LOC"], file="b")
        >>> token_gaps(marked([people] * 20 + [places] * 20, "auto")[0])
        [Gap(start=0, end=3, label='LOC')]
    """
    if mode not in MODES:
        raise unknown("choice of partial labels", mode, MODES)
    if mode == "off" or not schemes.are_span_tags(schemes.tag_set(tags_of(sentences))):
        return list(sentences)
    counts = _Counts(sentences)
    if not counts.types:
        return list(sentences)
    findings = counts.files(tested=mode == "auto")
    if mode == "auto":
        findings += counts.runs()
    for finding in findings[:_MOST_MESSAGES]:
        logger.info(_message(sentences, finding, counts.types))
    if len(findings) > _MOST_MESSAGES:
        logger.info("So it is with %d more files or runs.", len(findings) - _MOST_MESSAGES)
    gaps: list[list[Gap]] = [[] for _ in sentences]
    for numbers, columns in findings:
        own = [Gap(label=counts.types[column]) for column in columns]
        for number in numbers:
            gaps[number] += own
    return with_gaps(sentences, gaps)


class _Counts:
    """For each sentence and type, the `entities` and the `tokens` that are taken as labelled."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        labels = [[entity.label for entity in entities_of(sentence)] for sentence in sentences]
        self.types = sorted({label for own in labels for label in own})
        columns = {label: column for column, label in enumerate(self.types)}
        self.entities = np.zeros((len(sentences), len(columns)), np.int32, order="F")
        self.tokens = np.zeros_like(self.entities)
        files: dict[str, list[int]] = {}
        for i, sentence in enumerate(sentences):
            files.setdefault(sentence.file, []).append(i)
            self.tokens[i] = len(sentence)
            for label in labels[i]:
                self.entities[i, columns[label]] += 1
            for start, end, kind in token_gaps(sentence):
                if kind is None or kind in columns:
                    self.tokens[i, slice(None) if kind is None else columns[kind]] -= end - start
        self.tokens = np.maximum(self.tokens, self.entities)
        self._files = [np.array(numbers) for numbers in files.values()]

    def files(self, tested: bool) -> list[_Finding]:
        """The files that lack types. If one is shown to, it is trusted on none that it lacks."""
        trusted = np.zeros_like(self.entities, bool)
        for numbers in self._files:
            # Of many small files, those that happen to have a type would overstate its rate.
            small = len(numbers) < _SHORTEST_RUN and len(self._files) > _FEW_FILES
            trusted[numbers] = small | self.entities[numbers].any(axis=0)
        rests = [self._rest(trusted[:, column], column) for column in range(len(self.types))]
        least = 2 * math.log(len(self._files))
        return [
            self._taken(lack)
            for lack in map(self._lack, self._files)
            if len(lack.columns)
            and (not tested or self._evidence(lack, [rests[c] for c in lack.columns]) > least)
        ]

    def runs(self) -> list[_Finding]:
        """The runs of sentences that lack types: parts of a file, or many small files together."""
        found = []
        for column in np.argsort(-self.entities.sum(axis=0), kind="stable"):
            for numbers, places in self._longest_runs(column):
                lack = self._lack(numbers)
                outside = np.ones(len(self.tokens), bool)
                outside[numbers] = False
                rests = [self._rest(outside, each) for each in lack.columns]
                if self._evidence(lack, rests) > math.log(places / _RUN_LEVEL):
                    found.append(self._taken(lack))
        return found

    def _longest_runs(self, column: int) -> Iterator[tuple[Numbers, int]]:
        """Runs with no entity of a type, each with the number of places where such a run can be."""
        edges = np.concatenate([[-1], np.flatnonzero(self.entities[:, column]), [len(self.tokens)]])
        for i in np.argsort(-np.diff(edges), kind="stable")[:_MOST_RUNS]:
            numbers = np.arange(edges[i] + 1, edges[i + 1])
            numbers = numbers[self.tokens[numbers, column] > 0]
            if len(numbers) >= _SHORTEST_RUN:
                yield numbers, 2 if i in (0, len(edges) - 2) else len(edges)

    def _lack(self, numbers: Numbers) -> _Finding:
        lacking = ~self.entities[numbers].any(axis=0) & self.tokens[numbers].any(axis=0)
        return _Finding(numbers, np.flatnonzero(lacking))

    def _taken(self, finding: _Finding) -> _Finding:
        self.tokens[np.ix_(*finding)] = 0
        return finding

    def _rest(self, chosen: NDArray[np.bool_], column: int) -> tuple[float, int]:
        """How many independent entities of a type the `chosen` sentences have, and their tokens."""
        chosen = chosen & (self.tokens[:, column] > 0)
        entities, tokens = self.entities[chosen, column], self.tokens[chosen, column]
        size = min(max(len(tokens) // _BLOCKS, 1), _LONGEST_BLOCK)
        starts = np.arange(0, len(tokens) - size + 1, size)
        expected = np.add.reduceat(tokens, starts) * (entities.sum() / tokens.sum())
        squares = (np.add.reduceat(entities, starts) - expected) ** 2 / expected
        clumping = max(squares.sum() / max(len(starts) - 1, 1), 1)
        return entities.sum() / clumping, int(tokens.sum())

    def _evidence(self, lack: _Finding, rests: Sequence[tuple[float, int]]) -> float:
        """Minus the log of the chance of the `lack`, given the many sets of types that could."""
        sizes = self.tokens[np.ix_(*lack)].sum(axis=0)
        each = (k * math.log1p(size / rest) for size, (k, rest) in zip(sizes, rests, strict=True))
        totals = enumerate(accumulate(sorted(each, reverse=True)), 1)
        return max(total - math.log(math.comb(len(self.types), n)) for n, total in totals)


def _message(sentences: Sequence[Sentence], finding: _Finding, types: Sequence[str]) -> str:
    first, last = sentences[finding.numbers[0]], sentences[finding.numbers[-1]]
    size, name = len(finding.numbers), first.file or "The corpus"
    if first.file != last.file:
        where = f"The {size:,} sentences from {first.file} to {last.file} have"
    elif size == sum(sentence.file == first.file for sentence in sentences):
        where = f"{name} has"
    else:
        before = sum(sentence.file == first.file for sentence in sentences[: finding.numbers[0]])
        where = f"{name}, in the {size:,} sentences from its sentence {before + 1:,} on, has"
    *others, final = (types[column] for column in finding.columns)
    names = f"{', '.join(others)} or {final}" if others else final
    return (
        f"{where} no {names}, unlike the rest. That text is taken as not labelled for "
        f"{'those types' if others else 'that type'}. Set `partial_labels` to off if it has none."
    )
