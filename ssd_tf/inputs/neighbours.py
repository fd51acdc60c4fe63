"""Reading a short sentence, such as a heading or a row of a table, with those that follow it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, chain

import numpy as np

from seqtag.text.sentence import Tokens

_ENOUGH, _LONG = 16, 48  # Words: a run takes no more sentences, and a sentence joins no run.


def encoded(
    sentences: Sequence[Tokens],
    follows: Sequence[bool],
    encode: Callable[[list[Tokens]], list[np.ndarray]],
) -> list[np.ndarray]:
    """Each sentence's vectors. One that `follows` another in its document may be read with it.

    Each word is still encoded once.
    """
    runs: list[list[Tokens]] = []
    for sentence, may_join in zip(sentences, follows, strict=True):
        if not (runs and may_join and sum(map(len, runs[-1])) < _ENOUGH and len(sentence) < _LONG):
            runs.append([])
        runs[-1].append(sentence)
    vectors = encode([tuple(chain(*run)) for run in runs])
    cuts = (list(accumulate(map(len, run[:-1]))) for run in runs)
    return list(chain.from_iterable(map(np.split, vectors, cuts)))
