"""The words that a model leaves out of its entities, but is not sure of."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from seqtag.text.schemes import Span

if TYPE_CHECKING:
    import numpy as np


class Doubt(NamedTuple):
    """Asks for the words with this `chance` of being in an entity of the `types`, or of any."""

    chance: float
    types: Sequence[str] | None = None

    def spans(self, inside: np.ndarray, own: Sequence[str], found: Sequence[Span]) -> list[Span]:
        """Each run of such words outside what was `found` of those types, with its likeliest.

        Args:
            inside: The chance that each word is in an entity of each of the model's `own` types.
        """
        wanted = [name for name in own if self.types is None or name in self.types]
        chances = inside[:, [own.index(name) for name in wanted]]
        is_doubtful = chances.sum(axis=1) >= self.chance
        for label, start, end in found:
            is_doubtful[start:end] &= label not in wanted
        spans, start = [], 0
        for counts, run in groupby(is_doubtful.tolist()):
            end = start + len(list(run))
            if counts and wanted:
                spans.append(Span(wanted[chances[start:end].sum(axis=0).argmax()], start, end))
            start = end
        return spans
