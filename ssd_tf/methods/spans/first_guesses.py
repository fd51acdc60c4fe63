"""What training takes from the guesses that its starting model makes on the labelled sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence
from ssd_tf.inputs.candidates import Example
from ssd_tf.methods.spans.examples import labels_of
from ssd_tf.model.span_tagger import SpanTagger

_ENOUGH_MISTAKES, _LEAST_SHARE = 150, 0.15
_ON_PURPOSE = 2  # Entities of a type that were left unlabelled. One may be the model's mistake.


def rate_share(model: SpanTagger, examples: Sequence[Example]) -> float:
    """The share of their rate that layers and adapters get. It grows with what is left to learn.

    A few mistakes are mostly the accidents of a sample, and fitting them loses what was primed.
    """
    mistakes = sum(len({*each.spans} ^ {*found}) for each, found in _guessed(model, examples))
    return min(max(mistakes / _ENOUGH_MISTAKES, _LEAST_SHARE), 1.0)


def with_known_types(model: SpanTagger, examples: Sequence[Example]) -> list[Example]:
    """The examples, with the model's own answers for the types that they do not label."""
    labelled = labels_of(examples)
    return [
        each._replace(
            spans=[*each.spans, *(x for x in free if x.label not in labelled)],
            gaps=[gap for gap in each.gaps if gap.label is None or gap.label in labelled],
        )
        for each, free in _unlabelled(model, examples)
    ]


def absent_by_chance(model: SpanTagger, examples: Sequence[Example], types: Set[str]) -> set[str]:
    """Those of `types` that the text seems not to have, unlike one that was left unlabelled."""
    counts = Counter(span.label for _, free in _unlabelled(model, examples) for span in free)
    return {label for label in types if counts[label] < _ON_PURPOSE}


def _guessed(
    model: SpanTagger, examples: Sequence[Example]
) -> Iterator[tuple[Example, list[Span]]]:
    tagged = model.annotate(Sentence(list(each.tokens)) for each in examples)
    for each, sentence in zip(examples, tagged, strict=True):
        yield each, [entity.token_span for entity in sentence.entities or ()]


def _unlabelled(
    model: SpanTagger, examples: Sequence[Example]
) -> Iterator[tuple[Example, list[Span]]]:
    """The guesses that touch no labelled span."""
    for each, found in _guessed(model, examples):
        yield each, [x for x in found if all(x.end <= a or b <= x.start for _, a, b in each.spans)]
