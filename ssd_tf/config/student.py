"""Settings of distillation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.system.settings import Settings, setting


@dataclass(frozen=True)
class StudentSettings(Settings):
    """The student and its lessons."""

    units: int = setting(80, "LSTM units in each direction.", least=1)
    piece_size: int = setting(
        100, "Width of the word pieces' vectors that it takes from the teacher's encoder, if any."
    )
    max_words: int = setting(500_000, "Unlabelled words to read, chosen at random.", least=1)
    passes: int = setting(8, "Passes over the text, each with newly drawn tags.", least=1)
    least_steps: int = setting(1500, "Steps to make even if those passes need fewer.", least=1)
    temperature: float = setting(
        0.5, "What the teacher's scores are divided by before tags are drawn.", least=0.01
    )
    swap_share: float = setting(
        0.5, "Chance that a pass replaces an entity with another of its type.", below=1
    )
    gold_passes: int = setting(5, "Passes over the labelled sentences at the end.")
    learning_rate: float = setting(0.003, "Adam's learning rate.", least=1e-12)


@dataclass(frozen=True)
class StudentConfig(StudentSettings):
    """All the settings of distillation. No paper is followed, so that preset changes nothing."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": dict(
            units=16, piece_size=16, max_words=5000, passes=2, least_steps=60, learning_rate=0.02
        )
    }
