"""The tagging loss of Eq. 11. Every method has one for each domain that it has a CRF for."""

from __future__ import annotations

import tensorflow as tf

from seqtag.tagging.tagger import SOURCE
from ssd_tf.training.losses.base import Loss, Passes, Setup, Value, over_domains


class Tagging(Loss):
    """The negative log-likelihood of a sentence of `domain`."""

    def __init__(self, setup: Setup, domain: str) -> None:
        self.weight = setup.network.config.source_weight if domain == SOURCE else 1.0
        self._domain, self._crf = domain, setup.network.crfs[domain]
        self._mean_size = setup.batches[domain].mean_size

    def __call__(self, passes: Passes) -> Value:
        forward = passes[self._domain]
        scores, batch = forward.scores, forward.batch
        likelihoods = self._crf.log_likelihood(scores, batch.tags, batch.lengths)
        # Dividing by the mean size gives a sentence the same weight in any batch.
        # The order in which TensorFlow adds gradients follows the depth of each loss in the graph,
        # so this goes through the same sum as the others. Seeded weights would change without it.
        return over_domains([Value(-tf.reduce_sum(likelihoods) / self._mean_size)])
