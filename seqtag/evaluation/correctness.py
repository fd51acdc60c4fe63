"""What a system got right, without the text: enough for paired tests between result files."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.scores import Tags, is_span_task
from seqtag.text import schemes


class Correctness(NamedTuple):
    """Which of a system's answers on a test set are right.

    Attributes:
        sentences: Each one's share of the numerator and denominator of F1 or accuracy. [N, 2]
        tokens: Whether each token's tag is right.
    """

    sentences: np.ndarray
    tokens: np.ndarray

    @classmethod
    def of(cls, gold: Tags, predicted: Tags) -> Correctness:
        """What `predicted` has right of `gold`."""

        def of_spans(truth: Sequence[str], tags: Sequence[str]) -> tuple[int, int]:
            wanted, found = set(schemes.spans(truth)), set(schemes.spans(tags))
            return 2 * len(wanted & found), len(wanted) + len(found)

        def of_tokens(truth: Sequence[str], tags: Sequence[str]) -> tuple[int, int]:
            return sum(a == b for a, b in zip(truth, tags, strict=True)), len(truth)

        count = of_spans if is_span_task(gold) else of_tokens
        right = [a == b for a, b in zip(chain(*gold), chain(*predicted), strict=True)]
        return cls(
            np.array([count(*pair) for pair in zip(gold, predicted, strict=True)]),
            np.array(right, bool),
        )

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
