"""Tagging with a span model, whether Keras or ONNX Runtime runs it."""

from __future__ import annotations

import abc
import contextlib
import copy
import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import safetensors.numpy

from seqtag.system import threads
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.tagging import type_names
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import TARGET, WINDOW, Found, Tagger
from seqtag.tagging.windows import OVERLAP, chunks, window_starts
from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.config.spans import SPANS
from ssd_tf.encoders import casing
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.inputs import neighbours
from ssd_tf.inputs.candidates import Candidates, plain, words_of_name
from ssd_tf.model import span_decoding
from ssd_tf.model.span_decoding import Scored

VERSION = 2  # Of the `Reading`, and of what the weights mean.
WIDEST = OVERLAP  # Words. A span of that many lies whole in some window.

_TYPES, _WORDS = "types.safetensors", "known_words.json"
_BATCH_SPANS = 12_000
_NEGLIGIBLE = 1e-4  # A span with less chance of being an entity is forgotten at once.

_T = TypeVar("_T", bound="SpanTagger")


class Reading(NamedTuple):
    """How a span model's scores become entities.

    Attributes:
        widest: The most words in an entity.
        nested: Whether an entity may lie inside another.
        bias: Added to every score. A model hedges among near misses, and so finds too few.
        is_general: Whether it has learnt no task, so that its types are only names.
        guesses_capitals: Whether a sentence with no capitals is also read with its likeliest ones.
    """

    widest: int
    nested: bool
    bias: float
    is_general: bool = False
    guesses_capitals: bool = False

    def features(
        self,
        encoder: PretrainedEncoder,
        sentences: Sequence[Tokens],
        cache: Path | None,
        report: OnProgress = ignore,
    ) -> list[np.ndarray]:
        """Each sentence's vectors, from the `cache` folder if it has them."""
        if self.guesses_capitals:
            return casing.features(encoder, sentences, cache, report)
        return encoder.features(sentences, cache, report)


class Types(NamedTuple):
    """A domain's labels, in order, and their vectors. [T, size]"""

    labels: list[str]
    vectors: np.ndarray


class SpanTagger(Tagger):
    """Scores every stretch of words against every type, and keeps the likeliest."""

    def __init__(
        self,
        encoder: PretrainedEncoder,
        types: dict[str, Types],
        reading: Reading,
        known_words: Iterable[str] = (),
    ) -> None:
        super().__init__(SPANS, _tag_sets(types), known_words)
        self.encoder, self.types, self.reading = encoder, types, reading
        self._cache: Path | None = None

    @abc.abstractmethod
    def _score(self, words: np.ndarray, candidates: Candidates, types: np.ndarray) -> np.ndarray:
        """The scores [S, T] of spans of `words` [N, width], for the vectors of `types`."""

    @abc.abstractmethod
    def _type_vectors(self, names: np.ndarray) -> np.ndarray:
        """The encoder's vectors of names [T, width] to those of their types. [T, size]"""

    @property
    def is_general(self) -> bool:
        """Whether it has learnt no task, and so can be asked for any type."""
        return self.reading.is_general

    def named(self, labels: Sequence[str]) -> Types:
        """The types that these names suggest."""
        names = self.encoder.phrase_vectors([words_of_name(x) for x in labels], self._cache)
        return Types(list(labels), self._type_vectors(names))

    def asking_for(self: _T, types: str | Iterable[str]) -> _T:
        """The same general model, for other types."""
        if not self.is_general:
            raise UserError("A trained model finds only the types that it learnt.")
        return self.with_types(self.named(sorted(type_names.checked(types))))

    def with_types(self: _T, types: Types) -> _T:
        """The same encoder and span layers, for these types alone."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), summary=copy.deepcopy(self.summary), calibrator=None)
        other.types = {TARGET: types}
        other.tag_sets = _tag_sets(other.types)
        return other

    @contextlib.contextmanager
    def caching(self, folder: Path | None) -> Iterator[None]:
        before, self._cache = self._cache, folder
        try:
            yield
        finally:
            self._cache = before

    def _find(self, sentences: Iterable[Sentence], labels: str, sure: bool) -> Iterator[Found]:
        for sentence, scored in self._scored(sentences, labels):
            names, found = (
                self.types[labels].labels,
                span_decoding.chosen(scored, self.reading.nested),
            )
            spans: dict[Span, float | None] = {Span(names[t], a, b): p for a, b, t, p in found}
            inside = functools.partial(span_decoding.inside, scored, len(sentence))
            yield Found(schemes.tags_for(list(spans), len(sentence)), spans, inside)

    def _tag_scores(self, sentences: Iterable[Sentence], labels: str) -> Iterator[CRFScores]:
        for sentence, scored in self._scored(sentences, labels):
            own = span_decoding.outermost(scored) if self.reading.nested else scored
            yield span_decoding.as_chain(own, len(sentence), self.tag_sets[labels])

    def _scored(
        self, sentences: Iterable[Sentence], domain: str
    ) -> Iterator[tuple[Sentence, Scored]]:
        self.tag_set(domain)
        for chunk in chunks(sentences):
            starts = [window_starts(len(sentence)) for sentence in chunk]
            windows = [
                s.tokens[i : i + WINDOW] for s, own in zip(chunk, starts, strict=True) for i in own
            ]
            # A trained model does no better for its neighbours, and with some tasks worse.
            follows = [
                self.is_general and s.continues and len(own) == 1
                for s, own in zip(chunk, starts, strict=True)
                for _ in own
            ]
            found = iter(self._of_windows(windows, follows, domain))
            for sentence, own in zip(chunk, starts, strict=True):
                each = list(islice(found, len(own)))
                yield sentence, span_decoding.joined(each, own, len(self.types[domain].labels))

    def _of_windows(
        self, windows: Sequence[Tokens], follows: Sequence[bool], domain: str
    ) -> list[Scored]:
        vectors = neighbours.encoded(
            list(map(plain, windows)),
            follows,
            lambda runs: self.reading.features(self.encoder, runs, self._cache),
        )
        sizes = np.cumsum([len(window) * self.reading.widest for window in windows])
        numbers = np.arange(len(windows))
        batches = np.split(numbers, np.flatnonzero(np.diff(sizes // _BATCH_SPANS)) + 1)

        def of_batch(rows: np.ndarray) -> list[Scored]:
            words = np.concatenate([vectors[row] for row in rows], dtype=np.float32)
            return self._of_batch([windows[row] for row in rows], words, domain)

        done = threads.side_by_side(of_batch, batches if windows else [])
        return [scored for batch in done for scored in batch]

    def _of_batch(self, windows: Sequence[Tokens], words: np.ndarray, domain: str) -> list[Scored]:
        labels, types = self.types[domain]
        edges = np.cumsum([0, *map(len, windows)])
        candidates = Candidates.of(np.diff(edges).tolist(), self.reading.widest)
        scores = self._score(words, candidates, types) + np.float32(self.reading.bias)
        if (listed := self.gazetteer) and domain == TARGET:
            for tokens, shift in zip(windows, edges.tolist(), strict=False):
                for (label, start, end), exact in listed.matches(tokens):
                    if label in labels and end - start <= self.reading.widest:
                        number = candidates.number(shift + start, shift + end)
                        scores[number, labels.index(label)] += listed.bonuses[exact]
        chances = span_decoding.chances_of(scores)
        kept = chances.sum(axis=1) > _NEGLIGIBLE
        first, last, chances = candidates.first[kept], candidates.last[kept], chances[kept]
        parts = map(slice, first.searchsorted(edges[:-1]), first.searchsorted(edges[1:]))
        return [
            Scored(first[own] - shift, last[own] - shift, chances[own])
            for own, shift in zip(parts, edges.tolist(), strict=False)
        ]

    def _shared(self, kind: str, files: dict[str, bytes], **facts: Any) -> Stored:
        """A model's own `files` and `facts`, with those that its export has too."""
        description = {
            "method": self.method,
            "tag_sets": self.tag_sets,
            "encoder": dict(self.encoder.record),
            "spans": {"version": VERSION, **self.reading._asdict()},
        }
        vectors = safetensors.numpy.save({name: x.vectors for name, x in self.types.items()})
        shared = {_TYPES: vectors, _WORDS: json.dumps(sorted(self.known_words)).encode()}
        return Stored(kind, description | facts, files | shared)


def read_shared(stored: Stored) -> tuple[dict[str, Types], Reading, list[str]]:
    """A stored span model's types, its reading and its known words."""
    reading = dict(stored.description["spans"])
    if reading.pop("version") > VERSION:
        raise UserError("The model is of a newer release. Upgrade ssd-tf.")
    vectors = safetensors.numpy.load(stored.files[_TYPES])
    tag_sets = stored.description["tag_sets"].items()
    types = {name: Types(schemes.types(tags), vectors[name]) for name, tags in tag_sets}
    return types, Reading(**reading), json.loads(stored.files[_WORDS])


def _tag_sets(types: dict[str, Types]) -> dict[str, list[str]]:
    return {
        name: ["O", *(f"{place}-{label}" for label in each.labels for place in "BI")]
        for name, each in types.items()
    }
