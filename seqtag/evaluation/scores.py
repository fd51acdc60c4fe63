"""Scores, in percent: span precision, recall and F1 from seqeval, and token accuracy."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import Any

from seqtag.system.errors import UserError
from seqtag.text import schemes
from seqtag.text.arguments import as_strings, as_tokens, each_sentence
from seqtag.text.sentence import Sentence

Tags = Sequence[Sequence[str]]
Scores = dict[str, Any]

_PREFIXED = re.compile(r"O|[BIESLU]-.+")
_KNOWN_FROM = 3  # The DDN paper's Section 5.3: a word seen fewer times is out of vocabulary.


def known_words(labelled: Iterable[Sentence]) -> frozenset[str]:
    """The words that count as in vocabulary for a model trained on `labelled`."""
    counts = Counter(token for sentence in labelled for token in sentence.tokens)
    return frozenset(word for word, n in counts.items() if n >= _KNOWN_FROM)


def score(
    gold: Iterable[Sentence],
    predicted: Iterable[Iterable[str]],
    known: Container[str] | None = None,
) -> Scores:
    """Scores `predicted` tags against labelled sentences.

    Every task gets `accuracy`, and `oov_accuracy` if the `known` words are given. Span tasks also
    get `precision`, `recall` and `f1`, as conlleval counts them. `by_type` holds the last three and
    `support` for each span type, or for each tag of a token-level task. Spans in BIOES or BILOU, on
    either side, are scored as the same spans in IOB2.

    Example:
        >>> gold = [seqtag.Sentence("Ada Lee left Oslo".split(), "B-PER I-PER O B-LOC".split())]
        >>> scores = seqtag.score(gold, [["B-PER", "E-PER", "O", "O"]])
        >>> scores["precision"], scores["recall"], scores["accuracy"]
        (100.0, 50.0, 75.0)
    """
    gold = list(each_sentence(gold))
    truth = gold_tags(gold)
    rule = "A sentence's prediction must be a list of tags"
    predicted = [as_strings(tags, rule) for tags in each_sentence(predicted)]
    predicted = _in_iob2(predicted) if is_span_task(truth) else predicted
    if [len(tags) for tags in truth] != [len(tags) for tags in predicted]:
        raise UserError("Scoring needs one gold and one predicted tag for each token.")
    pairs = list(zip(chain(*truth), chain(*predicted), strict=True))
    scores: Scores = {}
    if is_span_task(truth):
        if not is_span_task(predicted):
            raise UserError(
                "The gold tags are spans, but the predicted ones are not. "
                "Give them in IOB2, such as O, B-PER and I-PER."
            )
        counts = _span_counts(truth, predicted)
        scores |= rates(*(counter.total() for counter in counts))
    else:
        right = Counter(a for a, b in pairs if a == b)
        counts = right, Counter(b for _, b in pairs), Counter(a for a, _ in pairs)
    scores["accuracy"] = percent(sum(a == b for a, b in pairs), len(pairs))
    scores["tokens"] = len(pairs)
    if known is not None:
        tokens = chain.from_iterable(sentence.tokens for sentence in gold)
        unseen = [a == b for token, (a, b) in zip(tokens, pairs, strict=True) if token not in known]
        scores |= {"oov_accuracy": percent(sum(unseen), len(unseen)), "oov_tokens": len(unseen)}
    scores["by_type"] = {
        label: rates(*(counter[label] for counter in counts))
        for label in sorted(counts[1] | counts[2])
    }
    return scores


def gold_tags(gold: Iterable[Sentence]) -> list[list[str]]:
    """The checked tags of labelled sentences, with spans in IOB2."""
    return _in_iob2(list(map(_checked_tags, gold)))


def is_span_task(tags: Tags) -> bool:
    """Whether these sentences' tags are IOB2."""
    return schemes.are_span_tags(set(chain.from_iterable(tags)))


def main_metric(scores: Scores) -> str:
    """The key that models are compared on."""
    return "f1" if "f1" in scores else "accuracy"


def percent(part: float, whole: float) -> float:
    """`part` of `whole`; 0 of nothing."""
    return 100 * part / whole if whole else 0.0


def _checked_tags(sentence: Sentence) -> list[str]:
    if not isinstance(sentence, Sentence) or len(sentence.tags or ()) != len(as_tokens(sentence)):
        raise UserError(
            "Scoring needs one gold and one predicted tag for each token. "
            "Each gold sentence must be a Sentence with its tags."
        )
    return as_strings(sentence.tags or [], "A Sentence must hold a list of tags")


def _in_iob2(tags: list[list[str]]) -> list[list[str]]:
    """BIOES and BILOU as IOB2. Other tags stay as they are."""
    seen = set(chain.from_iterable(tags))
    if schemes.are_span_tags(seen) or not all(map(_PREFIXED.fullmatch, seen)):
        return tags
    return list(map(schemes.convert, tags))


def _span_counts(gold: Tags, predicted: Tags) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """Correct, predicted and gold spans by type."""
    wanted, found = _entities(gold), _entities(predicted)

    def by_type(entities: set[tuple[str, int, int]]) -> Counter[str]:
        return Counter(label for label, _, _ in entities)

    return by_type(wanted & found), by_type(found), by_type(wanted)


def _entities(sentences: Tags) -> set[tuple[str, int, int]]:
    """Each span's type, and two numbers that tell its place from any other."""
    try:
        from seqeval.metrics.sequence_labeling import get_entities  # Slow to import.
    except ModuleNotFoundError:  # It needs SciPy, which the small installation has no room for.
        return set(schemes.spans([tag for tags in sentences for tag in (*tags, "O")]))
    return set(get_entities([list(tags) for tags in sentences]))


def rates(correct: int, predicted: int, gold: int) -> Scores:
    """Precision, recall and F1, from counts of spans or tokens."""
    return {
        "precision": percent(correct, predicted),
        "recall": percent(correct, gold),
        "f1": percent(2 * correct, predicted + gold),
        "support": gold,
    }
