"""What every tagger offers, whichever family trained it."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from seqtag.evaluation.scores import Scores, score
from seqtag.system.errors import UserError, excerpt
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.text import schemes
from seqtag.text.sentence import Decoded, Sentence, Tokens
from seqtag.text.spelling import respell

TARGET, SOURCE = "target", "source"

WINDOW = 256  # A longer sentence is tagged in overlapping windows, so that memory is bounded.
_OVERLAP = 64
_CHUNK_TOKENS = 20_000  # How much of a stream is held at once.


class Tagger(abc.ABC):
    """A trained tagger. Get one from `ssd_tf.train` or `ssd_tf.load`.

    Attributes:
        method: The method that trained it.
        tag_sets: The tags that it can give: the "target"'s, and the "source"'s if it keeps them.
        known_words: Those that its labelled data had three times or more; the rest are OOV.
        summary: What training measured, as JSON data.
    """

    def __init__(
        self, method: str, tag_sets: Mapping[str, Sequence[str]], known_words: Iterable[str]
    ) -> None:
        self.method = method
        self.tag_sets = {domain: list(tags) for domain, tags in tag_sets.items()}
        self.summary: dict[str, Any] = {}
        self.known_words = frozenset(known_words)

    @abc.abstractmethod
    def _decode(self, pieces: Sequence[Sentence], domain: str, confidence: bool) -> list[Decoded]:
        """Tags pieces of 1 to `WINDOW` tokens."""

    @abc.abstractmethod
    def _stored(self) -> model_folder.Stored:
        """The model as data."""

    def _caching(self, folder: Path | None) -> contextlib.AbstractContextManager[None]:
        """Within this, what is costly to compute of a sentence is kept in `folder`."""
        return contextlib.nullcontext()

    def tag(
        self, sentences: Iterable[Sentence | Tokens], *, labels: str = TARGET
    ) -> list[list[str]]:
        """One tag for each token. `labels="source"` uses the source's labels, if they are kept."""
        return [decoded.tags for _, decoded in self._stream(sentences, labels, False)]

    def annotate(
        self,
        sentences: Iterable[Sentence | Tokens],
        *,
        labels: str = TARGET,
        min_confidence: float = 0.0,
    ) -> Iterator[Sentence]:
        """Yields each sentence with its `tags` and `entities`, holding only a few at a time.

        An entity whose confidence is below `min_confidence` is left out, and its tags become O.
        """
        has_spans = schemes.are_span_tags(self._tag_set(labels))
        if not 0 <= min_confidence <= 1:
            raise UserError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
        if min_confidence and not has_spans:
            raise UserError("min_confidence filters entities, but this model tags single tokens.")
        for sentence, (tags, confidence) in self._stream(sentences, labels, has_spans):
            found = schemes.spans(tags) if has_spans else []
            kept = [span for span in found if confidence[span.start] >= min_confidence]
            yield dataclasses.replace(
                sentence,
                tags=tags if len(kept) == len(found) else schemes.encode(kept, len(tags)),
                entities=[sentence.entity(*span, float(confidence[span.start])) for span in kept],
            )

    def evaluate(self, gold: Sequence[Sentence], *, labels: str = TARGET) -> Scores:
        """Tags labelled sentences and scores the result, as `seqtag.score` does."""
        return score(gold, self.tag(gold, labels=labels), self.known_words)

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a model folder that needs nothing else to tag."""
        model_folder.write(folder, self._stored(), overwrite)

    def _tag_set(self, domain: str) -> list[str]:
        if domain not in self.tag_sets:
            kept = " or ".join(self.tag_sets)
            raise UserError(f"This {self.method} model has no {domain} labels. Choose {kept}.")
        return self.tag_sets[domain]

    def _stream(
        self, sentences: Iterable[Sentence | Tokens], domain: str, confidence: bool
    ) -> Iterator[tuple[Sentence, Decoded]]:
        has_spans = schemes.are_span_tags(self._tag_set(domain))
        for chunk in _chunks(map(as_sentence, sentences)):
            pieces = [self._window(s, i) for s in chunk for i in _window_starts(len(s))]
            decoded = iter(self._decode(pieces, domain, confidence) if pieces else [])
            for sentence in chunk:
                windows = [(start, next(decoded)) for start in _window_starts(len(sentence))]
                yield sentence, _stitch(windows, has_spans)

    def _window(self, sentence: Sentence, start: int) -> Sentence:
        part = slice(start, start + WINDOW)
        columns = {name: column[part] for name, column in sentence.columns.items()}
        return Sentence(respell(sentence.tokens[part], self.known_words), None, columns)


def as_sentence(item: Sentence | Tokens) -> Sentence:
    """A sentence from a list of tokens."""
    return item if isinstance(item, Sentence) else Sentence(list(as_tokens(item)))


def as_tokens(item: Sentence | Tokens) -> Tokens:
    """The tokens of a sentence, or a list of them once it is checked."""
    if isinstance(item, Sentence):
        return item.tokens
    if isinstance(item, str) or not all(map(isinstance, item, itertools.repeat(str))):
        raise UserError(
            f"A sentence must be a list of tokens, not {excerpt(str(item))}. "
            "seqtag.tokenise splits raw text."
        )
    return item if isinstance(item, list) else list(item)


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence) + 1
        if size >= _CHUNK_TOKENS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _window_starts(length: int) -> range:
    return range(0, max(length - _OVERLAP, min(length, 1)), WINDOW - _OVERLAP)


def _stitch(windows: list[tuple[int, Decoded]], has_spans: bool) -> Decoded:
    """Joins windows near the middle of each overlap, where neither is inside a span."""
    tags: list[str] = []
    confidence: list[float] = []
    for start, window in windows:
        seam = 0
        if start:
            seam = min(
                range(_OVERLAP),
                key=lambda i: (
                    has_spans and "I" in (tags[start + i][0], window.tags[i][0]),
                    abs(i - _OVERLAP // 2),
                ),
            )
        tags[start + seam :] = window.tags[seam:]
        confidence[start + seam :] = window.confidence[seam:]
    return Decoded(schemes.convert(tags) if has_spans and len(windows) > 1 else tags, confidence)
