"""The losses of Section 4, and the layers that exist only to compute them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import tensorflow as tf

from seqtag.tagging.tagger import SOURCE, TARGET
from ssd_tf import layers
from ssd_tf.config.methods import INVARIANT, SHARED, SPECIFIC
from ssd_tf.inputs.batches import Batch, TrainingBatches
from ssd_tf.model.network import Network, build
from ssd_tf.ops import mine

# The three terms of Eq. 24, by their names in TensorBoard, and the variables that each relates.
MI_TERMS = {
    "z_v": ("specific", "invariant"),
    "z_reconstruction": ("specific", "reconstruction"),
    "v_reconstruction": ("invariant", "reconstruction"),
}


class Sample(NamedTuple):
    """The paper's z, v and w′ at real tokens, in random order. Each is [N, features]."""

    specific: tf.Tensor
    invariant: tf.Tensor
    reconstruction: tf.Tensor


class Objective:
    """The losses that a network's method asks for.

    Every random choice is a function of `seed` [2], so a resumed run repeats an unbroken one.

    Attributes:
        model_variables: The paper's Θ, ψ and θ_d.
        critic_variables: The paper's Φ.
    """

    def __init__(self, network: Network, batches: Mapping[str, TrainingBatches]) -> None:
        self.network = network
        self._batch_sizes = {domain: each.mean_size for domain, each in batches.items()}
        config, method, latent = network.config, network.method, network.latent_size
        self.model_variables = {n: v for n, v in network.variables.items() if v.trainable}
        self.critic_variables: dict[str, tf.Variable] = {}
        self.critics: dict[str, layers.Critic] = {}
        if method.domain or method.adversary:
            self.domain_predictor = layers.DomainPredictor(config.hidden_size)
            self.model_variables |= build("domain_predictor", self.domain_predictor, None, latent)
        if method.reconstruction:
            self.decoder = layers.Decoder(config.hidden_size, network.input_size)
            self.model_variables |= build("decoder", self.decoder, 2 * latent)
        self._language_models = {}
        for domain, each in batches.items() if method.language_model else ():
            ranks = each.word_ranks(config.language_model_words)
            model = layers.LanguageModel(int(ranks.max()) + 2)  # One more is a sentence's edge.
            self._language_models[domain] = model, ranks
            self.model_variables |= build(f"language_model/{domain}", model, latent)
        if method.mutual_information:
            for term, (_, second) in MI_TERMS.items():
                width = latent + (network.input_size if second == "reconstruction" else latent)
                self.critics[term] = layers.Critic(latent, config.hidden_size)
                self.critic_variables |= build(f"critic/{term}", self.critics[term], width)

    def losses(
        self, batches: Mapping[str, Batch], seed: tf.Tensor, disentangle: bool
    ) -> dict[str, tf.Tensor]:
        """Each loss and estimate by its name in TensorBoard. "loss/total" is the one to descend.

        Args:
            batches: One for each domain. Losses are summed over them; estimates are averaged.
            disentangle: False leaves out reconstruction and MI, as pre-training does.
        """
        config = self.network.config
        values: dict[str, tf.Tensor] = {}
        for i, (domain, batch) in enumerate(batches.items()):
            for name, value in self._losses(domain, batch, fold(seed, i), disentangle).items():
                share = 1 if name.startswith("loss/") else 1 / len(batches)
                values[name] = values.get(name, 0.0) + share * value
        weights = {
            f"loss/tagging_{TARGET}": 1.0,
            f"loss/tagging_{SOURCE}": config.source_weight,
            "loss/domain": config.domain_weight,
            "loss/adversary": config.adversary_weight,
            "loss/language_model": config.language_model_weight,
            "loss/reconstruction": config.reconstruction_weight,
            "loss/mutual_information": config.mi_weight,
        }
        values["loss/total"] = sum(
            w * values[name] for name, w in weights.items() if name in values
        )
        return values

    def _losses(
        self, domain: str, batch: Batch, seed: tf.Tensor, disentangle: bool
    ) -> dict[str, tf.Tensor]:
        method, crf = self.network.method, self.network.crfs[domain]
        embedded, latents = self._encode(domain, batch, seed)
        features = self._dropout(self.network.join(latents), fold(seed, 1))
        likelihoods = crf.log_likelihood(crf(features), batch.tags, batch.lengths)
        # Eq. 11. Dividing by the mean size gives a sentence the same weight in any batch.
        values = {f"loss/tagging_{domain}": -tf.reduce_sum(likelihoods) / self._batch_sizes[domain]}
        if method.domain or method.adversary:
            judged = latents[SPECIFIC] if method.domain else _reverse_gradient(latents[SHARED])
            odds = self.domain_predictor(judged, batch.lengths) * (-1 if domain == SOURCE else 1)
            name = "loss/domain" if method.domain else "loss/adversary"
            values[name] = tf.reduce_mean(tf.nn.softplus(-odds))  # Eq. 15.
            values["domain/accuracy"] = tf.reduce_mean(tf.cast(odds > 0, tf.float32))
        if method.language_model:
            values["loss/language_model"] = self._language_model(domain, batch, features, seed)
        if not (disentangle and method.reconstruction):
            return values
        tokens = self._real_tokens(batch, seed)
        sample = self._sample(latents, tokens)
        # Eq. 13. With a gradient into its target, the embeddings would shrink to a constant.
        error = sample.reconstruction - tf.stop_gradient(_at(embedded, tokens))
        values["loss/reconstruction"] = tf.reduce_mean(tf.square(error))
        if method.mutual_information:
            bounds = {term: mine.lower_bound(*s) for term, s in self.critic_scores(sample).items()}
            values |= {f"mi/{term}": bound for term, bound in bounds.items()}
            # Eq. 24. Pushing a lower bound below zero would only fool the critic, hence the floor.
            values["loss/mutual_information"] = (
                tf.nn.relu(bounds["z_v"]) - bounds["z_reconstruction"] - bounds["v_reconstruction"]
            )
        return values

    def _language_model(
        self, domain: str, batch: Batch, states: tf.Tensor, seed: tf.Tensor
    ) -> tf.Tensor:
        """The loss of a sentence of this batch, estimated from a sample of its tokens."""
        model, ranks = self._language_models[domain]
        real, edge = tf.sequence_mask(batch.lengths, tf.shape(batch.words)[1]), model.words - 1
        words = tf.where(real, tf.gather(ranks, batch.words), edge)
        words = tf.pad(words, [[0, 0], [1, 1]], constant_values=edge)
        neighbours = tf.stack([words[:, :-2], words[:, 2:]], axis=2)
        tokens = self._real_tokens(batch, seed)
        losses = model(_at(states, tokens), _at(neighbours, tokens))
        size = tf.cast(tf.reduce_sum(batch.lengths), tf.float32) / self._batch_sizes[domain]
        return tf.reduce_mean(losses) * size

    def sample(self, domain: str, batch: Batch, seed: tf.Tensor) -> Sample:
        """What the critics train on: the batch's latents, just as a model step computes them."""
        return self._sample(self._encode(domain, batch, seed)[1], self._real_tokens(batch, seed))

    def critic_scores(self, sample: Sample) -> dict[str, tuple[tf.Tensor, tf.Tensor]]:
        """Each critic's scores of joint and of marginal pairs."""
        return {
            term: self.critics[term](tf.concat([getattr(sample, name) for name in pair], axis=1))
            for term, pair in MI_TERMS.items()
        }

    def _encode(
        self, domain: str, batch: Batch, seed: tf.Tensor
    ) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        kept, encoder = None, self.network.context.encoder
        if encoder:
            shape = tf.concat([tf.shape(batch.words), [encoder.width]], axis=0)
            kept = _dropout_mask(shape, self.network.config.encoder_dropout, fold(seed, 3))
        embedded = self.network.embed(batch, domain, kept)
        dropped = self._dropout(embedded, fold(seed, 0))
        return embedded, self.network.encode(dropped, batch.lengths, domain)

    def _real_tokens(self, batch: Batch, seed: tf.Tensor) -> tf.Tensor:
        """A random choice of positions in the flattened batch, never of padding."""
        real = tf.sequence_mask(batch.lengths, tf.shape(batch.words)[1])
        positions = tf.where(tf.reshape(real, [-1]))[:, 0]
        chosen = choose(tf.size(positions), self.network.config.mi_tokens, fold(seed, 2))
        return tf.gather(positions, chosen)

    def _sample(self, latents: Mapping[str, tf.Tensor], tokens: tf.Tensor) -> Sample:
        specific, invariant = _at(latents[SPECIFIC], tokens), _at(latents[INVARIANT], tokens)
        return Sample(specific, invariant, self.decoder(tf.concat([specific, invariant], axis=1)))

    def _dropout(self, inputs: tf.Tensor, seed: tf.Tensor) -> tf.Tensor:
        rate = self.network.config.dropout
        return inputs * _dropout_mask(tf.shape(inputs), rate, seed) if rate else inputs


def _dropout_mask(shape: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    # Drawing the mask is most of the cost, so each random word decides four units.
    size, dropped = tf.reduce_prod(shape), min(round(256 * rate), 255)
    words = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32, alg="philox")
    draws = tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size]
    return tf.cast(tf.reshape(draws, shape) >= dropped, tf.float32) * (256 / (256 - dropped))


def fold(seed: tf.Tensor, number: tf.Tensor | int) -> tf.Tensor:
    """Another seed, independent of `seed` and of those for other numbers."""
    return tf.random.experimental.stateless_fold_in(seed, tf.cast(number, seed.dtype), "philox")


def choose(size: tf.Tensor, count: int, seed: tf.Tensor) -> tf.Tensor:
    """Up to `count` distinct indices below `size`, in random order."""
    draws = tf.random.stateless_uniform([size], seed, alg="philox")
    return tf.math.top_k(draws, tf.minimum(size, count)).indices


def _reverse_gradient(values: tf.Tensor) -> tf.Tensor:
    """`values`, with the opposite gradient (Ganin and Lempitsky, 2015)."""
    return tf.stop_gradient(2 * values) - values


def _at(values: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
    return tf.gather(tf.reshape(values, [-1, values.shape[2]]), tokens)
