"""What every tagger offers, whichever family trained it."""

from __future__ import annotations

import abc
import contextlib
import functools
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from seqtag.evaluation import outcomes
from seqtag.evaluation.calibration import guesses_of
from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import Scores, main_metric, percent, scores_of
from seqtag.rules.rule_set import GivenRules, Rules
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder, route
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.doubts import Doubt
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.redaction import Redaction
from seqtag.tagging.search import Search
from seqtag.tagging.trained_on import TrainedOn
from seqtag.text import schemes
from seqtag.text.arguments import as_sentence, each_document, each_sentence
from seqtag.text.corpus import documents_of
from seqtag.text.document import Document
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, Tokens, parts, tags_of
from seqtag.text.splitting import Language, Splitting

if TYPE_CHECKING:
    import numpy as np

    from seqtag.tagging.decoding import CRFScores

TARGET, SOURCE = "target", "source"
WINDOW = 256  # A longer sentence is read in overlapping windows, so that memory is bounded.

_GAZETTEER, _TRAINED_ON = "gazetteer.json", "trained_on.bin"

_T = TypeVar("_T", bound="Tagger")


class Found(NamedTuple):
    """A sentence's `tags`, and its `spans` in order, each with its probability if wanted.

    `inside` gives the chance that each word is in an entity of each type. [words, types]
    """

    tags: list[str]
    spans: dict[Span, float | None]
    inside: Callable[[], np.ndarray] | None = None


class Tagger(abc.ABC):
    """A trained tagger. Get one from `ssd_tf.train` or `ssd_tf.load`.

    It can be pickled, and so sent to other processes. A new kind of tagger implements `_find`,
    `_tag_scores`, `_contents` and `_from_contents`. This class splits, calibrates and saves.

    Attributes:
        method: The method that trained it.
        tag_sets: The tags that it can give: the "target"'s, and the "source"'s if it keeps them.
        known_words: Those that its labelled data had three times or more; the rest are OOV.
        summary: What training measured, as JSON data.
        splitting: The rules that raw text is split by for it. Pass it as `language` to
            `seqtag.tokenise` or `seqtag.read`.
        rules: Those that it keeps, from `train` or `with_rules`.
        calibrator: What `calibrate` fitted. If it is None, a confidence is the model's own.
        trained_on: Digests of the sentences that it learnt from. None if they were not recorded.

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
        self.rules = Rules()
        self.calibrator: Calibrator | None = None
        self.trained_on: TrainedOn | None = None

    @abc.abstractmethod
    def _find(self, sentences: Iterable[Sentence], labels: str, sure: bool) -> Iterator[Found]:
        """What is in each sentence of a stream, with probabilities if it is asked how `sure`."""

    @abc.abstractmethod
    def _tag_scores(self, sentences: Iterable[Sentence], labels: str) -> Iterator[CRFScores]:
        """`tag_scores`, of checked sentences."""

    @abc.abstractmethod
    def _contents(self) -> Stored:
        """What this kind of model stores. `stored` adds what every kind does."""

    @classmethod
    @abc.abstractmethod
    def _from_contents(cls: type[_T], stored: Stored) -> _T:
        """The tagger whose `_contents` are in `stored`."""

    def caching(self, folder: Path | None) -> contextlib.AbstractContextManager[None]:
        """Within this, what is costly to compute of a sentence is kept in `folder`.

        Example:
            >>> from pathlib import Path
            >>> with tagger.caching(Path("features")):
            ...     tagger.tag([["Ada", "left"]])
            [['B-PER', 'O']]
        """
        return contextlib.nullcontext()

    def with_rules(self: _T, rules: GivenRules) -> _T:
        """The same model with more rules, which it keeps when it is saved. None removes them all.

        Args:
            rules: A file, or mappings with a "label", a "text" or a "regex", and perhaps an
                "action" of "always" or "never".

        Example:
            >>> ruled = tagger.with_rules([{"label": "ship", "text": "Fram"}])
            >>> ruled.tag([["Ada", "left", "Fram"]])
            [['B-PER', 'O', 'B-ship']]
        """
        kept = self.rules + Rules.of(rules)
        other = object.__new__(type(self))
        vars(other).update(vars(self), rules=Rules() if rules is None else kept)
        other.search()  # It refuses rules for a model that tags single tokens.
        return other

    def search(self, labels: str = TARGET, **options: Any) -> Search:
        """The steps after `guess` that give what `extract` would, with these of its `options`.

        Example:
            >>> guessed = tagger.guess([seqtag.Document("Ada left Oslo")])
            >>> [document] = tagger.search(types=["loc"]).finished(guessed)
            >>> [(entity.label, entity.text) for entity in document.entities]
            [('loc', 'Oslo')]
        """
        return Search.of(self.tag_set(labels), self.rules, **options)

    def tag(
        self, sentences: Iterable[Sentence | Tokens], *, labels: str = TARGET
    ) -> list[list[str]]:
        """One tag for each token. `labels="source"` uses the source's labels, if they are kept.

        Example:
            >>> tagger.tag([["Ada", "left", "Oslo"], ["Ada", "Lee", "sang"]])
            [['B-PER', 'O', 'B-LOC'], ['B-PER', 'I-PER', 'O']]
        """
        if self.rules:
            return tags_of(self.annotate(sentences, labels=labels))
        return [found.tags for _, found in self._stream(sentences, labels, False)]

    def annotate(
        self,
        sentences: Iterable[Sentence | Tokens],
        *,
        labels: str = TARGET,
        min_confidence: float = 0.0,
        types: Sequence[str] | None = None,
    ) -> Iterator[Sentence]:
        """Yields each sentence with its `tags` and `entities`, holding only a few at a time.

        An entity whose confidence is below `min_confidence` is left out, and its tags become O. So
        is one that is not of the `types`, which may be in any case, and come out as they are given.
        An entity's offsets point into the whole text that the sentences were cut from.

        Example:
            >>> [sentence] = tagger.annotate(seqtag.tokenise("Ada Lee left Oslo"))
            >>> [(e.label, e.text, e.start, e.end) for e in sentence.entities]
            [('PER', 'Ada Lee', 0, 7), ('LOC', 'Oslo', 13, 17)]
        """
        search = self.search(labels, types=types, min_confidence=min_confidence)
        yield from map(search.in_sentence, self._guessed(sentences, labels))

    def extract(
        self,
        texts: Iterable[str | Document],
        *,
        labels: str = TARGET,
        min_confidence: float = 0.0,
        types: Sequence[str] | None = None,
        language: Language = None,
        repeats: bool = True,
    ) -> Iterator[Document]:
        """Yields a `Document` with its entities for each text, holding only a few at a time.

        A `Document` keeps its id and its fields. A text with no id gets its number, from 1. The
        texts are split by the model's own rules, unless `language` is given. With `types`, only
        entities of those are found: the model's, its rules', or built-in ones such as "email".
        With `repeats`, a name that is sure once is found wherever it recurs in its text.

        Example:
            >>> [document] = tagger.extract(["Ada Lee sang\\nAda left Oslo"])
            >>> document.id, [(e.label, e.text, e.start, e.end) for e in document.entities]
            (1, [('PER', 'Ada Lee', 0, 7), ('PER', 'Ada', 13, 16), ('LOC', 'Oslo', 22, 26)])
        """
        asked: dict[str, Any] = dict(min_confidence=min_confidence, types=types, repeats=repeats)
        return self.predict(each_document(texts), labels=labels, language=language, **asked)

    def predict(
        self,
        documents: Iterable[Document],
        *,
        labels: str = TARGET,
        language: Language = None,
        **options: Any,
    ) -> Iterator[Document]:
        """`extract` with no checks and no numbering, for documents that a reader has just made.

        Example:
            >>> next(tagger.predict([seqtag.Document("Ada left")])).entities[0].text
            'Ada'
        """
        search = self.search(labels, **options)
        model = {"labels": labels, "language": language, "skip": not search.needs_model}
        return search.finished(self.guess(documents, **model))

    def redact(
        self,
        texts: Iterable[str | Document],
        *,
        style: str = "mask",
        types: Sequence[str] | None = None,
        keep_fields: Collection[str] = (),
        labels: str = TARGET,
        language: Language = None,
    ) -> Iterator[Document]:
        """Yields a copy of each text with masks in place of its entities. A person must check it.

        It also hides the words that the model is unsure of, every repeat of a hidden name, and the
        patterns that identify a person or an account. A copy's entities are its masks.

        Args:
            style: "mask" gives [PER], and "pseudonym" gives [PER 3], the same for the same name.
            keep_fields: The fields of a `Document` to redact and keep. Its id is always so.

        Example:
            >>> [copy] = tagger.redact(["Ada Lee left ada@example.org"], types=["PER"])
            >>> copy.text
            '[PER] left [email]'
        """
        search = self.search(labels, types=types)
        redaction = Redaction(search, style, keep_fields)
        options: dict[str, Any] = dict(
            labels=labels, language=language, skip=not search.needs_model
        )
        guess = functools.partial(self.guess, doubt=redaction.doubt, **options)
        return (copy for _, copy in redaction.copies(each_document(texts), guess))

    def guess(self, documents: Iterable[Document], **options: Any) -> Iterator[Document]:
        """What the model alone finds, before any rule. `options` are `tag_parcel`'s.

        With `doubt`, it also gives each run of other words that have at least that chance of being
        in an entity. Such a run has no confidence. It may be a chance with the types that count.

        Example:
            >>> [document] = tagger.guess([seqtag.Document("Ada left")], doubt=1e-9)
            >>> [(entity.text, entity.confidence is None) for entity in document.entities]
            [('Ada', False), ('left', True)]
        """
        tag = functools.partial(self.tag_parcel, **options)
        return route.predicted(documents, functools.partial(map, tag))

    def tag_parcel(
        self,
        parcel: route.Parcel,
        labels: str = TARGET,
        language: Language = None,
        doubt: float | Doubt | None = None,
        skip: bool = False,
    ) -> route.Tagged:
        """The part of `guess` that another process can do. To `skip` the model is only to split.

        Example:
            >>> [[sentence]] = tagger.tag_parcel([seqtag.Sentence(["Ada", "left"])])
            >>> sentence.tags
            ['B-PER', 'O']
        """
        doubt = Doubt(doubt) if isinstance(doubt, int | float) else doubt
        guess = functools.partial(self._guessed, labels=labels, doubt=doubt)
        annotate = route.untagged if skip else guess
        return route.tag(annotate, self.splitting.with_language(language or None), parcel)

    def tag_scores(
        self, sentences: Iterable[Sentence | Tokens], *, labels: str = TARGET
    ) -> Iterator[CRFScores]:
        """How likely each way of tagging each sentence is, as scores of the tags of `tag_set`.

        Suggestions, the audit and distillation learn from these what a tagger is unsure of.

        Example:
            >>> [scores] = tagger.tag_scores([["Ada", "left"]])
            >>> scores.emissions.shape, scores.transitions.shape
            ((2, 5), (1, 5, 5))
        """
        return self._tag_scores(map(as_sentence, each_sentence(sentences)), labels)

    def compare(self, gold: Iterable[Sentence | Document], **options: Any) -> list[Outcome]:
        """What is found in each gold sentence, beside what is there. `options` are `extract`'s.

        Example:
            >>> [outcome] = tagger.compare([seqtag.Document("Ada left", entities=[])])
            >>> outcome.wanted, list(outcome.found)
            ([], [Span(label='PER', start=0, end=1)])
        """
        documents = list(documents_of(outcomes.checked_gold(gold)))
        return outcomes.of_documents(documents, self.predict(documents, **options))[0]

    def evaluate(self, gold: Iterable[Sentence | Document], *, labels: str = TARGET) -> Scores:
        """Finds entities in labelled text as `extract` does, and scores them like `seqtag.score`.

        The scores also say how much of the text the tagger was `trained_on`, if that is known.

        Example:
            >>> gold = [seqtag.Sentence(["Ada", "left", "Oslo"], ["B-PER", "O", "B-PER"])]
            >>> tagger.evaluate(gold)["f1"]
            50.0
        """
        items = outcomes.checked_gold(gold)
        tokens = [item for item in items if isinstance(item, Sentence) and item.document is None]
        if len(tokens) < len(items) or self.rules or any(s.document_number for s in tokens):
            return self.scores_of(self.compare(items, labels=labels))
        # Training scores its dev set often, and lone sentences need no splitting or confidences.
        found = [
            Sentence(s.tokens, tags, entities=[s.entity(*span) for span in spans])
            for s, (tags, spans, _) in self._stream(tokens, labels, False)
        ]
        return self.scores_of(outcomes.of_sentences(tokens, found))

    def scores_of(self, compared: Sequence[Outcome]) -> Scores:
        """The scores of what `compare` gave.

        Example:
            >>> gold = [seqtag.Sentence(["Ada", "left", "Oslo"], ["B-PER", "O", "B-LOC"])]
            >>> tagger.scores_of(tagger.compare(gold))["trained_on"]
            {'sentences': 1, 'share': 100.0, 'score_of_the_rest': None}
        """
        scores = scores_of(compared, self.known_words)
        if self.trained_on is not None:
            new = self.trained_on.unseen(compared)
            seen = len(compared) - len(new)
            rest = scores_of(new) if seen else scores
            scores["trained_on"] = {
                "sentences": seen,
                "share": percent(seen, len(compared)),
                "score_of_the_rest": rest.get(main_metric(scores)) if new else None,
            }
        return scores

    def calibrate(self, gold: Iterable[Sentence | Document]) -> None:
        """Fits the confidences to labelled text. Sentences that it was trained on are left out.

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
        gold = outcomes.checked_gold(gold)
        if not schemes.are_span_tags(self.tag_sets[TARGET]):
            return
        alone, documents = self.with_rules(None), list(documents_of(gold))
        alone.calibrator = None
        [compared] = outcomes.of_documents(documents, alone.guess(documents))
        if not outcomes.have_spans(compared):
            raise UserError("This model finds spans, so it must be calibrated on tags of spans.")
        if not (new := (self.trained_on or TrainedOn()).unseen(compared)) and compared:
            raise UserError(
                "The model was trained on all of this text. Calibrate it on other text."
            )
        self.calibrator = Calibrator.fit(guesses_of(new))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a model folder that needs nothing else to tag.

        Example:
            >>> tagger.save("places")
            >>> ssd_tf.load("places").tag([["Ada", "left", "Oslo"]])
            [['B-PER', 'O', 'B-LOC']]
        """
        model_folder.write(folder, self.stored(), overwrite)

    def stored(self) -> Stored:
        """The model as data.

        Example:
            >>> tagger.stored().description["method"]
            'crf'
        """
        stored = self._contents()
        common = {
            "summary": self.summary,
            "splitting": self.splitting.to_json(),
            "calibration": self.calibrator and self.calibrator._asdict(),
        }
        files = {_GAZETTEER: self.gazetteer.to_bytes()} if self.gazetteer else {}
        files |= {_TRAINED_ON: self.trained_on.data} if self.trained_on else {}
        files |= self.rules.to_files()
        return Stored(stored.kind, stored.description | common, stored.files | files)

    @classmethod
    def from_stored(cls: type[_T], stored: Stored) -> _T:
        """The tagger that was saved as `stored`. Programs call `ssd_tf.load`, which calls this."""
        tagger = cls._from_contents(stored)
        tagger.summary = stored.description["summary"]
        tagger.splitting = Splitting.from_json(stored.description["splitting"])
        if line := stored.description["calibration"]:
            tagger.calibrator = Calibrator(**line)
        if _GAZETTEER in stored.files:
            tagger.gazetteer = Gazetteer.from_bytes(stored.files[_GAZETTEER])
        tagger.rules = Rules.from_files(stored.files)
        if _TRAINED_ON in stored.files:
            tagger.trained_on = TrainedOn(stored.files[_TRAINED_ON])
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

    def tag_set(self, labels: str = TARGET) -> list[str]:
        """The tags that it gives with these `labels`.

        Example:
            >>> tagger.tag_set()
            ['O', 'B-LOC', 'I-LOC', 'B-PER', 'I-PER']
        """
        if labels not in self.tag_sets:
            kept = " or ".join(self.tag_sets)
            raise UserError(f"This {self.method} model has no {labels} labels. Choose {kept}.")
        return self.tag_sets[labels]

    def _guessed(
        self, sentences: Iterable[Sentence | Tokens], labels: str, doubt: Doubt | None = None
    ) -> Iterator[Sentence]:
        curve = (labels == TARGET and self.calibrator) or float
        for sentence, (tags, spans, _) in self._stream(sentences, labels, True, doubt):
            found = [
                sentence.entity(*span, None if chance is None else curve(chance))
                for span, chance in spans.items()
            ]
            yield sentence.changed(tags=tags, entities=found, predicted=True)

    def _stream(
        self,
        sentences: Iterable[Sentence | Tokens],
        labels: str,
        sure: bool,
        doubt: Doubt | None = None,
    ) -> Iterator[tuple[Sentence, Found]]:
        """Each checked sentence with what is in it. A record's sentences are tagged one by one."""
        waiting: deque[Sentence] = deque()

        def each_part() -> Iterator[Sentence]:
            for sentence in map(as_sentence, each_sentence(sentences)):
                waiting.append(sentence)
                yield from parts(sentence)

        found = self._find(each_part(), labels, sure)
        if doubt:
            own = schemes.types(self.tag_set(labels))
            found = (_with_doubts(each, doubt, own) for each in found)
        for tags, spans, _ in found:
            sentence = waiting.popleft()
            for first in sentence.breaks:
                more = next(found)
                tags += more.tags
                spans |= {Span(x, first + a, first + b): p for (x, a, b), p in more.spans.items()}
            yield sentence, Found(tags, spans)


def _with_doubts(found: Found, doubt: Doubt, types: Sequence[str]) -> Found:
    if found.inside is None:
        return found
    spans = dict.fromkeys(doubt.spans(found.inside(), types, list(found.spans))) | found.spans
    ordered = sorted(spans, key=lambda span: (span.start, -span.end))
    return Found(schemes.tags_for(ordered, len(found.tags)), {x: spans[x] for x in ordered})
