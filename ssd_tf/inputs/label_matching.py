"""Which of the source's types each of the target's types corresponds to.

A type is an entity's label, such as PER. In a task that tags single tokens, each tag is a type.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqtag.evaluation.outcomes import Tags
from seqtag.evaluation.scores import Counts, count
from seqtag.text import schemes
from seqtag.text.schemes import Span

logger = logging.getLogger(__name__)

_NONE = ""  # The type of the tokens outside every entity.
_LEAK = 0.002  # The share that any source type gives to any target type, so that none is ruled out.
_NEARLY = 0.8  # A one-to-one matching is preferred if it explains this share of what the best does.
_FAR_BETTER = 0.15  # The gain in F1 at which the evidence overrules names and a map.


class Matching(NamedTuple):
    """How the source's scores become the target's.

    Attributes:
        pairs: For each target type, its "source" type (or None), and what it was matched "by".
        matrix: The probability of each target tag given each source tag. [source tags, target tags]
        agreement: The F1, from 0 to 1, that the source's model has on the target through `matrix`.
    """

    source_tags: list[str]
    target_tags: list[str]
    pairs: dict[str, dict[str, str | None]]
    matrix: np.ndarray
    agreement: float

    @property
    def novelty(self) -> float:
        """How much the target must learn for itself, from 0.05 to 1.

        Where the source's model is nearly right already, weights of the target's own would only
        fit the accidents of a small sample. Where it is not, as after a wrong match, they lead.
        """
        return float(np.clip((0.7 - self.agreement) / 0.3, 0.05, 1))

    def to_json(self) -> dict[str, Any]:
        """What a tagger's summary says of it."""
        return {"types": self.pairs, "source_f1": 100 * self.agreement, "novelty": self.novelty}


def match(
    source_tags: Sequence[str],
    target_tags: Sequence[str],
    predicted: Tags,
    gold: Tags,
    label_map: Mapping[str, str],
) -> Matching:
    """Matches types by `label_map`, then by name, then by what the source's model `predicted`.

    Names and a map give way if the predictions match far better, so that a mistake costs little.
    `predicted` and `gold` are the source's and the target's tags for the same sentences.

    Example:
        >>> source, target = ["O", "B-PER", "I-PER"], ["O", "B-singer", "I-singer"]
        >>> match(source, target, [["B-PER", "O"]], [["B-singer", "O"]], {}).pairs
        {'singer': {'source': 'PER', 'by': 'predictions'}}
    """
    types = sources, targets = (
        [_NONE, *schemes.types(source_tags)],
        [_NONE, *schemes.types(target_tags)],
    )
    spans = schemes.are_span_tags(target_tags)
    counts = _confusions(sources, targets, predicted, gold, spans)
    by_name = {name.casefold(): name for name in sources[1:]}
    named = {}
    for t, name in enumerate(targets[1:], 1):
        same = name if name in sources else by_name.get(name.casefold())
        if known := label_map.get(name, same):
            named[t] = sources.index(known)

    def completed(settled: dict[int, int]) -> Matching:
        chosen = settled | _by_predictions(counts, settled)
        pairs: dict[str, dict[str, str | None]] = {}
        for t, name in enumerate(targets[1:], 1):
            how = "map" if name in label_map else "name"
            how = how if chosen.get(t) == named.get(t) else "predictions"
            found = t in chosen
            pairs[name] = {
                "source": sources[chosen[t]] if found else None,
                "by": how if found else None,
            }
        shares = _shares(counts, chosen, spans)
        likeliest = dict(zip(sources, (targets[t] for t in shares.argmax(axis=1)), strict=True))
        matrix = _by_tag(shares, types, (source_tags, target_tags), spans)
        agreement = _agreement(predicted, gold, likeliest, spans)
        return Matching(list(source_tags), list(target_tags), pairs, matrix, agreement)

    given = completed(named)
    observed = completed({t: s for t, s in named.items() if not counts[1:, t].any()})
    if observed.agreement < given.agreement + _FAR_BETTER:
        return given
    logger.warning(
        "The types are matched by the source model's predictions, with which it scores %.0f F1 on "
        "the target. By their names and any map, it would score %.0f",
        *(100 * each.agreement for each in (observed, given)),
    )
    return observed


def _shares(counts: np.ndarray, chosen: Mapping[int, int], spans: bool) -> np.ndarray:
    """The probability of each target type given each source type."""
    shares = np.zeros_like(counts)
    shares[0, 0] = 1
    for t, s in chosen.items():
        shares[s, t] = counts[s, t] + 0.5
    for s in np.flatnonzero(~shares.any(axis=1)):  # A type that the target lacks is mostly O there.
        shares[s] = counts[s] + 1e-6
        shares[s, 0] += 0.5 if spans else 0
    shares /= shares.sum(axis=1, keepdims=True)
    shares[1:, 1:] += _LEAK
    return shares


def _confusions(
    sources: Sequence[str], targets: Sequence[str], predicted: Tags, gold: Tags, spans: bool
) -> np.ndarray:
    """How often each source type is predicted over each target type. An entity counts once."""
    counts = np.zeros((len(sources), len(targets)))
    for guesses, truths in zip(predicted, gold, strict=True):
        columns = np.zeros(len(truths), int)
        for label, start, end in schemes.units(truths, spans):
            columns[start:end] = targets.index(label)
        for label, start, end in schemes.units(guesses, spans):
            np.add.at(counts[sources.index(label)], columns[start:end], 1 / (end - start))
    return counts


def _by_predictions(counts: np.ndarray, settled: Mapping[int, int]) -> dict[int, int]:
    """For each target type that is not `settled`, the source type most predicted over it.

    A rare type's few examples can mislead. So if the types could be the source's under other
    names, one for one, and the counts nearly agree, that matching is taken.
    """
    from scipy.optimize import linear_sum_assignment

    left = [t for t in range(1, counts.shape[1]) if t not in settled]
    free = [s for s in range(1, counts.shape[0]) if s not in settled.values()]
    best = {t: 1 + int(counts[1:, t].argmax()) for t in left if counts[1:, t].any()}
    if best and len(left) == len(free):
        rows, columns = linear_sum_assignment(counts[np.ix_(free, left)], maximize=True)
        paired = {left[j]: free[i] for i, j in zip(rows, columns, strict=True)}
        paired_total, best_total = (sum(counts[s, t] for t, s in m.items()) for m in (paired, best))
        if paired_total >= _NEARLY * best_total:
            return paired
    return best


def _by_tag(
    shares: np.ndarray,
    types: tuple[Sequence[str], Sequence[str]],
    tags: tuple[Sequence[str], Sequence[str]],
    spans: bool,
) -> np.ndarray:
    """The types' `shares` for their tags: B goes to B or O, and I to I or O."""
    rows, columns = (
        [names.index(tag[2:] if spans else tag) for tag in each]
        for names, each in zip(types, tags, strict=True)
    )
    fits = [[not spans or b == "O" or a[0] == b[0] for b in tags[1]] for a in tags[0]]
    matrix = shares[np.ix_(rows, columns)] * fits + 1e-8
    return (matrix / matrix.sum(axis=1, keepdims=True)).astype(np.float32)


def _agreement(predicted: Tags, gold: Tags, renamed: Mapping[str, str], spans: bool) -> float:
    def found(tags: Sequence[str]) -> list[Span]:
        return [Span(renamed[x], i, j) for x, i, j in schemes.units(tags, spans) if renamed[x]]

    pairs = zip((schemes.units(tags, spans) for tags in gold), map(found, predicted), strict=True)
    right, total = Counts.total(count(pairs).values()).fraction
    return right / max(total, 1)
