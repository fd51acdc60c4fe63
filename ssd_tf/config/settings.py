"""Settings of the neural methods. Importing this does not import TensorFlow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.migrations.settings import ADDED, ALWAYS_COUNTED
from seqtag.system.settings import Settings, setting
from ssd_tf.config.methods import NEURAL_METHODS, Method

# The settings that decide the shapes of weights, and so carry over from a trained network.
ARCHITECTURE = (
    *("word_size", "char_size", "char_filters", "char_width"),
    *("units", "heads", "head_size", "residual", "crf"),
    *("primed", "encoder_layers", "encoder_size", "finetune_layers"),
)
# What an encoder changes in the `cpu` preset.
WITH_ENCODER: dict[str, Any] = dict(
    dropout=0.5, word_dropout=0.3, source_sentences=1500, rounds=26, eval_steps=100
)

# A setting's `only` names methods, `Method.parts`, or the inputs "encoder" and "embeddings".
_ENCODER, _ATTENTION, _CRITICS = ("encoder",), ("attention",), ("mutual_information",)
_ANY_SOURCE = ("source", "source_first")


@dataclass(frozen=True)
class InputSettings(Settings):
    """Words and characters."""

    word_size: int = setting(100, "Word embedding width; pretrained vectors set it.", least=1)
    max_vectors: int = setting(
        500_000, "Pretrained words to read, from the top.", least=1, only=("embeddings",)
    )
    char_size: int = setting(32, "Character embedding width.", least=1)
    char_filters: int = setting(100, "Filters of the character CNN.", least=1)
    char_width: int = setting(3, "Characters that a filter sees.", least=1)
    word_dropout: float = setting(0.05, "Chance that a training word is shown as unknown.", below=1)
    rare_dropout: float = setting(
        1.0,
        "With the value a, a word that has no pretrained vector and is seen n times is "
        "shown as unknown with chance a/(a+n).",
    )


@dataclass(frozen=True)
class PretrainedEncoderSettings(Settings):
    """The pretrained encoder."""

    primed: bool = setting(
        False, "Read the encoder through its primed adapters, as `spans` does.", only=_ENCODER
    )
    encoder_layers: int = setting(
        0, "Blocks of the pretrained encoder to run; 0 runs five sixths of them.", only=_ENCODER
    )
    encoder_size: int = setting(
        200, "Width that the encoder's vectors are projected to.", least=1, only=_ENCODER
    )
    encoder_dropout: float = setting(
        0.4, "Dropout on the encoder's vectors.", below=1, only=_ENCODER
    )
    int8_features: bool = setting(
        False,
        "Compute a frozen encoder's features for training in int8.",
        only=_ENCODER,
    )
    finetune_layers: int = setting(
        0, "How many of the encoder's top blocks to train; 0 keeps it frozen.", only=_ENCODER
    )
    finetune_rate: float = setting(
        3e-5, "Learning rate of the encoder's trained blocks.", least=1e-12, only=_ENCODER
    )


@dataclass(frozen=True)
class NetworkSettings(Settings):
    """The network."""

    units: int = setting(100, "LSTM units in each direction.", least=1)
    heads: int = setting(4, "Attention heads.", least=1, only=_ATTENTION)
    head_size: int = setting(
        25, "Width of an attention head (u in Eq. 6).", least=1, only=_ATTENTION
    )
    residual: bool = setting(
        True, "Add and normalise after attention; off is Eq. 7 as printed.", only=_ATTENTION
    )
    crf: str = setting(
        "standard",
        "The kind of CRF. A pairwise one has weights for each pair of tags, as in Eq. 9.",
        choices=("standard", "pairwise"),
    )
    compiled_crf: bool = setting(
        True,
        "On a CPU, run the CRF as compiled loops; off uses tensorflow-addons, if installed.",
        counted=False,
    )
    dropout: float = setting(0.3, "Dropout on the input and before the CRF.", below=1)
    ensemble: int = setting(
        1,
        "Networks to train, each from its own seed, whose scores are averaged.",
        least=1,
    )


@dataclass(frozen=True)
class LossSettings(Settings):
    """The losses."""

    source_weight: float = setting(1.0, "Weight of the source's tagging loss.", only=("source",))
    domain_weight: float = setting(0.01, "Weight of the domain loss (Eq. 15).", only=("domain",))
    reconstruction_weight: float = setting(
        1.0, "Weight of the reconstruction loss (Eq. 13).", only=("reconstruction",)
    )
    mi_weight: float = setting(
        0.01, "Weight of the mutual-information loss (Eq. 24).", only=("mutual_information",)
    )
    adversary_weight: float = setting(0.1, "cltl: weight of the domain loss.", only=("adversary",))
    language_model_weight: float = setting(
        0.1, "cltl: weight of the language-model loss.", only=("language_model",)
    )
    language_model_words: int = setting(
        1000, "cltl: the frequent words that it tells apart.", least=1, only=("language_model",)
    )
    hidden_size: int = setting(
        100,
        "Hidden width of decoder, domain predictor, critics.",
        least=1,
        only=("domain", "adversary", "reconstruction", *_CRITICS),
    )
    mi_tokens: int = setting(
        192,
        "Tokens sampled from a batch for Eqs. 13 and 24.",
        least=2,
        only=("reconstruction", "language_model", *_CRITICS),
    )


@dataclass(frozen=True)
class BatchSettings(Settings):
    """The batches."""

    batch_size: int = setting(16, "Target sentences in a step.", least=1)
    source_batch_size: int = setting(32, "Source sentences in a step.", least=1, only=_ANY_SOURCE)
    even_batches: bool = setting(True, "Give batches equal tokens; their sizes are then averages.")
    source_sentences: int = setting(
        0,
        "Keep this many source sentences, those nearest the target; 0 is all.",
        only=_ANY_SOURCE,
        counted=False,
    )


@dataclass(frozen=True)
class ScheduleSettings(Settings):
    """The optimiser and its schedule."""

    learning_rate: float = setting(0.003, "Adam's learning rate.", least=1e-12)
    source_rate: float = setting(
        0.4, "layer_adaptation: the source layers' share of the rate.", only=("adapters",)
    )
    clip_norm: float = setting(5.0, "Largest norm of a gradient.", least=1e-12)
    average_steps: int = setting(300, "Steps that scored weights are averaged over; 0 for none.")
    pretrain_steps: int = setting(200, "K_p: steps before the first round.")
    rounds: int = setting(56, "K_i: rounds of critic steps, then model steps.", least=1)
    model_steps: int = setting(50, "K_n: model steps in a round.", least=1)
    eval_steps: int = setting(200, "Model steps between dev scores and checkpoints.", least=1)

    @property
    def total_steps(self) -> int:
        """Model steps in the whole schedule."""
        return self.pretrain_steps + self.rounds * self.model_steps


@dataclass(frozen=True)
class CriticSettings(Settings):
    """The critics."""

    critic_steps: int = setting(15, "K_m: critic steps in a round.", least=1, only=_CRITICS)
    critic_batches: int = setting(
        4, "Batches of each domain that a round's critics see.", least=1, only=_CRITICS
    )
    critic_learning_rate: float = setting(
        0.001, "The critics' learning rate.", least=1e-12, only=_CRITICS
    )


@dataclass(frozen=True)
class FewLabelSettings(Settings):
    """The methods whose names end in _plus."""

    share_labels: str = setting(
        "auto",
        "Whether the target's types share what is learnt with the source's that match them.",
        choices=("auto", "off"),
        only=("shared_labels",),
    )
    source_epochs: int = setting(
        6,
        "Passes over the source alone, after pre-training and within the rounds.",
        least=1,
        only=("shared_labels",),
    )
    target_epochs: int = setting(
        20,
        "Passes over the target, after pre-training and within the rounds.",
        least=1,
        only=("few_labels",),
    )
    type_spans: bool = setting(
        True, "With an encoder, judge each entity's type again as a whole.", only=("few_labels",)
    )
    word_crf: bool = setting(
        True,
        "With only a target to learn from, average the network with a CRF over words.",
        only=("few_labels",),
        counted=False,
    )
    distance_weight: float = setting(
        0.5, "ssd_plus: weight of the distance between the domains' v.", only=("domain_distance",)
    )
    correlation_weight: float = setting(
        30.0, "ssd_plus: weight of the correlation between z and v.", only=("correlation",)
    )


@dataclass(frozen=True)
class NeuralConfig(  # The fields of the last group come first.
    FewLabelSettings,
    CriticSettings,
    ScheduleSettings,
    BatchSettings,
    LossSettings,
    NetworkSettings,
    PretrainedEncoderSettings,
    InputSettings,
):
    """All the settings of the neural methods. The defaults are the `cpu` preset."""

    added, always_counted = ADDED, ALWAYS_COUNTED
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "smoke": {
            **dict(word_size=16, char_size=8, char_filters=16, units=16, heads=2, head_size=8),
            **dict(hidden_size=16, batch_size=16, source_batch_size=16, mi_tokens=32),
            **dict(dropout=0.1, learning_rate=0.02, average_steps=0, eval_steps=20),
            **dict(pretrain_steps=20, rounds=2, critic_steps=5, model_steps=20, critic_batches=1),
        },
        "paper": {
            # Table 4.
            **dict(batch_size=64, source_batch_size=64, word_size=100, char_size=100),
            **dict(learning_rate=0.001, dropout=0.5),
            # The authors' released code.
            **dict(units=200, heads=8, head_size=50, char_filters=30, char_width=3, clip_norm=0.9),
            **dict(pretrain_steps=2000, rounds=3, critic_steps=1000, model_steps=2000),
            **dict(
                source_weight=1.0, domain_weight=0.01, reconstruction_weight=1.0, mi_weight=0.01
            ),
            # Given by neither.
            **dict(hidden_size=200, mi_tokens=512, critic_batches=100, eval_steps=100),
            # None of the `cpu` preset's additions.
            **dict(word_dropout=0.0, rare_dropout=0.0, even_batches=False, average_steps=0),
            **dict(compiled_crf=False),
        },
    }

    @classmethod
    def parts_of(cls, method: str) -> set[str]:
        return {method, *NEURAL_METHODS.get(method, Method()).parts}
