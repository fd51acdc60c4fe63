"""The mutual-information loss of Eq. 24, and the critics that estimate its three terms.

Algorithm 1's signs are corrected: each critic ascends its own bound, and the model descends
Eq. 24. docs/ssd.md says why.
"""

from __future__ import annotations

from collections.abc import Mapping

import tensorflow as tf

from ssd_tf import layers
from ssd_tf.config.methods import INVARIANT, SPECIFIC
from ssd_tf.layers.critic import side_by_side
from ssd_tf.model.network import build
from ssd_tf.ops import mine
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import (
    CriticLoss,
    PerDomainLoss,
    Sample,
    Setup,
    Value,
)
from ssd_tf.training.losses.reconstruction import Reconstruction

# By their names in TensorBoard, with the variables that each relates.
TERMS = {
    "z_v": ("z", "v"),
    "z_reconstruction": ("z", "reconstruction"),
    "v_reconstruction": ("v", "reconstruction"),
}


class MutualInformation(PerDomainLoss, CriticLoss):
    """I(z;v) − I(z;w′) − I(v;w′). A method lists "reconstruction" before it, for w′."""

    def __init__(self, setup: Setup) -> None:
        network, latent = setup.network, setup.network.latent_size
        self.weight = network.config.mi_weight
        self._reconstruction: Reconstruction = setup.losses["reconstruction"]
        self._critics, self.critic_variables = {}, {}
        for term, (_, second) in TERMS.items():
            width = latent + (network.input_size if second == "reconstruction" else latent)
            self._critics[term] = layers.Critic(latent, network.config.hidden_size)
            self.critic_variables |= build(f"critic/{term}", self._critics[term], width)
        self.critic_state = {
            _log_average(term, domain): tf.Variable(0.0, trainable=False)
            for term in TERMS
            for domain in setup.batches
        }

    def sample(self, forward: ForwardPass) -> Sample:
        z, v = (forward.sampled(forward.latents[role]) for role in (SPECIFIC, INVARIANT))
        return {"z": z, "v": v, "reconstruction": self._reconstruction.decoded(forward)}

    def critic_loss(self, samples: Mapping[str, Sample]) -> tf.Tensor:
        return sum(
            mine.critic_loss(
                *self.scores(sample), *(self.critic_state[_log_average(t, domain)] for t in TERMS)
            )
            for domain, sample in samples.items()
        )

    def scores(self, sample: Sample) -> tuple[tf.Tensor, tf.Tensor]:
        """The scores of joint and of marginal pairs, with a row for each of `TERMS`."""
        pairs = [[sample[name] for name in pair] for pair in TERMS.values()]
        return side_by_side(list(self._critics.values()), pairs)

    def of_domain(self, forward: ForwardPass) -> Value:
        found = tf.unstack(mine.lower_bound(*self.scores(self.sample(forward))))
        bounds = dict(zip(TERMS, found, strict=True))
        # Pushing a lower bound below zero would only fool the critic, hence the floor.
        loss = tf.nn.relu(bounds["z_v"]) - bounds["z_reconstruction"] - bounds["v_reconstruction"]
        return Value(loss, {f"mi/{term}": bound for term, bound in bounds.items()})


def _log_average(term: str, domain: str) -> str:
    return f"critic/{term}/log_average/{domain}"
