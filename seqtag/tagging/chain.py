"""The taggers that find entities through a linear-chain CRF's scores."""

from __future__ import annotations

import abc
import functools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from seqtag.tagging import decoding
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.tagger import TARGET, WINDOW, Found, Tagger
from seqtag.tagging.windows import OVERLAP, chunks, window_starts
from seqtag.text import schemes
from seqtag.text.sentence import Sentence
from seqtag.text.spelling import respell

_Windows = list[tuple[int, CRFScores]]  # Each with its first token.


class ChainTagger(Tagger):
    """A new kind implements `_scores`, `_contents` and `_from_contents`.

    Decoding, confidence, the gazetteer and long sentences are dealt with here.
    """

    @abc.abstractmethod
    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        """The scores of `tag_sets[domain]`, in its order, for sentences of 1 to `WINDOW` tokens."""

    def _find(self, sentences: Iterable[Sentence], labels: str, sure: bool) -> Iterator[Found]:
        tags = self.tag_set(labels)
        has_spans = schemes.are_span_tags(tags)
        for windows in self._scored(sentences, labels):
            decoded = [(i, decoding.decode(x, tags, sure and has_spans)) for i, x in windows]
            best, chances = decoding.stitch(decoded, OVERLAP, has_spans)
            spans = schemes.spans(best) if has_spans else ()
            found = {span: chances[span.start] if sure else None for span in spans}
            yield Found(best, found, functools.partial(_inside, windows, tags))

    def _tag_scores(self, sentences: Iterable[Sentence], labels: str) -> Iterator[CRFScores]:
        size = len(self.tag_set(labels))
        return (_joined(windows, size) for windows in self._scored(sentences, labels))

    def _scored(self, sentences: Iterable[Sentence], domain: str) -> Iterator[_Windows]:
        for chunk in chunks(sentences):
            starts = [window_starts(len(sentence.tokens)) for sentence in chunk]
            windows = [
                self._window(s, i) for s, own in zip(chunk, starts, strict=True) for i in own
            ]
            scores = iter(self._scores(windows, domain) if windows else [])
            for sentence, own in zip(chunk, starts, strict=True):
                found = [(start, next(scores)) for start in own]
                if (names := self.gazetteer) and domain == TARGET:
                    words, tags = sentence.tokens, self.tag_sets[TARGET]
                    found = [(i, names.rescored(x, words[i : i + WINDOW], tags)) for i, x in found]
                yield found

    def _window(self, sentence: Sentence, start: int) -> Sentence:
        part = slice(start, start + WINDOW)
        columns = {name: column[part] for name, column in sentence.columns.items()}
        return Sentence(respell(sentence.tokens[part], self.known_words), None, columns)


def _joined(windows: _Windows, size: int) -> CRFScores:
    """Each token takes its scores from the window in which it is furthest from an edge."""
    if not windows:
        return CRFScores(np.zeros((0, size)), np.zeros((1, size, size)))
    last, first, half = windows[-1][0], windows[0][1], OVERLAP // 2
    own = [(x, slice(i and half, None if i == last else -half)) for i, x in windows]
    moves = [x.transitions[part] for x, part in own if len(first.transitions) > 1]
    emissions = np.concatenate([x.emissions[part] for x, part in own])
    return CRFScores(emissions, np.concatenate(moves or [first.transitions]))


def _inside(windows: _Windows, tags: Sequence[str]) -> np.ndarray:
    return decoding.inside(_joined(windows, len(tags)), tags)
