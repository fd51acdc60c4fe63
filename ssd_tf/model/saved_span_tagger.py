"""A span model as training saves it, whatever then runs it."""

from __future__ import annotations

import abc
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy

from seqtag.tagging.model_folder import Stored
from ssd_tf.config.spans import SPANS_KIND
from ssd_tf.encoders import hub
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.model.span_tagger import Reading, SpanTagger, Types, read_shared

WEIGHTS = "weights.safetensors"

_T = TypeVar("_T", bound="SavedSpanTagger")


class SavedSpanTagger(SpanTagger):
    """Holds all of its own `weights`, so it does not depend on the primed ones that ship.

    Args:
        base: The encoder that its adapters change.
        weights: Those of the span layers and of any adapters.
    """

    def __init__(
        self,
        base: hub.Encoder,
        weights: Mapping[str, np.ndarray],
        types: dict[str, Types],
        reading: Reading,
        known_words: Iterable[str] = (),
    ) -> None:
        self.base, self.weights = base, dict(weights)
        super().__init__(self._open(), types, reading, known_words)

    @abc.abstractmethod
    def _open(self) -> PretrainedEncoder:
        """Gets ready to run its `base` and `weights`, and returns the encoder that they make."""

    def _contents(self) -> Stored:
        return self._shared(SPANS_KIND, {WEIGHTS: safetensors.numpy.save(self.weights)})

    @classmethod
    def _from_contents(cls: type[_T], stored: Stored) -> _T:
        shared, (base, weights) = read_shared(stored), read_own(stored)
        return cls(base, weights, *shared)


def read_own(stored: Stored) -> tuple[hub.Named, dict[str, Any]]:
    """A saved span model's `base` and `weights`."""
    return hub.Named(**stored.description["encoder"]), safetensors.numpy.load(stored.files[WEIGHTS])
