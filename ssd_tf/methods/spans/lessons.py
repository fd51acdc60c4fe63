"""The batches that a span model learns a task from."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqtag.text.sentence import Tokens
from ssd_tf.config.spans import SpanConfig
from ssd_tf.inputs.candidates import Candidates, Example

_SHORT, _DRAWN = 3, 0.1  # Words of a span that is always in its lesson, and the others' share.


class Course(NamedTuple):
    """A corpus, and the row of the types' table for each label that it was labelled for."""

    examples: Sequence[Example]
    rows: Mapping[str, int]


class Lesson(NamedTuple):
    """Sentences with S candidate spans, for a model of T types."""

    words: Any  # The words' vectors, or their pieces if the encoder learns too.
    candidates: Candidates
    asked: Any  # [S, T] whether someone has looked for the type there
    gold: Any  # [S] the span's type, or -1
    weights: Any  # [S] how many spans it stands for


class Lessons:
    """The batch of each step, which depends on nothing but the seed and the step's number.

    Args:
        courses: The target, and then any source.
        types: How many rows the table has.
        widest: The most words in a span.
    """

    def __init__(
        self, courses: Sequence[Course], types: int, widest: int, config: SpanConfig, seed: int
    ) -> None:
        self.courses, self._types, self._widest = courses, types, widest
        self._config, self._seed = config, seed
        self._order = functools.lru_cache(2 * len(courses))(self._shuffled)

    def text(self) -> list[tuple[str, ...]]:
        """Every sentence that a lesson may have, in each of its spellings."""
        every = (example for course in self.courses for example in course.examples)
        return [tokens for example in every for tokens in self._spellings(tuple(example.tokens))]

    def _spellings(self, tokens: tuple[str, ...]) -> list[tuple[str, ...]]:
        """A fixed share of sentences has a copy in lower case, since each copy must be encoded."""
        draw = zlib.crc32(" ".join(tokens).encode(errors="replace")) / 2**32
        return [tokens, tuple(map(str.lower, tokens))][: 1 + (draw < self._config.recased)]

    def sentences(self, step: int) -> list[tuple[Example, Mapping[str, int]]]:
        """Those of a step, each with its course's rows."""
        size, found = self._config.span_batch, []
        for number, (examples, rows) in enumerate(self.courses):
            for place in range(step * size, (step + 1) * size):
                epoch, within = divmod(place, len(examples))
                index = self._order(number, epoch)[within]
                spellings = self._spellings(tuple(examples[index].tokens))
                tokens = spellings[(epoch + index) % len(spellings)]
                found.append((examples[index]._replace(tokens=tokens), rows))
        return found

    def lesson(self, step: int, read: Callable[[Sequence[Tokens]], Any]) -> Lesson:
        """The batch of a step. `read` gives the `words` of its sentences."""
        batch = self.sentences(step)
        candidates = Candidates.of([len(example.tokens) for example, _ in batch], self._widest)
        first, last, _ = candidates
        asked, gold = np.zeros((len(first), self._types), bool), np.full(len(first), -1, np.int32)
        start = 0
        for (tokens, spans, gaps), rows in batch:
            own = slice(*first.searchsorted([start, start + len(tokens)]))
            asked[own, list(rows.values())] = True
            for gap in gaps:
                hidden = (first[own] - start < gap.end) & (last[own] - start >= gap.start)
                unknown = [row for label, row in rows.items() if gap.label in (None, label)]
                asked[own][np.ix_(hidden, unknown)] = False
            for label, begin, end in spans:
                if end - begin <= self._widest:
                    number = candidates.number(start + begin, start + end)
                    gold[number], asked[number, list(rows.values())] = rows[label], True
            start += len(tokens)
        chances = _chances(candidates, gold >= 0)
        kept = np.random.default_rng([self._seed, step]).random(len(first)) < chances
        drawn = candidates._replace(first=first[kept], last=last[kept])
        words = read([example.tokens for example, _ in batch])
        return Lesson(words, drawn, asked[kept], gold[kept], 1 / chances[kept])

    def _shuffled(self, course: int, epoch: int) -> np.ndarray:
        generator = np.random.default_rng([self._seed, course, epoch])
        return generator.permutation(len(self.courses[course].examples))


def _chances(candidates: Candidates, is_entity: np.ndarray) -> np.ndarray:
    """The probability that each span is in a lesson. Most are plainly no entity, and teach little.

    Those that may be taken for one are always there: the short ones, and those whose two edges are
    each within a word of some entity's.
    """
    first, last, _ = candidates
    near = np.array([[-1], [0], [1]])
    alike = np.isin(first, first[is_entity] + near) & np.isin(last, last[is_entity] + near)
    return np.where(alike | (last - first < _SHORT), 1, _DRAWN).astype(np.float32)
