"""Tagging with a network, whether Keras or ONNX Runtime runs it, and the files that both keep."""

from __future__ import annotations

import abc
import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from ddn.representations.representation import numbered
from seqtag.system import threads
from seqtag.system.progress import OnProgress, ignore
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.tagger import TARGET
from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.inputs.batches import Batch, Encoded
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context
from ssd_tf.model.span_typer import SpanTyper
from ssd_tf.model.word_crf import WordCRF

_VOCABULARY, _TYPER = "vocabulary.json", "span_typer.safetensors"


class NetworkTagger(ChainTagger):
    """Cuts sentences into batches for `_run`, and its results into each sentence's scores."""

    def __init__(
        self,
        method: str,
        tag_sets: Mapping[str, Sequence[str]],
        known_words: Iterable[str],
        vocabulary: Vocabulary,
        char_width: int,
        context: Context,
    ) -> None:
        super().__init__(method, tag_sets, known_words)
        self._vocabulary, self._char_width, self._context = vocabulary, char_width, context
        self.typer: SpanTyper | None = None
        self.word_crf: WordCRF | None = None

    @abc.abstractmethod
    def _run(self, batch: Batch, domain: str) -> list[np.ndarray]:
        """The emissions [B, T, K], and the transitions [K, K] or [B, T, K, K]."""

    @contextlib.contextmanager
    def caching(self, folder: Path | None, report: OnProgress = ignore) -> Iterator[None]:
        context = self._context
        before, context.cache, context.report = (context.cache, context.report), folder, report
        try:
            yield
        finally:
            context.cache, context.report = before

    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        encoded = self._encoded([window.tokens for window in windows])
        groups = list(encoded.by_length())
        found = threads.side_by_side(lambda rows: self._split(encoded.batch(rows), domain), groups)
        flat = [scores for batch in found for scores in batch]
        ordered = [flat[i] for i in np.argsort(np.concatenate(groups))]
        if crf := self.word_crf:
            return [crf.averaged(x, s.tokens) for x, s in zip(ordered, windows, strict=True)]
        return ordered

    def _encoded(self, sentences: Sequence[Tokens]) -> Encoded:
        return Encoded(sentences, self._vocabulary, self._char_width, self._context.extras)

    def _split(self, batch: Batch, domain: str) -> list[CRFScores]:
        (emissions, transitions), results = self._run(batch, domain), []
        for i, length in enumerate(batch.lengths.tolist()):
            pairs = transitions[None] if transitions.ndim == 2 else transitions[i, :length]
            scores = CRFScores(emissions[i, :length], pairs)
            if self.typer and domain == TARGET:
                vectors = batch.extras["vectors"][i]
                scores = self.typer.rescored(scores, vectors, self.tag_sets[TARGET])
            results.append(scores)
        return results

    def _shared_files(self) -> dict[str, bytes]:
        """The files that are the same in a trained model and in its export."""
        words = {
            "trained": self._vocabulary.trained,
            "frozen": self._vocabulary.frozen,
            "characters": self._vocabulary.characters,
            "known": sorted(self.known_words),
        }
        files = {_VOCABULARY: json.dumps(words).encode()}
        if self.typer:
            files[_TYPER] = safetensors.numpy.save(self.typer._asdict())
        return files | self._context.files() | (self.word_crf.files() if self.word_crf else {})

    def _read_second_opinions(self, files: Mapping[str, bytes]) -> None:
        """Takes any span typer and CRF over words from a stored model's `files`."""
        self.typer = SpanTyper(**safetensors.numpy.load(files[_TYPER])) if _TYPER in files else None
        self.word_crf = WordCRF.from_files(files)


def read_words(files: Mapping[str, bytes]) -> tuple[Vocabulary, list[str]]:
    """A stored model's vocabulary, and its known words."""
    words = json.loads(files[_VOCABULARY])
    return Vocabulary(words["trained"], words["frozen"], words["characters"]), words["known"]


def weights_file(index: int) -> str:
    """The file of a trained model's network at `index`."""
    return f"{numbered('weights', index)}.safetensors"
