"""The feature methods and their settings. Importing this is quick."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.system.settings import Settings, setting

FEATURE_KIND = "features"  # In a model folder.
FEATURE_METHODS = ("crf", "self_crf", "aso", "scl", "plain_sem", "sem_crf", "hmm", "ddn")
_PROJECTED = ("aso", "scl")


@dataclass(frozen=True)
class FeatureConfig(Settings):
    """The state model, and the CRF that it feeds. The defaults are the `cpu` preset."""

    n_states: int = setting(80, "Hidden states.", least=1, below=2000)
    n_iter: int = setting(30, "The most EM iterations.", least=1)
    em_steps: int = setting(
        12,
        "M-steps in each pass over a large corpus; 1 is plain Baum-Welch.",
        least=1,
        only=("sem_crf", "hmm", "ddn"),
        before=1,
    )
    tol: float = setting(
        1e-4, "Stop when an M-step changes a token's log-likelihood by less; 0 never stops."
    )
    init: str = setting("tags", "Where the states start.", choices=("tags", "random"))
    min_count: int = setting(3, "Words seen less often are rare to the state model.", least=1)
    word_classes: bool = setting(True, "Tell rare words apart by shape and ending.")
    smoothing: float = setting(1e-3, "Added to every expected count.")
    l2: float = setting(0.5, "L2 penalty of the DDN's label layer.", least=1e-9)
    newton_steps: int = setting(1, "The label layer's Newton steps in each M-step.", least=1)
    state_labels: str = setting(
        "pos",
        "A chunker's states learn from its parts of speech, or from its own tags.",
        choices=("pos", "task"),
    )

    n_models: int = setting(3, "sem_crf: HMMs side by side.", least=1, only=("sem_crf",))
    contrastive_passes: int = setting(
        1, "plain_sem: passes over the text.", least=1, only=("plain_sem",)
    )
    pivots: int = setting(500, "aso, scl: pivot words in each position.", least=1, only=_PROJECTED)
    dimensions: int = setting(25, "aso, scl: singular vectors kept.", least=1, only=_PROJECTED)
    projection_scale: float = setting(
        1.0, "aso, scl: the mean length of a token's projection.", only=_PROJECTED
    )

    features: str = setting(
        "rich",
        "The CRF's ordinary features: Table 1's, or those with affixes and neighbours.",
        choices=("paper", "rich"),
    )
    word_shape: str = setting(
        "auto",
        "Whether the CRF sees capitals and digits; auto lets a small trial on dev decide.",
        choices=("auto", "on", "off"),
    )
    posteriors: bool = setting(True, "Give the CRF the states' probabilities, not the Viterbi one.")
    word_posteriors: bool = setting(
        True, "Give it each word's state probabilities, out of context."
    )
    state_window: int = setting(0, "Neighbours on each side whose states are features.", below=10)
    gold_pos: bool = setting(False, "A chunker reads the input's parts of speech, if it has them.")
    crf_l2: float = setting(0.3, "CRFsuite's L2 coefficient.")
    crf_iterations: int = setting(60, "CRFsuite's most L-BFGS iterations.", least=1)

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": dict(n_states=16, n_iter=5, crf_iterations=20, n_models=2, pivots=50),
        "paper": {
            **dict(n_states=80, em_steps=1, l2=0.5, min_count=3, features="paper", word_shape="on"),
            **dict(word_classes=False, posteriors=False, word_posteriors=False, state_window=0),
            # The paper gives none of these. The CRF's penalty is CRFsuite's default.
            **dict(init="random", state_labels="task", n_iter=40, crf_l2=1.0, crf_iterations=100),
        },
    }
