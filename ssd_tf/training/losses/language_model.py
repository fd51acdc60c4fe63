"""The language-model loss of `cltl` (Kim et al., 2017)."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf import layers
from ssd_tf.model.network import build
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import PerDomainLoss, Setup, Value


class LanguageModel(PerDomainLoss):
    """A sentence's cross-entropy of each word's neighbours, estimated from a sample of tokens."""

    def __init__(self, setup: Setup) -> None:
        network, self._batches = setup.network, setup.batches
        self.weight = network.config.language_model_weight
        self.models, self.ranks, self.variables = {}, {}, {}
        for domain, batches in setup.batches.items():
            ranks = self.ranks[domain] = batches.word_ranks(network.config.language_model_words)
            # One more word is a sentence's edge.
            model = self.models[domain] = layers.LanguageModel(int(ranks.max()) + 2)
            self.variables |= build(f"language_model/{domain}", model, network.latent_size)

    def of_domain(self, forward: ForwardPass) -> Value:
        domain, batch = forward.domain, forward.batch
        model, edge = self.models[domain], self.models[domain].words - 1
        words = tf.where(forward.real, tf.gather(self.ranks[domain], batch.words), edge)
        words = tf.pad(words, [[0, 0], [1, 1]], constant_values=edge)
        neighbours = tf.stack([words[:, :-2], words[:, 2:]], axis=2)
        losses = model(forward.sampled(forward.features), forward.sampled(neighbours))
        size = tf.cast(tf.reduce_sum(batch.lengths), tf.float32) / self._batches[domain].mean_size
        return Value(tf.reduce_mean(losses) * size)
