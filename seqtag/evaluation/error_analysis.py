"""What a system got wrong, sorted into kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqtag.evaluation.outcomes import Outcome, have_spans
from seqtag.text.schemes import Span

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


def pair_up(outcomes: Sequence[Outcome]) -> list[Pair]:
    """Every gold and predicted span, each in exactly one pair."""
    match = _spans if have_spans(outcomes) else _tokens
    return [pair for number, outcome in enumerate(outcomes) for pair in match(number, outcome)]


def count_kinds(pairs: Sequence[Pair]) -> dict[str, int]:
    """How many mistakes there are of each kind that occurs."""
    counts = Counter(pair.kind for pair in pairs)
    return {kind: counts[kind] for kind in KINDS if counts[kind]}


def _tokens(number: int, outcome: Outcome) -> Iterator[Pair]:
    for wanted, found in zip(outcome.wanted, outcome.found, strict=False):
        yield Pair("correct" if wanted == found else "tag", number, wanted, found)


def _spans(number: int, outcome: Outcome) -> Iterator[Pair]:
    taken = set(outcome.wanted).intersection(outcome.found)
    at: dict[int, list[Span]] = {}
    for span in outcome.found:
        for i in range(span.start, span.end):
            at.setdefault(i, []).append(span)
    for wanted in outcome.wanted:
        overlaps = Counter(span for i in range(*wanted[1:]) for span in at.get(i, ()))
        ranked = [(s.label == wanted.label, n, s) for s, n in overlaps.items() if s not in taken]
        if wanted in outcome.found:
            yield Pair("correct", number, wanted, wanted)
        elif ranked:
            same_type, _, found = max(ranked)
            taken.add(found)
            kind = "boundary" if same_type else "type" if found[1:] == wanted[1:] else "both"
            yield Pair(kind, number, wanted, found)
        else:
            yield Pair("missed", number, wanted, None)
    yield from (Pair("spurious", number, None, span) for span in outcome.found if span not in taken)
