"""How to train, whatever the corpora."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from ddn.config import FeatureConfig
from seqtag.migrations.checkpoints import Way
from seqtag.system.textfile import PathLike
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.tagger import Tagger
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.spans import SpanConfig


@dataclasses.dataclass(frozen=True)
class Plan:
    """The checked settings of a job. It has `neural` and `spans` ones only if it needs them.

    Attributes:
        start: The tagger to adapt.
        goes_on: Whether that keeps its types, or else learns another task.
        partial_labels: How the target's unlabelled types were told.
        minutes: How long `auto` may take.
        folds: How many to cross-validate in. None leaves that to the method and the data.
        calibrate: Whether to fit the confidences.
        way: That of the release that began the run.
    """

    feature: FeatureConfig
    neural: NeuralConfig | None
    spans: SpanConfig | None
    partial_labels: str
    start: Tagger | None
    goes_on: bool
    embeddings: PathLike | None
    encoder: str | None
    gazetteer: Gazetteer | None
    minutes: float | None
    folds: int | None
    calibrate: bool
    way: Way

    def for_part(self, share: float) -> Plan:
        """The plan that makes as many passes over a `share` of the data as this one over all."""
        if not self.spans:
            return self
        steps = math.ceil(share * self.spans.span_steps)
        return dataclasses.replace(self, spans=dataclasses.replace(self.spans, span_steps=steps))

    def identity(self, method: str) -> list[Any]:
        """JSON data that tells it from any other plan, so that only the same run resumes."""
        configs = filter(None, (self.feature, self.neural, self.spans))
        return [
            *(config.that_matter(method, encoder=self.encoder) for config in configs),
            *(self.encoder, str(self.embeddings)),
            self.gazetteer and self.gazetteer.names,
            self.start and self.start.summary,
            *([self.partial_labels] if self.spans else []),
        ]
