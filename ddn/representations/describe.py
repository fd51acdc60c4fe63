"""What each hidden state has come to stand for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqtag.evaluation.scores import percent
from seqtag.text.sentence import Sentence, tags_of

if TYPE_CHECKING:
    from ddn.em.states import States

_MOST_SENTENCES = 20_000  # An evenly spaced sample of these gives shares to well under 0.1%.


class StateSummary(NamedTuple):
    """One state. Shares are percentages.

    Attributes:
        words: Those that it emits most.
        tags: The commonest tags of the labelled tokens in it, with their shares.
        source_share, target_share: How much of each domain's text is in it.
    """

    state: int
    words: list[str]
    tags: list[tuple[str, float]]
    source_share: float
    target_share: float


def describe_states(
    model: States, source: Sequence[Sentence], target: Sequence[Sentence]
) -> list[StateSummary]:
    """Summarises the Viterbi states of labelled `source` sentences and of `target` text."""
    source, target = (text[:: 1 + len(text) // _MOST_SENTENCES] for text in (source, target))
    tags: list[Counter[str]] = [Counter() for _ in range(model.n_states)]
    for path, gold in zip(model.transform(source), tags_of(source), strict=True):
        for state, tag in zip(path, gold, strict=True):
            tags[state][tag] += 1
    in_source = sum(counter.total() for counter in tags)
    in_target = Counter(state for path in model.transform(target) for state in path)
    return [
        StateSummary(
            state,
            [model.words_[i] for i in np.argsort(-model.emissions_[state])[:8]],
            [(tag, percent(n, counter.total())) for tag, n in counter.most_common(3)],
            percent(counter.total(), in_source),
            percent(in_target[state], in_target.total()),
        )
        for state, counter in enumerate(tags)
    ]
