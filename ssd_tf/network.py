"""The layers that tagging needs: the input, the encoders and a CRF for each domain (Fig. 3)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from ssd_tf import layers
from ssd_tf.batches import Batch
from ssd_tf.config import NeuralConfig
from ssd_tf.methods import Method
from ssd_tf.vocabulary import Vocabulary


def batch_spec(width: int) -> Batch:
    """The signature of a batch, so that a `tf.function` is traced once for all shapes."""
    shapes = Batch([None, None], [None, None], [None, width], [None], [None], [None, None])
    return Batch(*(tf.TensorSpec(shape, tf.int32) for shape in shapes))


class Network:
    """Built layers, and their variables by the names that saved models use."""

    def __init__(
        self,
        config: NeuralConfig,
        method: Method,
        vocabulary: Vocabulary,
        tag_sets: Mapping[str, Sequence[str]],
    ) -> None:
        self.config, self.method, self.vocabulary = config, method, vocabulary
        self.input_size = config.word_size + config.char_filters
        self.latent_size = 2 * config.units
        self.variables: dict[str, tf.Variable] = {}

        self.words = layers.WordEmbedding(
            vocabulary.trained_size, len(vocabulary.frozen), config.word_size
        )
        self.variables |= build("words", self.words, None)
        self.characters = layers.CharCNN(
            vocabulary.alphabet_size, config.char_size, config.char_filters
        )
        self.variables |= build("characters", self.characters, config.char_width)
        heads = config.heads if method.attention else 0
        self.encoders = {
            role: layers.Encoder(config.units, heads, config.head_size, config.residual)
            for role in method.encoders
        }
        for role, encoder in self.encoders.items():
            self.variables |= build(f"encoder/{role}", encoder, None, self.input_size)
        crf = layers.PairwiseCRF if config.crf == "pairwise" else layers.CRF
        self.crfs = {domain: crf(tags) for domain, tags in tag_sets.items()}
        for domain, head in self.crfs.items():
            width = self.latent_size * len(self.encoders)
            self.variables |= build(f"crf/{domain}", head, None, width)

    def embed(self, batch: Batch) -> tf.Tensor:
        """Each word's vector beside its characters', Eq. 2. [B, T, input_size]"""
        spelled = tf.gather(self.characters(batch.windows, batch.owners), batch.spellings)
        return tf.concat([self.words(batch.words), spelled], axis=2)

    def encode(self, embedded: tf.Tensor, lengths: tf.Tensor) -> dict[str, tf.Tensor]:
        """Each encoder's latent variables by its role. [B, T, latent_size]"""
        return {role: encoder(embedded, lengths) for role, encoder in self.encoders.items()}

    def scores(self, batch: Batch, domain: str) -> tuple[tf.Tensor, tf.Tensor]:
        """The CRF's scores of z ⊕ v: Eq. 25, with both encoders as Fig. 3 has them."""
        latents = self.encode(self.embed(batch), batch.lengths)
        return self.crfs[domain](tf.concat(list(latents.values()), axis=2))

    def assign(self, values: Mapping[str, np.ndarray]) -> None:
        """Sets the variables that `values` names."""
        for name, value in values.items():
            self.variables[name].assign(value)


def build(name: str, layer: layers.base.Layer, *shape: int | None) -> dict[str, tf.Variable]:
    """Builds `layer` for a batch of inputs of `shape`, and returns its variables under `name`."""
    layer.build((None, *shape))
    return layer.variables_by_name(name)
