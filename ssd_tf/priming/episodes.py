"""Priming's batches. Each asks for its own types under its own names, as a user's task would."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqtag.corpora.priming import PARTS
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.inputs.candidates import Candidates, Example, words_of_name
from ssd_tf.priming import names, nouns

_WIDEST, _MOST_PIECES = 16, 96  # Words of a span, and pieces of a sentence.
_GROUP = 8
_NOUNS, _OTHER_NOUNS = 160, 10  # In a step, and asked of a sentence beside its own.
_OTHER_LABELS = 16  # Of a corpus, asked for in a step although no sentence has them.
_SURE = 0.12  # The least probability at which a noun is a mention's type.
_UPPER_CASE = 0.03


class Episode(NamedTuple):
    """Sentences with S candidate spans, of which G are mentions, and the names of T types."""

    pieces: Pieces
    candidates: Candidates
    names: Pieces  # A name's pieces all have it as their owner.
    views: Any  # [V, T] the types that are asked of a span
    view: Any  # [S] its row of `views`
    gold: Any  # [S] its type, or -1
    mentions: Any  # [G] index of the span
    guesses: Any  # [G, T] the probabilities of the nouns
    priors: Any  # [T] the logarithm of a noun's frequency; very low for other names


class _Question(NamedTuple):
    """What is asked of a sentence, and each mention's answer with the names that may also fit."""

    asked: list[str]
    exact: list[str]
    answers: list[tuple[str | None, Iterable[str]]]


class Episodes:
    """The batch of each step, which depends on nothing but the seed and the step's number."""

    def __init__(
        self,
        corpora: Mapping[str, Sequence[Example]],
        guesses: nouns.Guesses,
        splitter: PieceSplitter,
        config: PrimingConfig,
        seed: int,
    ) -> None:
        self._corpora, self._guesses, self._splitter = corpora, guesses, splitter
        self._config, self._seed, self._mass = config, seed, Counter[str]()
        self._labels = {
            part: sorted({span.label for example in examples for span in example.spans})
            for part, examples in corpora.items()
        }
        for each in guesses.values():
            self._mass.update(each)

    def __call__(self, step: int) -> Episode:
        generator = random.Random(f"{self._seed} step {step}")
        batch = self._batch(generator)
        guesses = [
            [self._guesses.get(nouns.key(x.tokens, s), {}) for s in x.spans] for _, x in batch
        ]
        drawn = [[_draw(each, generator) for each in own if each] for own in guesses]
        pool = list(dict.fromkeys(noun for own in drawn for noun in own))[:_NOUNS]
        parts = dict.fromkeys(part for part, _ in batch)
        schemas = {part: self._schema(part, batch, generator) for part in parts}
        broad = {name: generator.choice(names.of_class(name)) for name in names.BROADEST}
        questions = []
        for (part, example), own, its in zip(batch, guesses, drawn, strict=True):
            if its and generator.random() < self._config.noun_share:
                asked = [noun for noun in its if generator.random() < 0.8]
                asked += generator.sample(pool, min(_OTHER_NOUNS, len(pool)))
                classes = broad if generator.random() < 0.7 else {}
                questions.append(_by_nouns(part, example, own, asked, classes))
            else:
                schema = schemas[part]
                answers = [(schema.names.get(span.label), ()) for span in example.spans]
                questions.append(_Question([*schema.names.values()], [*schema.exact], [*answers]))
        return self._episode(batch, questions, guesses, pool, generator)

    def _batch(self, generator: random.Random) -> list[tuple[str, Example]]:
        """Sentences come in groups of one corpus, since each corpus brings more names to encode."""
        shares, size = [PARTS[part].share for part in self._corpora], self._config.batch
        parts = generator.choices(list(self._corpora), shares, k=math.ceil(size / _GROUP))
        drawn = [(x, generator.choice(self._corpora[x])) for x in parts for _ in range(_GROUP)][
            :size
        ]
        fitting = [each for each in drawn if self._splitter.size(each[1].tokens) <= _MOST_PIECES]
        return fitting or drawn

    def _schema(
        self, part: str, batch: Sequence[tuple[str, Example]], generator: random.Random
    ) -> names.Schema:
        labels = self._labels[part]
        present = {span.label for own, example in batch if own == part for span in example.spans}
        others = generator.sample(labels, min(_OTHER_LABELS, len(labels)))
        return names.drawn(PARTS[part].types, sorted(present.union(others)), generator)

    def _episode(
        self,
        batch: Sequence[tuple[str, Example]],
        questions: Sequence[_Question],
        guesses: Sequence[Sequence[dict[str, float]]],
        pool: Sequence[str],
        generator: random.Random,
    ) -> Episode:
        every = dict.fromkeys([*pool, *(name for each in questions for name in each.asked), "name"])
        column = {name: i for i, name in enumerate(every)}
        lengths = [len(example.tokens) for _, example in batch]
        starts, candidates = np.cumsum(lengths) - lengths, Candidates.of(lengths, _WIDEST)
        # A span that starts and ends like an unlabelled name is asked the exact names alone.
        doubtful = np.concatenate([_doubtful(*each) for each in batch])
        view = 2 * np.repeat(np.arange(len(batch)), lengths)[candidates.first]
        view += doubtful[candidates.first] & doubtful[candidates.last]
        rows = [own for each in questions for own in (each.asked, each.exact)]
        gold, mentions, soft = np.full(len(view), -1, np.int32), [], []
        for (_, example), question, own, start in zip(
            batch, questions, guesses, starts, strict=True
        ):
            for span, (name, fitting), its in zip(
                example.spans, question.answers, own, strict=True
            ):
                if span.end - span.start <= _WIDEST:
                    number = candidates.number(start + span.start, start + span.end)
                    view[number], gold[number] = len(rows), column[name] if name else -1
                    rows.append([x for x in question.asked if x == name or x not in fitting])
                    mentions.append(number)
                    soft.append(its)
        views, chances = (np.zeros((len(x), len(column)), np.float32) for x in (rows, soft))
        for i, row in enumerate(rows):
            views[i, [column[name] for name in row]] = 1
        for i, its in enumerate(soft):
            for noun, chance in its.items():
                if column.get(noun, len(pool)) < len(pool):
                    chances[i, column[noun]] = chance
        priors = np.full(len(column), -1e4, np.float32)
        priors[: len(pool)] = [math.log(self._mass[noun]) for noun in pool]
        sentences = [self._recased(example.tokens, generator) for _, example in batch]
        return Episode(
            self._splitter.end_to_end(sentences),
            candidates,
            self._splitter.whole(list(map(words_of_name, column))),
            *(views > 0, view.astype(np.int32), gold),
            *(np.array(mentions, np.int32), chances, priors),
        )

    def _recased(self, tokens: Sequence[str], generator: random.Random) -> Sequence[str]:
        draw = generator.random()
        if draw < _UPPER_CASE:
            return [token.upper() for token in tokens]
        lower = draw < _UPPER_CASE + self._config.lower_case
        return [token.lower() for token in tokens] if lower else tokens


def _draw(chances: Mapping[str, float], generator: random.Random) -> str:
    return generator.choices(list(chances), list(chances.values()))[0]


def _by_nouns(
    part: str,
    example: Example,
    guesses: Sequence[dict[str, float]],
    asked: Sequence[str],
    classes: Mapping[str, str],
) -> _Question:
    """A mention is of its likeliest noun among those `asked`, or else of its broad class."""
    answers: list[tuple[str | None, Iterable[str]]] = []
    for span, own in zip(example.spans, guesses, strict=True):
        noun = max(asked, key=lambda name: own.get(name, 0), default="")
        broad = classes.get(names.broadest(PARTS[part].types, span.label) or "")
        unknown = not own or not (broad or max(own.values()) >= _SURE)
        answers.append((noun if own.get(noun, 0) >= _SURE else broad, asked if unknown else own))
    return _Question([*asked, *classes.values()], [], answers)


def _doubtful(part: str, example: Example) -> np.ndarray:
    """Whether each token may be in a name that the corpus leaves unlabelled."""
    tokens = example.tokens
    marks = np.array([not PARTS[part].complete and token[:1].isupper() for token in tokens])
    marks[0] &= len(tokens) > 1 and marks[1]
    for span in example.spans:
        marks[span.start : span.end] = False
    return marks
