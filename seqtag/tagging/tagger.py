"""What every tagger offers, whichever family trained it: entities as asked for, and scores."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from seqtag.evaluation import outcomes
from seqtag.evaluation.calibration import guesses_of
from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import Scores, main_metric, percent, scores_of
from seqtag.rules.rule_set import GivenRules, Rules
from seqtag.system.errors import UserError
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.guessing import SOURCE, TARGET, WINDOW, Found, Guesser
from seqtag.tagging.redaction import Redaction
from seqtag.tagging.search import Search
from seqtag.tagging.trained_on import TrainedOn
from seqtag.text import schemes
from seqtag.text.arguments import each_document
from seqtag.text.corpus import documents_of
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, Tokens, tags_of
from seqtag.text.splitting import Language

__all__ = ["SOURCE", "TARGET", "WINDOW", "Found", "Tagger"]

_T = TypeVar("_T", bound="Tagger")


class Tagger(Guesser):
    """A trained tagger. Get one from `ssd_tf.train` or `ssd_tf.load`.

    It can be pickled, and so sent to other processes. A new kind of tagger implements `_find`,
    `_tag_scores`, `_contents` and `_from_contents`. Its bases split and save. This class applies
    the rules, scores and calibrates.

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
