"""The domain predictor's loss of Eq. 15, which puts the domain into z."""

from __future__ import annotations

import tensorflow as tf

from seqtag.tagging.tagger import SOURCE
from ssd_tf import layers
from ssd_tf.config.methods import SPECIFIC
from ssd_tf.model.network import build
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import PerDomainLoss, Setup, Value


class Domain(PerDomainLoss):
    """The cross-entropy of telling each sentence's domain from its latents."""

    def __init__(self, setup: Setup) -> None:
        network = setup.network
        self.weight = network.config.domain_weight
        self._predictor = layers.DomainPredictor(network.config.hidden_size)
        self.variables = build("domain_predictor", self._predictor, None, network.latent_size)

    def judged(self, forward: ForwardPass) -> tf.Tensor:
        """What the predictor reads. [B, T, latent_size]"""
        return forward.latents[SPECIFIC]

    def of_domain(self, forward: ForwardPass) -> Value:
        sign = -1 if forward.domain == SOURCE else 1
        odds = self._predictor(self.judged(forward), forward.batch.lengths) * sign
        accuracy = tf.reduce_mean(tf.cast(odds > 0, tf.float32))
        return Value(tf.reduce_mean(tf.nn.softplus(-odds)), {"domain/accuracy": accuracy})
