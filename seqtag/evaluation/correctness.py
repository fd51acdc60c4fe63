"""What a system got right, without the text: enough for paired tests between result files."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.outcomes import Outcome, have_spans
from seqtag.evaluation.scores import Counts, right_tags


class Correctness(NamedTuple):
    """Which of a system's answers on a test set are right.

    Attributes:
        sentences: Each one's share of the numerator and denominator of F1 or accuracy. [N, 2]
        tokens: Whether each token's tag is right.
    """

    sentences: np.ndarray
    tokens: np.ndarray

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Correctness:
        """What a system has right of the gold."""
        each = [Counts.of(outcome.wanted, outcome.found).fraction for outcome in outcomes]
        shares = np.array(each, int).reshape(-1, 2) // (1 if have_spans(outcomes) else 2)
        return cls(shares, np.array(right_tags(outcomes), bool))

    def to_json(self) -> dict[str, str]:
        """Each array as base64 of zlib of its bytes."""
        arrays = {"sentences": self.sentences.astype("<i4"), "tokens": self.tokens}
        return {
            name: base64.b64encode(zlib.compress(array.tobytes(), 9)).decode()
            for name, array in arrays.items()
        }

    @classmethod
    def from_json(cls, data: Mapping[str, str]) -> Correctness:
        """The reverse of `to_json`."""
        sentences, tokens = (zlib.decompress(base64.b64decode(data[name])) for name in cls._fields)
        return cls(np.frombuffer(sentences, "<i4").reshape(-1, 2), np.frombuffer(tokens, bool))
