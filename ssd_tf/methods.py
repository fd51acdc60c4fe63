"""Each neural method as a description that the one training loop runs."""

from __future__ import annotations

from dataclasses import dataclass

NEURAL_KIND = "neural"  # In a model folder.
SPECIFIC, INVARIANT, SHARED = "domain_specific", "domain_invariant", "shared"


@dataclass(frozen=True)
class Method:
    """Which encoders a method has, and which losses train them besides the target's tagging loss.

    Attributes:
        encoders: Their roles. `SPECIFIC` is the paper's z, and `INVARIANT` its v.
        attention: Whether self-attention follows each BiLSTM.
        source: The source's tagging loss, through a CRF of its own (Eq. 11).
        domain: The domain predictor's loss on z (Eq. 15).
        reconstruction: The decoder's loss (Eq. 13).
        mutual_information: The three MINE terms (Eq. 24), and the critics' phase.
    """

    encoders: tuple[str, ...] = (SHARED,)
    attention: bool = False
    source: bool = False
    domain: bool = False
    reconstruction: bool = False
    mutual_information: bool = False


NEURAL_METHODS = {
    "ssd": Method(
        (SPECIFIC, INVARIANT),
        attention=True,
        source=True,
        domain=True,
        reconstruction=True,
        mutual_information=True,
    ),
    "in_domain": Method(),
    "multi": Method(source=True),
}
