"""What a system got wrong, sorted into kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqtag.evaluation.scores import Tags, is_span_task
from seqtag.system.errors import error_at
from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Corpus, Sentence, tags_of

KINDS = {
    "type": "Right span, wrong type",
    "boundary": "Right type, wrong boundary",
    "both": "Wrong boundary and type",
    "missed": "Missed",
    "spurious": "Spurious",
    "tag": "Wrong tag",
}


class Pair(NamedTuple):
    """A gold span and the predicted one that answers it, in the sentence numbered `sentence`.

    `kind` is one of `KINDS`, or "correct". In a token-level task each token is a span.
    """

    kind: str
    sentence: int
    gold: Span | None
    predicted: Span | None


def pair_up(gold: Sequence[Sentence], predicted: Tags) -> list[Pair]:
    """Every gold and predicted span, each in exactly one pair."""
    truth = tags_of(gold)
    match = _spans if is_span_task(truth) else _tokens
    pairs = enumerate(zip(truth, predicted, strict=True))
    return [pair for number, (wanted, found) in pairs for pair in match(number, wanted, found)]


def count_kinds(pairs: Sequence[Pair]) -> dict[str, int]:
    """How many mistakes there are of each kind that occurs."""
    counts = Counter(pair.kind for pair in pairs)
    return {kind: counts[kind] for kind in KINDS if counts[kind]}


def _tokens(number: int, gold: Sequence[str], predicted: Sequence[str]) -> Iterator[Pair]:
    for i, (a, b) in enumerate(zip(gold, predicted, strict=True)):
        yield Pair("correct" if a == b else "tag", number, Span(a, i, i + 1), Span(b, i, i + 1))


def _spans(number: int, gold: Sequence[str], predicted: Sequence[str]) -> Iterator[Pair]:
    spans = schemes.spans(predicted)
    at = {i: span for span in spans for i in range(span.start, span.end)}
    taken: set[Span] = set()
    for wanted in schemes.spans(gold):
        overlaps = Counter(at[i] for i in range(wanted.start, wanted.end) if i in at)
        ranked = [(s.label == wanted.label, n, s) for s, n in overlaps.items() if s not in taken]
        if not ranked:
            yield Pair("missed", number, wanted, None)
            continue
        same_type, _, found = max(ranked)
        taken.add(found)
        kinds = ("type", "correct") if found[1:] == wanted[1:] else ("both", "boundary")
        yield Pair(kinds[same_type], number, wanted, found)
    yield from (Pair("spurious", number, None, span) for span in spans if span not in taken)


def check_aligned(gold: Corpus, predicted: Corpus) -> None:
    """Raises at the first place where the two files' tokens differ."""

    def stream(corpus: Corpus) -> Iterator[tuple[str, int]]:
        line = 1
        for sentence in filter(len, corpus):
            for i, token in enumerate(sentence.tokens):
                line = sentence.line + (i if corpus.format in ("conll", "csv") else 0)
                yield repr(token), line
            yield "the end of the sentence", line
        yield "the end of the file", line

    for (wanted, gold_line), (found, line) in zip(stream(gold), stream(predicted), strict=False):
        if wanted != found:
            raise error_at(
                predicted.name,
                line,
                f"found {found[:60]} where {gold.name}, line {gold_line}, has {wanted[:60]}. "
                "Both files must hold the same sentences and tokens.",
            )
