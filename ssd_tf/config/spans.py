"""Settings of the method `spans`. Importing this does not import TensorFlow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.system.settings import Settings, setting

SPANS = "spans"  # The method.
SPANS_KIND = "spans"  # In a model folder.
PRIMING = "priming"  # In the summary of a model that priming made, whose types nobody chose.
GENERAL_TYPES = ("person", "organisation", "location")  # What is found if no type is named.


@dataclass(frozen=True)
class SpanSettings(Settings):
    """The method spans."""

    span_steps: int = setting(250, "Fewest steps of training.", least=1)
    span_epochs: int = setting(6, "Passes over the target, if those take more steps.")
    span_batch: int = setting(8, "Target sentences in a step, and as many source ones.", least=1)
    span_rate: float = setting(3e-4, "Highest learning rate of the span layers.", least=1e-12)
    type_rate: float = setting(1e-3, "Highest learning rate of the types' vectors.", least=1e-12)
    span_dropout: float = setting(0.4, "Dropout on the encoder's vectors.", below=1)
    recased: float = setting(0.3, "Share of sentences that are also shown in lower case.", below=1)
    span_source_sentences: int = setting(
        1500, "Keep this many source sentences, those nearest the target; 0 is all.", counted=False
    )
    tune_adapters: str = setting(
        "auto",
        "Whether to train the encoder's adapters too; auto does so on a GPU.",
        choices=("auto", "on", "off"),
    )
    adapter_rate: float = setting(5e-4, "Highest learning rate of the adapters.", least=1e-12)


@dataclass(frozen=True)
class SpanConfig(SpanSettings):
    """All the settings of `spans`. The defaults are the `cpu` preset, and the `paper` one too."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": dict(span_steps=40, span_epochs=0, span_rate=3e-3, type_rate=2e-2, recased=0.0)
    }
