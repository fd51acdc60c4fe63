"""Each neural method as a description that the one training loop runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from seqtag.system.errors import UserError

AUTO = "auto"  # Not a method itself, but a search among them.
NO_ENCODER = "none"  # In place of an encoder's name.
FEW_SENTENCES = 500  # Of fewer, a tenth would be too many to lose and too few to score on.
NEURAL_KIND = "neural"  # In a model folder.
SPECIFIC, INVARIANT, SHARED, PRIVATE = "domain_specific", "domain_invariant", "shared", "private"


@dataclass(frozen=True)
class Method:
    """Which encoders a method has, and which losses train them.

    Attributes:
        encoders: Their roles. `SPECIFIC` is the paper's z, and `INVARIANT` its v. There is a
            `PRIVATE` one for each domain, and it is added to a `SHARED` one, not set beside it.
        attention: Whether self-attention follows each BiLSTM.
        source: The source's tagging loss, through a CRF of its own (Eq. 11).
        losses: Those besides the tagging losses, by their names in `ssd_tf.training.losses`.
        source_first: Start from `in_domain` trained on the source, with a new CRF.
        adapters: New BiLSTMs before and after the encoder. The other layers learn more slowly.
        hierarchical: Characters go through a BiLSTM, and each domain has its own word vectors.
        few_labels: One of our own methods, which `ssd_tf.methods.few_labels` trains.
        shared_labels: The target's CRF builds on the source's scores.
    """

    encoders: tuple[str, ...] = (SHARED,)
    attention: bool = False
    source: bool = False
    losses: tuple[str, ...] = ()
    source_first: bool = False
    adapters: bool = False
    hierarchical: bool = False
    few_labels: bool = False
    shared_labels: bool = False

    @property
    def needs_source(self) -> bool:
        """Whether it transfers."""
        return self.source or self.source_first

    @property
    def parts(self) -> set[str]:
        """The names of its losses, and of its attributes that are true. Settings name these."""
        return {*self.losses, *(name for name, value in vars(self).items() if value is True)}

    def on_target_alone(self) -> Method:
        """The same layers, with no loss but the target's tagging loss."""
        return replace(self, source=False, source_first=False, losses=())

    def to_json(self) -> dict[str, Any]:
        """The "architecture" of a model folder."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Method:
        """The method that a model folder's "architecture" describes."""
        for name in stored.keys() - {field.name for field in fields(cls)}:
            raise UserError(f"The model has the part {name}, of a newer release. Upgrade ssd-tf.")
        return cls(**{**stored, **{key: tuple(stored[key]) for key in ("encoders", "losses")}})


_TWO_ENCODERS = Method((SPECIFIC, INVARIANT), attention=True, source=True)
_SSD = replace(_TWO_ENCODERS, losses=("domain", "reconstruction", "mutual_information"))

NEURAL_METHODS = {
    "ssd": _SSD,
    "in_domain": Method(),
    "init_tuning": Method(source_first=True),  # Lee et al. (2018).
    "multi": Method(source=True),
    "layer_adaptation": Method(source_first=True, adapters=True),  # Lin and Lu (2018).
    # Kim et al. (2017).
    "cltl": Method((SHARED, PRIVATE), source=True, losses=("adversary", "language_model")),
    "mtcl": Method((PRIVATE,), source=True, hierarchical=True),  # Yang et al. (2016).
    # The ablations of Section 5.6.
    "simple_attn": Method(attention=True, source=True),
    "ssd_nattn": replace(_SSD, attention=False),
    "ssd_rd": replace(_SSD, losses=("domain", "reconstruction")),
    "ssd_ds": Method((SPECIFIC,), attention=True, source=True, losses=("domain",)),
    "two_encoders": _TWO_ENCODERS,  # Our control: SSD's size, and none of its losses.
    # Ours.
    "in_domain_plus": Method(few_labels=True),
    "multi_plus": Method(source=True, few_labels=True, shared_labels=True),
    "ssd_plus": replace(
        _SSD,
        losses=(*_SSD.losses, "domain_distance", "correlation"),
        few_labels=True,
        shared_labels=True,
    ),
}
