"""Settings of the neural methods. Importing this does not import TensorFlow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from seqtag.system.settings import Settings, setting

# The settings that decide the shapes of weights, and so carry over from a trained network.
ARCHITECTURE = (
    *("word_size", "char_size", "char_filters", "char_width"),
    *("units", "heads", "head_size", "residual", "crf"),
    *("encoder_layers", "encoder_size", "finetune_layers"),
)
_ENCODER = ("encoder",)
# What an encoder changes in the `cpu` preset.
WITH_ENCODER: dict[str, Any] = dict(
    dropout=0.5, word_dropout=0.3, source_sentences=1500, rounds=26, eval_steps=100
)


@dataclass(frozen=True)
class NeuralConfig(Settings):
    """Sizes, loss weights and schedule. The defaults are the `cpu` preset."""

    word_size: int = setting(100, "Word embedding width; pretrained vectors set it.", least=1)
    max_vectors: int = setting(500_000, "Pretrained words to read, from the top.", least=1)
    char_size: int = setting(32, "Character embedding width.", least=1)
    char_filters: int = setting(100, "Filters of the character CNN.", least=1)
    char_width: int = setting(3, "Characters that a filter sees.", least=1)
    units: int = setting(100, "LSTM units in each direction.", least=1)
    heads: int = setting(4, "Attention heads.", least=1)
    head_size: int = setting(25, "Width of an attention head (u in Eq. 6).", least=1)
    residual: bool = setting(True, "Add and normalise after attention; off is Eq. 7 as printed.")
    crf: str = setting(
        "standard",
        "pairwise has Eq. 9's weights for each tag pair.",
        choices=("standard", "pairwise"),
    )
    compiled_crf: bool = setting(
        True, "Run the CRF as compiled loops; off uses tensorflow-addons, if installed.", only=()
    )
    hidden_size: int = setting(100, "Hidden width of decoder, domain predictor, critics.", least=1)

    dropout: float = setting(0.3, "Dropout on the input and before the CRF.", below=1)
    word_dropout: float = setting(0.05, "Chance that a training word is shown as unknown.", below=1)
    rare_dropout: float = setting(
        1.0, "a: a word with no pretrained vector, seen n times, is unknown with chance a/(a+n)."
    )
    batch_size: int = setting(16, "Target sentences in a step.", least=1)
    source_batch_size: int = setting(32, "Source sentences in a step.", least=1)
    even_batches: bool = setting(True, "Give batches equal tokens; their sizes are then averages.")
    learning_rate: float = setting(0.003, "Adam's step size.", least=1e-12)
    clip_norm: float = setting(5.0, "Largest norm of a gradient.", least=1e-12)
    average_steps: int = setting(300, "Steps that scored weights are averaged over; 0 for none.")

    source_weight: float = setting(1.0, "Weight of the source's tagging loss.")
    domain_weight: float = setting(0.01, "Weight of the domain loss (Eq. 15).")
    reconstruction_weight: float = setting(1.0, "Weight of the reconstruction loss (Eq. 13).")
    mi_weight: float = setting(0.01, "Weight of the mutual-information loss (Eq. 24).")
    mi_tokens: int = setting(192, "Tokens sampled from a batch for Eqs. 13 and 24.", least=2)
    source_rate: float = setting(
        0.4, "layer_adaptation: the source layers' share of the rate.", only=("layer_adaptation",)
    )
    adversary_weight: float = setting(0.1, "cltl: weight of the domain loss.", only=("cltl",))
    language_model_weight: float = setting(
        0.1, "cltl: weight of the language-model loss.", only=("cltl",)
    )
    language_model_words: int = setting(
        1000, "cltl: the frequent words that it tells apart.", least=1, only=("cltl",)
    )

    encoder_layers: int = setting(
        0, "Blocks of the encoder to run; 0 is five sixths.", only=_ENCODER
    )
    encoder_size: int = setting(
        200, "Width that its vectors are projected to.", least=1, only=_ENCODER
    )
    encoder_dropout: float = setting(0.4, "Dropout on its vectors.", below=1, only=_ENCODER)
    finetune_layers: int = setting(0, "Its top blocks to train; 0 keeps it frozen.", only=_ENCODER)
    finetune_rate: float = setting(3e-5, "Their step size.", least=1e-12, only=_ENCODER)
    source_sentences: int = setting(
        0, "Keep this many source sentences, those nearest the target; 0 is all.", only=()
    )

    ensemble: int = setting(
        1,
        "Networks to train, each from its own seed, whose scores are averaged.",
        least=1,
        before=1,
    )
    pretrain_steps: int = setting(200, "K_p: steps before the first round.")
    rounds: int = setting(56, "K_i: rounds of critic steps, then model steps.", least=1)
    critic_steps: int = setting(15, "K_m: critic steps in a round.", least=1)
    model_steps: int = setting(50, "K_n: model steps in a round.", least=1)
    critic_batches: int = setting(4, "Batches of each domain that a round's critics see.", least=1)
    critic_learning_rate: float = setting(0.001, "The critics' step size.", least=1e-12)
    eval_steps: int = setting(200, "Model steps between dev scores and checkpoints.", least=1)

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

    @property
    def total_steps(self) -> int:
        """Model steps in the whole schedule."""
        return self.pretrain_steps + self.rounds * self.model_steps
