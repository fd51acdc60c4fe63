"""Settings of priming. The defaults made the weights that ship."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.system.settings import Settings, setting


@dataclass(frozen=True)
class PrimingSettings(Settings):
    """Priming."""

    languages: str = setting("english", "Which corpora to prime on.", choices=("english", "all"))
    steps: int = setting(1000, "Steps of priming.", least=1)
    batch: int = setting(128, "Sentences in a step.", least=1)
    rate: float = setting(1e-3, "Adam's highest learning rate.", least=1e-12)
    rank: int = setting(16, "Rank of the adapters.", least=1)
    blocks: int = setting(0, "Blocks of the encoder to run; 0 runs five sixths of them.")
    head_units: int = setting(256, "Width of the span layers.", least=1)
    input_dropout: float = setting(0.15, "Dropout on the encoder's vectors.", below=1)
    lower_case: float = setting(0.15, "Share of sentences that are put in lower case.", below=1)
    noun_share: float = setting(0.3, "Share of sentences whose types are guessed nouns.", below=1)
    noun_weight: float = setting(0.5, "Weight of the loss that ranks each mention's nouns.")


@dataclass(frozen=True)
class PrimingConfig(PrimingSettings):
    """All the settings of priming."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": dict(steps=20, batch=8, rank=2, head_units=16)
    }
