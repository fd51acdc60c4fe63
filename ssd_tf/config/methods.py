"""Each neural method as a description that the one training loop runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

AUTO = "auto"  # Not a method itself, but a search among them.
NEURAL_KIND = "neural"  # In a model folder.
SPECIFIC, INVARIANT, SHARED, PRIVATE = "domain_specific", "domain_invariant", "shared", "private"


@dataclass(frozen=True)
class Method:
    """Which encoders a method has, and which losses train them besides the target's tagging loss.

    Attributes:
        encoders: Their roles. `SPECIFIC` is the paper's z, and `INVARIANT` its v. There is a
            `PRIVATE` one for each domain, and it is added to a `SHARED` one, not set beside it.
        attention: Whether self-attention follows each BiLSTM.
        source: The source's tagging loss, through a CRF of its own (Eq. 11).
        domain: The domain predictor's loss on z (Eq. 15).
        reconstruction: The decoder's loss (Eq. 13).
        mutual_information: The three MINE terms (Eq. 24), and the critics' phase.
        source_first: Start from `in_domain` trained on the source, with a new CRF.
        adapters: New BiLSTMs before and after the encoder. The other layers learn more slowly.
        adversary: A domain predictor on the `SHARED` encoder, behind gradient reversal.
        language_model: The loss of predicting each word's neighbours.
        hierarchical: Characters go through a BiLSTM, and each domain has its own word vectors.
    """

    encoders: tuple[str, ...] = (SHARED,)
    attention: bool = False
    source: bool = False
    domain: bool = False
    reconstruction: bool = False
    mutual_information: bool = False
    source_first: bool = False
    adapters: bool = False
    adversary: bool = False
    language_model: bool = False
    hierarchical: bool = False

    @property
    def needs_source(self) -> bool:
        """Whether it transfers."""
        return self.source or self.source_first

    def to_json(self) -> dict[str, Any]:
        """The "architecture" of a model folder."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Method:
        """The method that a model folder's "architecture" describes."""
        return cls(**{**stored, "encoders": tuple(stored["encoders"])})

    def on_target_alone(self) -> Method:
        """The same layers, with no loss but the target's tagging loss."""
        return Method(
            self.encoders, self.attention, adapters=self.adapters, hierarchical=self.hierarchical
        )


_TWO_ENCODERS = Method((SPECIFIC, INVARIANT), attention=True, source=True)
_SSD = replace(_TWO_ENCODERS, domain=True, reconstruction=True, mutual_information=True)

NEURAL_METHODS = {
    "ssd": _SSD,
    "in_domain": Method(),
    "init_tuning": Method(source_first=True),  # Lee et al. (2018).
    "multi": Method(source=True),
    "layer_adaptation": Method(source_first=True, adapters=True),  # Lin and Lu (2018).
    # Kim et al. (2017).
    "cltl": Method((SHARED, PRIVATE), source=True, adversary=True, language_model=True),
    "mtcl": Method((PRIVATE,), source=True, hierarchical=True),  # Yang et al. (2016).
    # The ablations of Section 5.6.
    "simple_attn": Method(attention=True, source=True),
    "ssd_nattn": replace(_SSD, attention=False),
    "ssd_rd": replace(_SSD, mutual_information=False),
    "ssd_ds": Method((SPECIFIC,), attention=True, source=True, domain=True),
    "two_encoders": _TWO_ENCODERS,  # Our control: SSD's size, and none of its losses.
}
