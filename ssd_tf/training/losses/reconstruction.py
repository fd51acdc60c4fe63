"""The decoder's loss of Eq. 13."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf import layers
from ssd_tf.config.methods import INVARIANT, SPECIFIC
from ssd_tf.model.network import build
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import PerDomainLoss, Setup, Value


class Reconstruction(PerDomainLoss):
    """The squared error of rebuilding a token's input from z ⊕ v."""

    in_pretraining = False

    def __init__(self, setup: Setup) -> None:
        network = setup.network
        self.weight = network.config.reconstruction_weight
        self._decoder = layers.Decoder(network.config.hidden_size, network.input_size)
        self.variables = build("decoder", self._decoder, 2 * network.latent_size)

    def decoded(self, forward: ForwardPass) -> tf.Tensor:
        """The paper's w′ at the sampled tokens. [N, input_size]"""
        latents = [forward.sampled(forward.latents[role]) for role in (SPECIFIC, INVARIANT)]
        return forward.once(self, lambda: self._decoder(tf.concat(latents, axis=1)))

    def of_domain(self, forward: ForwardPass) -> Value:
        # With a gradient into its target, the embeddings would shrink to a constant.
        error = self.decoded(forward) - tf.stop_gradient(forward.sampled(forward.embedded))
        return Value(tf.reduce_mean(tf.square(error)))
