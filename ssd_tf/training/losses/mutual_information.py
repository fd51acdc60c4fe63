"""The mutual-information loss of Eq. 24, and the critics that estimate its three terms.

Algorithm 1's signs are corrected: each critic ascends its own bound, and the model descends
Eq. 24. docs/ssd.md says why.
"""

from __future__ import annotations

from collections.abc import Mapping

import tensorflow as tf

from ssd_tf import layers
from ssd_tf.config.methods import INVARIANT, SPECIFIC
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
            mine.critic_loss(*scores, self.critic_state[_log_average(term, domain)])
            for domain, sample in samples.items()
            for term, scores in self.scores(sample).items()
        )

    def scores(self, sample: Sample) -> dict[str, tuple[tf.Tensor, tf.Tensor]]:
        """Each critic's scores of joint and of marginal pairs."""
        return {
            term: self._critics[term](tf.concat([sample[name] for name in pair], axis=1))
            for term, pair in TERMS.items()
        }

    def of_domain(self, forward: ForwardPass) -> Value:
        scores = self.scores(self.sample(forward))
        bounds = {term: mine.lower_bound(*pair) for term, pair in scores.items()}
        # Pushing a lower bound below zero would only fool the critic, hence the floor.
        loss = tf.nn.relu(bounds["z_v"]) - bounds["z_reconstruction"] - bounds["v_reconstruction"]
        return Value(loss, {f"mi/{term}": bound for term, bound in bounds.items()})


def _log_average(term: str, domain: str) -> str:
    return f"critic/{term}/log_average/{domain}"
