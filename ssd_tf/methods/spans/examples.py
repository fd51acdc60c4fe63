"""Labelled sentences as a span model learns from them."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from seqtag.tagging.tagger import WINDOW
from seqtag.tagging.windows import window_starts
from seqtag.text.document import Gap
from seqtag.text.gaps import token_gaps
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, entities_of
from ssd_tf.inputs.candidates import Example, plain
from ssd_tf.model.span_tagger import WIDEST

logger = logging.getLogger(__name__)

_NARROWEST, _ROOM = 12, 1.25  # New text has longer entities than a small sample.
_NESTED_SHARE = 0.02  # Fewer inner entities than this are slips.
_LOWER_SHARE = 0.8


def examples_of(sentences: Iterable[Sentence]) -> list[Example]:
    """The windows that a tagger would read, with the spans that lie whole in each."""
    return [example for sentence in sentences for example in _windows(sentence)]


def labels_of(examples: Iterable[Example]) -> set[str]:
    """The types that they have."""
    return {span.label for example in examples for span in example.spans}


def widest(examples: Iterable[Example]) -> int:
    """How many words a model of them should allow an entity."""
    widths = [span.end - span.start for example in examples for span in example.spans]
    if too_long := sum(width > WIDEST for width in widths):
        logger.warning("%d entities have over %d words, and cannot be learnt.", too_long, WIDEST)
    longest = max((width for width in widths if width <= WIDEST), default=0)
    return min(max(math.ceil(_ROOM * longest), _NARROWEST), WIDEST)


def are_nested(examples: Sequence[Example]) -> bool:
    """Whether their entities are meant to lie inside others."""
    inner = [
        any(x.start <= start and end <= x.end and x[1:] != (start, end) for x in example.spans)
        for example in examples
        for _, start, end in example.spans
    ]
    return sum(inner) > _NESTED_SHARE * len(inner)


def have_capitals(examples: Sequence[Example]) -> bool:
    """Whether enough of them have. A model of text in lower case learns to do without."""
    lower = sum("".join(example.tokens).islower() for example in examples)
    return lower < _LOWER_SHARE * len(examples)


def _windows(sentence: Sentence) -> Iterator[Example]:
    spans = sorted({entity.token_span for entity in entities_of(sentence)})
    gaps = token_gaps(sentence)
    for begin, stop in pairwise([0, *sentence.breaks, len(sentence)]):
        for first in (begin + start for start in window_starts(stop - begin)):
            end = min(first + WINDOW, stop)
            near = [span for span in spans if span.start < end and first < span.end]
            whole = [span for span in near if first <= span.start and span.end <= end]
            cut = [Gap(span.start, span.end) for span in near if span not in whole]
            yield Example(
                plain(sentence.tokens[first:end]),
                [Span(label, a - first, b - first) for label, a, b in whole],
                [Gap(a - first, b - first, label) for a, b, label in (*gaps, *cut)],
            )
