"""What every tagger offers, whichever family trained it."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from seqtag.evaluation.calibration import guesses_of
from seqtag.evaluation.scores import Scores, gold_tags, is_span_task, score
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.model_folder import Stored
from seqtag.text import schemes, tokenising
from seqtag.text.arguments import as_sentence, each_document, each_sentence
from seqtag.text.document import Document, documents_of, sentences_of
from seqtag.text.sentence import Sentence, Tokens
from seqtag.text.spelling import respell
from seqtag.text.splitting import Language, Splitting

if TYPE_CHECKING:
    from seqtag.tagging.decoding import CRFScores, Decoded

TARGET, SOURCE = "target", "source"

WINDOW = 256  # A longer sentence is tagged in overlapping windows, so that memory is bounded.
_OVERLAP = 64
_GAZETTEER = "gazetteer.json"
_CHUNK_TOKENS = 20_000  # How much of a stream is held at once.

_T = TypeVar("_T", bound="Tagger")


class Tagger(abc.ABC):
    """A trained tagger. Get one from `ssd_tf.train` or `ssd_tf.load`.

    It can be pickled, and so sent to other processes. A new kind of tagger implements `_scores`,
    `_contents` and `_from_contents`; decoding, confidence, long sentences and saving are done here.

    Attributes:
        method: The method that trained it.
        tag_sets: The tags that it can give: the "target"'s, and the "source"'s if it keeps them.
        known_words: Those that its labelled data had three times or more; the rest are OOV.
        summary: What training measured, as JSON data.
        splitting: The rules that raw text is split by for it. Pass it as `language` to
            `seqtag.tokenise` or `seqtag.read`.
        calibrator: What `calibrate` fitted. If it is None, a confidence is the CRF's probability.

    Example:
        >>> tagger.method, tagger.tag_sets
        ('crf', {'target': ['O', 'B-LOC', 'I-LOC', 'B-PER', 'I-PER']})
    """

    def __init__(
        self, method: str, tag_sets: Mapping[str, Sequence[str]], known_words: Iterable[str]
    ) -> None:
        self.method = method
        self.tag_sets = {domain: list(tags) for domain, tags in tag_sets.items()}
        self.summary: dict[str, Any] = {}
        self.known_words = frozenset(known_words)
        self.splitting = Splitting()
        self.gazetteer: Gazetteer | None = None
        self.calibrator: Calibrator | None = None

    @abc.abstractmethod
    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        """The scores of `tag_sets[domain]`, in its order, for sentences of 1 to `WINDOW` tokens."""

    @abc.abstractmethod
    def _contents(self) -> Stored:
        """What this kind of model stores. `stored` adds what every kind does."""

    @classmethod
    @abc.abstractmethod
    def _from_contents(cls: type[_T], stored: Stored) -> _T:
        """The tagger whose `_contents` are in `stored`."""

    def caching(self, folder: Path | None) -> contextlib.AbstractContextManager[None]:
        """Within this, what is costly to compute of a sentence is kept in `folder`."""
        return contextlib.nullcontext()

    def tag(
        self, sentences: Iterable[Sentence | Tokens], *, labels: str = TARGET
    ) -> list[list[str]]:
        """One tag for each token. `labels="source"` uses the source's labels, if they are kept.

        Example:
            >>> tagger.tag([["Ada", "left", "Oslo"], ["Ada", "Lee", "sang"]])
            [['B-PER', 'O', 'B-LOC'], ['B-PER', 'I-PER', 'O']]
        """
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

        Example:
            >>> [sentence] = tagger.annotate(seqtag.tokenise("Ada Lee left Oslo"))
            >>> [(e.label, e.text, e.start, e.end) for e in sentence.entities]
            [('PER', 'Ada Lee', 0, 7), ('LOC', 'Oslo', 13, 17)]
        """
        has_spans = schemes.are_span_tags(self._tag_set(labels))
        if not 0 <= min_confidence <= 1:
            raise UserError(f"`min_confidence` must be from 0 to 1, not {min_confidence}.")
        if min_confidence and not has_spans:
            raise UserError("`min_confidence` filters entities, but this model tags single tokens.")
        curve = (labels == TARGET and self.calibrator) or float
        for sentence, (tags, chances) in self._stream(sentences, labels, has_spans):
            found = {s: curve(chances[s.start]) for s in (schemes.spans(tags) if has_spans else ())}
            kept = [span for span, confidence in found.items() if confidence >= min_confidence]
            yield dataclasses.replace(
                sentence,
                tags=tags if len(kept) == len(found) else schemes.encode(kept, len(tags)),
                entities=[sentence.entity(*span, found[span]) for span in kept],
            )

    def extract(
        self,
        texts: Iterable[str | Document],
        *,
        labels: str = TARGET,
        min_confidence: float = 0.0,
        language: Language = None,
    ) -> Iterator[Document]:
        """Yields a `Document` with its entities for each text, holding only a few at a time.

        A `Document` keeps its id and its fields. A text with no id gets its number, from 1. The
        texts are split by the model's own rules, unless `language` is given.

        Example:
            >>> [document] = tagger.extract(["Ada Lee sang\\nAda left Oslo"])
            >>> document.id, [(e.label, e.text, e.start, e.end) for e in document.entities]
            (1, [('PER', 'Ada Lee', 0, 7), ('PER', 'Ada', 13, 16), ('LOC', 'Oslo', 22, 26)])
        """
        splitting = Splitting.of(language or self.splitting)
        sentences = (s for text in each_document(texts) for s in sentences_of(text, splitting))
        checked = tokenising.warn_of_unsplit(sentences, splitting)
        return documents_of(self.annotate(checked, labels=labels, min_confidence=min_confidence))

    def evaluate(self, gold: Iterable[Sentence], *, labels: str = TARGET) -> Scores:
        """Tags labelled sentences and scores the result, as `seqtag.score` does.

        Example:
            >>> gold = [seqtag.Sentence(["Ada", "left", "Oslo"], ["B-PER", "O", "B-PER"])]
            >>> tagger.evaluate(gold)["f1"]
            50.0
        """
        gold = list(each_sentence(gold))
        return score(gold, self.tag(gold, labels=labels), self.known_words)

    def calibrate(self, gold: Iterable[Sentence]) -> None:
        """Fits the confidences to labelled sentences that the tagger was not trained on.

        Of the entities that get 0.9 in such text, about nine in ten are then right. Weak evidence
        changes nothing, and tags never change. It replaces any earlier calibration.
        A tagger of single tokens has no confidences, and is left as it is.

        Example:
            >>> import copy
            >>> wary = copy.copy(tagger)
            >>> missed = seqtag.Sentence(["Ada", "left", "Ben"], ["B-PER", "O", "B-PER"])
            >>> wary.calibrate([missed] * 20)
            >>> before, after = (next(t.extract(["Ada left Oslo"])) for t in (tagger, wary))
            >>> after.entities[1].confidence < before.entities[1].confidence
            True
        """
        gold = list(each_sentence(gold))
        if not schemes.are_span_tags(self.tag_sets[TARGET]):
            return
        if not is_span_task(gold_tags(gold)):
            raise UserError("This model finds spans, so it must be calibrated on tags of spans.")
        self.calibrator = None
        self.calibrator = Calibrator.fit(guesses_of(gold, self.annotate(gold)))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a model folder that needs nothing else to tag.

        Example:
            >>> tagger.save("places")
            >>> ssd_tf.load("places").tag([["Ada", "left", "Oslo"]])
            [['B-PER', 'O', 'B-LOC']]
        """
        model_folder.write(folder, self.stored(), overwrite)

    def stored(self) -> Stored:
        """The model as data."""
        stored = self._contents()
        common = {
            "summary": self.summary,
            "splitting": self.splitting.to_json(),
            "calibration": self.calibrator and self.calibrator._asdict(),
        }
        files = {_GAZETTEER: self.gazetteer.to_bytes()} if self.gazetteer else {}
        return Stored(stored.kind, stored.description | common, stored.files | files)

    @classmethod
    def from_stored(cls: type[_T], stored: Stored) -> _T:
        """The tagger that was saved as `stored`. Programs call `ssd_tf.load`, which calls this."""
        tagger = cls._from_contents(stored)
        tagger.summary = stored.description["summary"]
        tagger.splitting = Splitting.from_json(stored.description.get("splitting"))
        if line := stored.description.get("calibration"):
            tagger.calibrator = Calibrator(**line)
        if _GAZETTEER in stored.files:
            tagger.gazetteer = Gazetteer.from_bytes(stored.files[_GAZETTEER])
        return tagger

    def __getstate__(self) -> dict[str, Stored]:
        return {"_pickled": self.stored()}

    if not TYPE_CHECKING:  # Or a misspelt attribute would pass the type checker.

        def __getattr__(self, name: str) -> Any:
            """Builds an unpickled tagger on first use.

            That can fail, and a `multiprocessing.Pool` waits for ever if unpickling raises.
            """
            own = vars(self)
            if not name.startswith("__") and (stored := own.get("_pickled")):
                own.update(vars(self.from_stored(stored)) | own)
                own.pop("_pickled", None)
            return object.__getattribute__(self, name)

    def _tag_set(self, domain: str) -> list[str]:
        if domain not in self.tag_sets:
            kept = " or ".join(self.tag_sets)
            raise UserError(f"This {self.method} model has no {domain} labels. Choose {kept}.")
        return self.tag_sets[domain]

    def _stream(
        self, sentences: Iterable[Sentence | Tokens], domain: str, confidence: bool
    ) -> Iterator[tuple[Sentence, Decoded]]:
        from seqtag.tagging import decoding  # It loads numba, which is slow to import.

        tags = self._tag_set(domain)
        has_spans = schemes.are_span_tags(tags)
        waiting: deque[Sentence] = deque()
        done: list[Decoded] = []
        for _, windows in self._scored(_parts(sentences, waiting), domain):
            decoded = [(i, decoding.decode(scores, tags, confidence)) for i, scores in windows]
            done.append(decoding.stitch(decoded, _OVERLAP, has_spans))
            if len(done) > len(waiting[0].breaks):
                found = [tag for part in done for tag in part.tags]
                chances = [chance for part in done for chance in part.confidence]
                yield waiting.popleft(), decoding.Decoded(found, chances)
                done = []

    def _scored(
        self, sentences: Iterable[Sentence | Tokens], domain: str
    ) -> Iterator[tuple[Sentence, list[tuple[int, CRFScores]]]]:
        """Yields each sentence, with the first token and the scores of each of its windows."""
        for chunk in _chunks(map(as_sentence, each_sentence(sentences))):
            starts = [_window_starts(len(sentence.tokens)) for sentence in chunk]
            windows = [
                self._window(s, i) for s, own in zip(chunk, starts, strict=True) for i in own
            ]
            scores = iter(self._scores(windows, domain) if windows else [])
            for sentence, own in zip(chunk, starts, strict=True):
                found = [(start, next(scores)) for start in own]
                if (names := self.gazetteer) and domain == TARGET:
                    words, tags = sentence.tokens, self.tag_sets[TARGET]
                    found = [(i, names.rescored(x, words[i : i + WINDOW], tags)) for i, x in found]
                yield sentence, found

    def _window(self, sentence: Sentence, start: int) -> Sentence:
        part = slice(start, start + WINDOW)
        columns = {name: column[part] for name, column in sentence.columns.items()}
        return Sentence(respell(sentence.tokens[part], self.known_words), None, columns)


def _parts(sentences: Iterable[Sentence | Tokens], seen: deque[Sentence]) -> Iterator[Sentence]:
    """Each sentence cut at its `breaks`. It is put whole in `seen`."""
    for sentence in map(as_sentence, each_sentence(sentences)):
        seen.append(sentence)
        if not sentence.breaks:
            yield sentence
            continue
        for first, end in pairwise([0, *sentence.breaks, len(sentence)]):
            columns = {name: column[first:end] for name, column in sentence.columns.items()}
            yield Sentence(sentence.tokens[first:end], None, columns)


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
