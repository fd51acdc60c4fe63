"""One domain's batch on its way through the network in training: what the losses read."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import tensorflow as tf

from ssd_tf.inputs.batches import Batch
from ssd_tf.model.network import Network
from ssd_tf.training.sampling import choose, dropout, dropout_mask, fold


class ForwardPass:
    """The network's values for a batch, with dropout. Each is computed once, for all the losses.

    Attributes:
        seed: This pass has used `fold(seed, n)` for n from 0 to 3. A loss may use any other n.
        embedded: The input before dropout, the paper's w. [B, T, input_size]
    """

    def __init__(self, network: Network, domain: str, batch: Batch, seed: tf.Tensor) -> None:
        self.domain, self.batch, self.seed = domain, batch, seed
        self._network, config = network, network.config
        self._results: dict[object, tf.Tensor] = {}
        self._kept = None
        if encoder := network.pretrained:
            shape = tf.concat([tf.shape(batch.words), [encoder.width]], axis=0)
            self._kept = dropout_mask(shape, config.encoder_dropout, fold(seed, 3))
        self.embedded = network.embed(batch, domain, self._kept)
        self._dropped = dropout(self.embedded, config.dropout, fold(seed, 0))

    @functools.cached_property
    def latents(self) -> dict[str, tf.Tensor]:
        """Each encoder's output by its role. [B, T, latent_size]"""
        return self._network.encode(self._dropped, self.batch.lengths, self.domain)

    @staticmethod
    def encode_together(passes: Sequence[ForwardPass]) -> None:
        """Gives the passes their latents from one batch. Their domains must share every encoder."""
        sizes, steps = zip(*(tf.unstack(tf.shape(x.batch.words)) for x in passes), strict=True)
        longest, network = functools.reduce(tf.maximum, steps), passes[0]._network
        padded = [
            tf.pad(each._dropped, [[0, 0], [0, longest - own], [0, 0]])
            for each, own in zip(passes, steps, strict=True)
        ]
        inputs = tf.ensure_shape(tf.concat(padded, 0), [None, None, network.input_size])
        lengths = tf.concat([each.batch.lengths for each in passes], 0)
        latents, start = network.encode(inputs, lengths, passes[0].domain), 0
        for each, size, own in zip(passes, sizes, steps, strict=True):
            each.latents = {role: x[start : start + size, :own] for role, x in latents.items()}
            start += size

    @functools.cached_property
    def features(self) -> tf.Tensor:
        """What the CRF reads. [B, T, width]"""
        joined = self._network.join(self.latents)
        return dropout(joined, self._network.config.dropout, fold(self.seed, 1))

    @functools.cached_property
    def scores(self) -> tuple[tf.Tensor, tf.Tensor]:
        """The CRF's emissions and transitions."""
        return self._network.read_out(self.features, self.batch, self.domain, self._kept)

    def at_tokens(self, role: str) -> tf.Tensor:
        """The latents of the encoder with that `role`, at every real token. [N, latent_size]"""
        return self.once(role, lambda: tf.boolean_mask(self.latents[role], self.real))

    @functools.cached_property
    def real(self) -> tf.Tensor:
        """True at tokens, and False at padding. [B, T]"""
        return tf.sequence_mask(self.batch.lengths, tf.shape(self.batch.words)[1])

    @functools.cached_property
    def _chosen(self) -> tf.Tensor:
        positions = tf.where(tf.reshape(self.real, [-1]))[:, 0]
        chosen = choose(tf.size(positions), self._network.config.mi_tokens, fold(self.seed, 2))
        return tf.gather(positions, chosen)

    def sampled(self, values: tf.Tensor) -> tf.Tensor:
        """`values` [B, T, width] at up to `mi_tokens` real tokens, in random order. [N, width]

        Every call takes the same tokens.
        """
        return self.once(
            values.ref(), lambda: tf.gather(tf.reshape(values, [-1, values.shape[2]]), self._chosen)
        )

    def once(self, key: object, compute: Callable[[], tf.Tensor]) -> tf.Tensor:
        """What `compute` gave when `key` was first asked for. This is how losses share work."""
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]
