"""Training the adapters and the span layers on the priming corpora."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from seqtag.system.checkpoint import fingerprint
from seqtag.system.progress import ignore
from seqtag.tagging.places import Places
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.encoders import adapters, transformer
from ssd_tf.encoders.hub import Located
from ssd_tf.encoders.trainable import PIECES_SPEC, TrainableEncoder
from ssd_tf.inputs.candidates import Example
from ssd_tf.model.span_head import CANDIDATES_SPEC, SpanHead, dropout_mask, span_loss
from ssd_tf.ops import device
from ssd_tf.ops.stack import Function
from ssd_tf.priming.episodes import Episode, Episodes
from ssd_tf.priming.nouns import Guesses
from ssd_tf.training.optimizer import LazyAdam
from ssd_tf.training.resumable import run_steps

_NUMBERS, _TABLE = tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, None])
_EPISODE_SPEC = Episode(
    *(PIECES_SPEC, CANDIDATES_SPEC, PIECES_SPEC, tf.TensorSpec([None, None], tf.bool)),
    *(_NUMBERS, _NUMBERS, _NUMBERS, _TABLE, tf.TensorSpec([None])),
)
_SAMPLE = 40  # Sentences of each corpus, on which the encoder's units are measured.


def prime(
    located: Located,
    corpora: Mapping[str, Sequence[Example]],
    guesses: Guesses,
    config: PrimingConfig,
    seed: int,
    places: Places,
) -> dict[str, np.ndarray]:
    """The weights of the adapters and of the head, by their stored names."""
    encoder = TrainableEncoder(located, config.blocks, 0)
    head = SpanHead(encoder.width, config.head_units, seed)
    sample = [x.tokens for each in corpora.values() for x in each[:: 1 + len(each) // _SAMPLE]]
    head.standardise_by(np.concatenate(encoder.features(sample, None, ignore)))
    fresh = adapters.fresh(encoder.weights, config.rank, seed)
    own = {name: tf.Variable(array) for name, array in fresh.items()}
    weights = transformer.frozen(encoder.weights, device.fastest_type()) | own
    variables = head.variables | {adapters.PREFIX + name: each for name, each in own.items()}
    optimizer = LazyAdam({n: v for n, v in variables.items() if v.trainable}, clip_norm=1.0)

    def train(episode: Episode, step: tf.Tensor, share: tf.Tensor) -> tf.Tensor:
        words = encoder.word_vectors(episode.pieces, tf.size(episode.candidates.follows), weights)
        types = head.types(encoder.word_vectors(episode.names, tf.size(episode.priors), weights))
        kept = dropout_mask(words, config.input_dropout, tf.stack([seed, step]))
        scores = head.scores(words, episode.candidates, types, kept)
        loss = span_loss(scores, tf.gather(episode.views, episode.view), episode.gold)
        ranked = tf.nn.log_softmax(tf.gather(scores, episode.mentions) + episode.priors)
        loss -= config.noun_weight * tf.reduce_sum(episode.guesses * ranked)
        optimizer.minimise(loss / config.batch, config.rate * share)
        return loss / config.batch

    sizes = {part: len(examples) for part, examples in corpora.items()}
    with device.memory_set_by({"batch": config.batch}):
        run_steps(
            "priming",
            config.steps,
            Episodes(corpora, guesses, encoder.splitter, config, seed),
            Function(train, [_EPISODE_SPEC, tf.TensorSpec([], tf.int32), tf.TensorSpec([])]),
            variables | optimizer.state,
            places,
            fingerprint([located.digest, dataclasses.asdict(config), seed, sizes]),
        )
    return {name: variable.numpy().astype(np.float16) for name, variable in variables.items()}
