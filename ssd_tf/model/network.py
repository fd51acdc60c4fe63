"""The layers that tagging needs: the input, the encoders and a CRF for each domain (Fig. 3)."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar, cast

import numpy as np
import tensorflow as tf

from seqtag.tagging.tagger import SOURCE, TARGET
from ssd_tf import layers
from ssd_tf.config.methods import PRIVATE, SHARED, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.trainable import PIECES_SPEC, TrainableEncoder
from ssd_tf.inputs.batches import Batch
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context
from ssd_tf.ops.stack import initialising_from, variable

_L = TypeVar("_L", bound=layers.base.Layer)


class Network:
    """Built layers, and their variables by the names that saved models use.

    `seed` decides the initial weights.

    Attributes:
        pretrained: The context's encoder, if it has one.
        reads_vectors: Whether the target's CRF also reads the pretrained encoder's vectors. They
            tell new types apart, of which the source has taught the layers between nothing.
    """

    def __init__(
        self,
        config: NeuralConfig,
        method: Method,
        vocabulary: Vocabulary,
        tag_sets: Mapping[str, Sequence[str]],
        context: Context,
        seed: int = 0,
    ) -> None:
        self.config, self.method, self.vocabulary = config, method, vocabulary
        self.context, self.pretrained = context, cast("TrainableEncoder | None", context.encoder)
        self.input_size = (
            config.word_size + config.char_filters + sum(context.fixed_widths.values())
        )
        self.input_size += config.encoder_size if self.pretrained else 0
        self.latent_size = 2 * config.units
        frozen = self.pretrained is not None and not self.pretrained.variables
        self.reads_vectors = method.few_labels and frozen
        self.variables: dict[str, tf.Variable] = {}
        self._generator = random.Random(seed)
        with self.initialising():
            self._add_layers(tag_sets)

    def initialising(self) -> contextlib.AbstractContextManager[None]:
        """Layers that are built within this get their initial weights from the network's seed."""
        return initialising_from(self._generator)

    def _add_layers(self, tag_sets: Mapping[str, Sequence[str]]) -> None:
        config, method, vocabulary = self.config, self.method, self.vocabulary
        sizes = vocabulary.trained_size, len(vocabulary.frozen), config.word_size
        self.words = self.source_words = self._add("words", layers.WordEmbedding(*sizes), None)
        if method.hierarchical and SOURCE in tag_sets:
            self.source_words = self._add("source_words", layers.WordEmbedding(*sizes), None)
        reader = layers.CharLSTM if method.hierarchical else layers.CharCNN
        sizes = vocabulary.alphabet_size, config.char_size, config.char_filters
        self.characters = self._add("characters", reader(*sizes), config.char_width)

        if self.pretrained:
            projection = layers.Projection(config.encoder_size)
            self.projection = self._add("context", projection, None, self.pretrained.width)
            self.variables |= self.pretrained.variables

        heads = config.heads if method.attention else 0
        self.encoders = {
            name: self._add(
                f"encoder/{name}",
                layers.Encoder(config.units, heads, config.head_size, config.residual),
                *(None, self.input_size),
            )
            for name in dict.fromkeys(_name(r, d) for d in tag_sets for r in method.encoders)
        }
        if method.adapters:
            before, after = layers.BiLSTM((self.input_size + 1) // 2), layers.BiLSTM(config.units)
            self.before = self._add("adapter/before", before, None, self.input_size)
            self.after = self._add("adapter/after", after, None, self.latent_size)

        crf = layers.PairwiseCRF if config.crf == "pairwise" else layers.CRF
        width = self.latent_size * (1 if PRIVATE in method.encoders else len(method.encoders))
        self.crfs: dict[str, layers.CRF] = {}
        for domain, tags in tag_sets.items():
            layer, size = crf(tags, config.compiled_crf), width
            if domain == TARGET and method.shared_labels:
                layer = layers.SharedCRF(tags, len(tag_sets[SOURCE]), config.compiled_crf)
            if domain == TARGET and self.pretrained and self.reads_vectors:
                size += self.pretrained.width
            self.crfs[domain] = self._add(f"crf/{domain}", layer, None, size)

    def _add(self, name: str, layer: _L, *shape: int | None) -> _L:
        self.variables |= build(name, layer, *shape)
        return layer

    @property
    def batch_spec(self) -> Batch:
        """The signature of a batch, so that a `tf.function` is traced once for all shapes."""
        shapes = [None, None], [None, None], [None, self.config.char_width], [None], [None]
        ids = [tf.TensorSpec(shape, tf.int32) for shape in (*shapes, [None, None])]
        extras = {n: tf.TensorSpec([None, None, w]) for n, w in self.context.fixed_widths.items()}
        if self.pretrained and self.pretrained.variables:
            extras["pieces"] = PIECES_SPEC
        elif self.pretrained:
            extras["vectors"] = tf.TensorSpec([None, None, self.pretrained.width], tf.float16)
        return Batch._make([*ids, extras])

    def embed(self, batch: Batch, domain: str, kept: tf.Tensor | None = None) -> tf.Tensor:
        """Each word's vector beside its characters' (Eq. 2), and any context. [B, T, input_size]

        `kept` is the dropout mask of a pretrained encoder's vectors.
        """
        words = self.source_words if domain == SOURCE else self.words
        spelled = tf.gather(self.characters(batch.windows, batch.owners), batch.spellings)
        parts = [words(batch.words), spelled, *map(batch.extras.get, self.context.fixed_widths)]
        if self.pretrained:
            parts.append(self.projection(self._vectors(batch), kept))
        return tf.concat(parts, axis=2)

    def _vectors(self, batch: Batch) -> tf.Tensor:
        """The pretrained encoder's vectors, from the batch if it has them. [B, T, width]"""
        if self.pretrained is None or "vectors" in batch.extras:
            return tf.cast(batch.extras["vectors"], tf.float32)
        shape = tf.shape(batch.words)
        flat = self.pretrained.word_vectors(batch.extras["pieces"], shape[0] * shape[1])
        return tf.reshape(flat, [shape[0], shape[1], self.pretrained.width])

    def encode(self, embedded: tf.Tensor, lengths: tf.Tensor, domain: str) -> dict[str, tf.Tensor]:
        """Each encoder's latent variables by its role. [B, T, latent_size]"""
        if self.method.adapters:
            adapted = self.before(embedded, lengths)[:, :, : self.input_size]
            return {SHARED: self.after(self.encoders[SHARED](adapted, lengths), lengths)}
        roles = self.method.encoders
        return {role: self.encoders[_name(role, domain)](embedded, lengths) for role in roles}

    def join(self, latents: Mapping[str, tf.Tensor]) -> tf.Tensor:
        """What the CRF reads. For SSD that is z ⊕ v: Eq. 25, with both encoders as in Fig. 3."""
        parts = list(latents.values())
        return tf.add_n(parts) if PRIVATE in latents else tf.concat(parts, axis=2)

    def scores(self, batch: Batch, domain: str) -> tuple[tf.Tensor, tf.Tensor]:
        """The CRF's scores."""
        latents = self.encode(self.embed(batch, domain), batch.lengths, domain)
        return self.read_out(self.join(latents), batch, domain)

    def read_out(
        self, features: tf.Tensor, batch: Batch, domain: str, kept: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The CRF's scores, given the joined latents. `kept` is as for `embed`."""
        own = features
        if domain == TARGET and self.reads_vectors:
            vectors = self.projection.standardised(self._vectors(batch), kept)
            own = tf.concat([features, vectors], axis=2)
        if domain == TARGET and self.method.shared_labels:
            source = self.crfs[SOURCE]
            return self.crfs[TARGET](own, (source(features)[0], variable(source.transitions)))
        return self.crfs[domain](own)

    def assign(self, values: Mapping[str, np.ndarray]) -> None:
        """Sets the variables that `values` names."""
        for name, value in values.items():
            self.variables[name].assign(value)


def mean_scores(
    networks: Sequence[Network], batches: Sequence[Batch], domain: str
) -> list[tf.Tensor]:
    """The mean of each network's scores of its batch, which is a CRF's scores too."""
    each = (network.scores(b, domain) for network, b in zip(networks, batches, strict=True))
    return [sum(rest, first) / len(networks) for first, *rest in zip(*each, strict=True)]


def _name(role: str, domain: str) -> str:
    return f"{role}_{domain}" if role == PRIVATE else role


def build(name: str, layer: layers.base.Layer, *shape: int | None) -> dict[str, tf.Variable]:
    """Builds `layer` for a batch of inputs of `shape`, and returns its variables under `name`."""
    layer.build((None, *shape))
    return layer.variables_by_name(name)
