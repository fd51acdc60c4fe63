"""The feature methods and their settings. Importing this is quick."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.migrations.settings import ADDED, ALWAYS_COUNTED
from seqtag.system.settings import Settings, setting

FEATURE_KIND = "features"  # In a model folder.
# What each method learns before its CRF, in the names that a setting's `only` uses.
_LEARNS = {
    "crf": (),
    "self_crf": (),
    "aso": ("projection",),
    "scl": ("projection",),
    "plain_sem": ("contrastive",),
    "sem_crf": ("em", "several_hmms"),
    "hmm": ("em",),
    "ddn": ("em", "label_layer"),
}
FEATURE_METHODS = tuple(_LEARNS)
_EM, _STATES, _PROJECTION = ("em",), ("em", "contrastive"), ("projection",)


@dataclass(frozen=True)
class StateSettings(Settings):
    """The state model."""

    n_states: int = setting(80, "Hidden states.", least=1, below=2000, only=_STATES)
    n_iter: int = setting(30, "The most EM iterations.", least=1, only=_EM)
    em_steps: int = setting(
        12,
        "M-steps in each pass over a large corpus; 1 is plain Baum-Welch.",
        least=1,
        only=_EM,
    )
    tol: float = setting(
        1e-4,
        "Stop when an M-step changes a token's log-likelihood by less; 0 never stops.",
        only=_EM,
    )
    init: str = setting("tags", "Where the states start.", choices=("tags", "random"), only=_STATES)
    min_count: int = setting(
        3, "Words seen less often are rare to the state model.", least=1, only=_STATES + _PROJECTION
    )
    word_classes: bool = setting(
        True, "Tell rare words apart by shape and ending.", only=_STATES + _PROJECTION
    )
    keep_rare_words: bool = setting(
        False,
        "Let the model hold rare words and addresses of unlabelled text, as the papers' runs do.",
        only=(*_STATES, *_PROJECTION, "self_crf"),
        counted=False,
    )
    smoothing: float = setting(1e-3, "Added to every expected count.", only=_STATES)
    l2: float = setting(
        0.5, "L2 penalty of the DDN's label layer.", least=1e-9, only=("label_layer",)
    )
    newton_steps: int = setting(
        1, "The label layer's Newton steps in each M-step.", least=1, only=("label_layer",)
    )
    state_labels: str = setting(
        "pos",
        "A chunker's states learn from its parts of speech, or from its own tags.",
        choices=("pos", "task"),
        only=_STATES,
    )
    n_models: int = setting(3, "sem_crf: HMMs side by side.", least=1, only=("several_hmms",))
    contrastive_passes: int = setting(
        1, "plain_sem: passes over the text.", least=1, only=("contrastive",)
    )


@dataclass(frozen=True)
class ProjectionSettings(Settings):
    """The projection of aso and scl."""

    pivots: int = setting(500, "aso, scl: pivot words in each position.", least=1, only=_PROJECTION)
    dimensions: int = setting(25, "aso, scl: singular vectors kept.", least=1, only=_PROJECTION)
    projection_scale: float = setting(
        1.0, "aso, scl: the mean length of a token's projection.", only=_PROJECTION
    )


@dataclass(frozen=True)
class CRFSettings(Settings):
    """The CRF and its features."""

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
    posteriors: bool = setting(
        True, "Give the CRF the states' probabilities, not the Viterbi one.", only=_STATES
    )
    word_posteriors: bool = setting(
        True, "Give the CRF each word's state probabilities, out of context.", only=_STATES
    )
    state_window: int = setting(
        0, "Neighbours on each side whose states are features.", below=10, only=_STATES
    )
    gold_pos: bool = setting(False, "A chunker reads the input's parts of speech, if it has them.")
    crf_l2: float = setting(0.3, "CRFsuite's L2 coefficient.")
    crf_iterations: int = setting(60, "CRFsuite's most L-BFGS iterations.", least=1)


@dataclass(frozen=True)
class FeatureConfig(CRFSettings, ProjectionSettings, StateSettings):  # The last comes first.
    """All the settings of the feature methods. The defaults are the `cpu` preset."""

    added, always_counted = ADDED, ALWAYS_COUNTED
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": dict(n_states=16, n_iter=5, crf_iterations=20, n_models=2, pivots=50),
        "paper": {
            **dict(n_states=80, em_steps=1, l2=0.5, min_count=3, features="paper", word_shape="on"),
            **dict(word_classes=False, posteriors=False, word_posteriors=False, state_window=0),
            # The paper gives none of these. The CRF's penalty is CRFsuite's default.
            **dict(init="random", state_labels="task", n_iter=40, crf_l2=1.0, crf_iterations=100),
        },
    }

    @classmethod
    def parts_of(cls, method: str) -> set[str]:
        return {method, *_LEARNS.get(method, ())}
