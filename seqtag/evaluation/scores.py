"""Scores, in percent: precision, recall and F1 of spans, and the accuracy of tags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from typing import Any, NamedTuple

from seqtag.evaluation import outcomes
from seqtag.evaluation.outcomes import Outcome
from seqtag.system.errors import UserError
from seqtag.text.arguments import as_document, each_sentence
from seqtag.text.document import Document
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence

Scores = dict[str, Any]

_KNOWN_FROM = 3  # The DDN paper's Section 5.3: a word seen fewer times is out of vocabulary.


class Counts(NamedTuple):
    """How many spans are `right`, of those that were `found` and those that are `wanted`."""

    right: int = 0
    found: int = 0
    wanted: int = 0

    @classmethod
    def of(cls, wanted: Collection[Span], found: Collection[Span]) -> Counts:
        """Those of one sentence."""
        return cls(len(set(wanted).intersection(found)), len(found), len(wanted))

    @classmethod
    def total(cls, counts: Iterable[Counts]) -> Counts:
        """The sum of several."""
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def fraction(self) -> tuple[int, int]:
        """F1's numerator and denominator. If each token is a span, F1 is accuracy."""
        return 2 * self.right, self.found + self.wanted

    def rates(self) -> Scores:
        """Precision, recall and F1."""
        return {
            "precision": percent(self.right, self.found),
            "recall": percent(self.right, self.wanted),
            "f1": percent(*self.fraction),
            "support": self.wanted,
        }


def count(pairs: Iterable[tuple[Collection[Span], Collection[Span]]]) -> dict[str, Counts]:
    """The counts of each type, from each sentence's wanted and found spans."""
    labels: tuple[list[str], ...] = [], [], []
    for wanted, found in pairs:
        for own, spans in zip(
            labels, (set(wanted).intersection(found), found, wanted), strict=True
        ):
            own += [span.label for span in spans]
    counters = list(map(Counter, labels))
    types = sorted(counters[1] | counters[2])
    return {label: Counts(*(counter[label] for counter in counters)) for label in types}


def known_words(labelled: Iterable[Sentence]) -> frozenset[str]:
    """The words that count as in vocabulary for a model trained on `labelled`."""
    counts = Counter(token for sentence in labelled for token in sentence.tokens)
    return frozenset(word for word, n in counts.items() if n >= _KNOWN_FROM)


def score(
    gold: Iterable[Sentence | Document],
    predicted: Iterable[Iterable[str]] | Iterable[Document],
    known: Container[str] | None = None,
) -> Scores:
    """Scores `predicted` tags, or documents, against labelled sentences or documents.

    Every task gets `accuracy`, and `oov_accuracy` if the `known` words are given. Span tasks also
    get `precision`, `recall` and `f1`. A span is right if its label and both its edges are, and
    every gold span counts, nested or not. On tags these are seqeval's and conlleval's scores.
    `by_type` holds the last three and `support` for each span type, or for each tag of a
    token-level task. Spans in BIOES or BILOU, on either side, are scored as the same in IOB2.

    Example:
        >>> gold = [seqtag.Sentence("Ada Lee left Oslo".split(), "B-PER I-PER O B-LOC".split())]
        >>> scores = seqtag.score(gold, [["B-PER", "E-PER", "O", "O"]])
        >>> scores["precision"], scores["recall"], scores["accuracy"]
        (100.0, 50.0, 75.0)
        >>> gold = [seqtag.Document("Oslo Bank", entities=[(0, 9, "ORG"), (0, 4, "LOC")])]
        >>> seqtag.score(gold, [seqtag.Document("Oslo Bank", entities=[(0, 9, "ORG")])])["recall"]
        50.0
    """
    answers: list[Any] = list(each_sentence(predicted))
    kinds = {isinstance(each, Document) for each in answers}
    if len(kinds) > 1:
        raise UserError("The predictions must be all lists of tags, or all Documents.")
    if True not in kinds:
        return scores_of(outcomes.of_tags(gold, answers), known)
    documents = (as_document(each, number) for number, each in enumerate(answers, 1))
    return scores_of(outcomes.of_documents(outcomes.checked_gold(gold), documents)[0], known)


def scores_of(compared: Sequence[Outcome], known: Container[str] | None = None) -> Scores:
    """`score`, of what has been compared already."""
    by_type = count((each.wanted, each.found) for each in compared)
    scores = Counts.total(by_type.values()).rates() if outcomes.have_spans(compared) else {}
    right = right_tags(compared)
    scores |= {"accuracy": percent(sum(right), len(right)), "tokens": len(right)}
    if known is not None:
        tokens = (token for each in compared for token in each.sentence.tokens)
        unseen = [own for token, own in zip(tokens, right, strict=True) if token not in known]
        scores |= {"oov_accuracy": percent(sum(unseen), len(unseen)), "oov_tokens": len(unseen)}
    return scores | {"by_type": {label: counts.rates() for label, counts in by_type.items()}}


def right_tags(compared: Iterable[Outcome]) -> list[bool]:
    """Whether each token's tag is right."""
    pairs = (zip(each.sentence.tags or (), each.tags, strict=True) for each in compared)
    return [wanted == found for own in pairs for wanted, found in own]


def main_metric(scores: Scores) -> str:
    """The key that models are compared on."""
    return "f1" if "f1" in scores else "accuracy"


def trained_on_note(scores: Scores) -> str:
    """How much of the scored text the model was trained on, in a sentence; nothing if none."""
    seen = scores.get("trained_on")
    if not (seen and seen["sentences"]):
        return ""
    if (rest := seen["score_of_the_rest"]) is None:
        return "The model was trained on 100% of these sentences, so this is no score on new text."
    return (
        f"The model was trained on {seen['sentences']:,} of these sentences "
        f"({seen['share']:.1f}%). On the others it scores {rest:.2f}."
    )


def percent(part: float, whole: float) -> float:
    """`part` of `whole`; 0 of nothing."""
    return 100 * part / whole if whole else 0.0
