"""Training a span model's head and types on a task, and perhaps its adapters too."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from seqtag.tagging.places import Places
from seqtag.text.sentence import Tokens
from ssd_tf.config.spans import SpanConfig
from ssd_tf.encoders import adapters
from ssd_tf.encoders.trainable import PIECES_SPEC, TrainableEncoder
from ssd_tf.encoders.word_pieces import Pieces
from ssd_tf.methods.spans.lessons import Lesson, Lessons
from ssd_tf.methods.spans.memory import Anchor, Rehearsal
from ssd_tf.model.span_head import CANDIDATES_SPEC, SpanHead, dropout_mask, span_loss
from ssd_tf.ops import device
from ssd_tf.ops.stack import Function
from ssd_tf.training.optimizer import LazyAdam
from ssd_tf.training.resumable import run_steps

TYPES = "types"


class Schedule(NamedTuple):
    """How many `steps` to make, and the `share` of their rates that layers and adapters get.

    The types of the rows that are `held` must stay as they are.
    """

    steps: int
    share: float
    held: Sequence[int]


class Frozen:
    """An encoder that stays as it is, so that each sentence's `features` are computed once."""

    spec = tf.TensorSpec([None, None], tf.float16)

    def __init__(self, features: Mapping[tuple[str, ...], np.ndarray]) -> None:
        self._features, self.variables = features, dict[str, tf.Variable]()

    def read(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """What a lesson holds of its sentences."""
        return np.concatenate([self._features[tuple(each)] for each in sentences])

    def vectors(self, lesson: Lesson) -> tf.Tensor:
        """The vectors of a lesson's words."""
        return tf.cast(lesson.words, tf.float32)


class Adapting:
    """An `encoder` with nothing merged into it, and adapters that learn from their `start`."""

    spec = PIECES_SPEC

    def __init__(self, encoder: TrainableEncoder, start: Mapping[str, np.ndarray]) -> None:
        encoder.load()
        self._encoder = encoder
        self._own = {name: tf.Variable(array) for name, array in start.items()}
        self.variables = {adapters.PREFIX + name: each for name, each in self._own.items()}

    def read(self, sentences: Sequence[Tokens]) -> Pieces:
        """What a lesson holds of its sentences."""
        return self._encoder.splitter.end_to_end(sentences)

    def vectors(self, lesson: Lesson) -> tf.Tensor:
        """The vectors of a lesson's words, with gradients."""
        count = tf.size(lesson.candidates.follows)
        return self._encoder.word_vectors(lesson.words, count, self._own)


def tuned(
    start: Mapping[str, np.ndarray],
    words: Frozen | Adapting,
    lessons: Lessons,
    schedule: Schedule,
    config: SpanConfig,
    seed: int,
    places: Places,
    run: str,
) -> tuple[dict[str, np.ndarray], int]:
    """The weights of `start` after training, and how many steps were made."""
    head, types = SpanHead.of(start), tf.Variable(start[TYPES])
    variables = {n: v for n, v in head.variables.items() if n.startswith("spans/")}
    variables |= words.variables | {TYPES: types}
    steps, slower, held = schedule
    rates = {TYPES: config.type_rate, adapters.PREFIX: slower * config.adapter_rate}
    rates[""] = slower * config.span_rate
    anchor = Anchor(start, start[TYPES], held)
    rehearsal = Rehearsal(start, lessons.courses[0].rows, anchor)
    optimizer = LazyAdam(variables, clip_norm=5.0, shares=rates)

    def train(lesson: Lesson, step: tf.Tensor, share: tf.Tensor) -> tf.Tensor:
        vectors = tf.ensure_shape(words.vectors(lesson), [None, head.width])
        draw = tf.stack([seed % 2**31, step])
        kept = dropout_mask(vectors, config.span_dropout, draw)
        scores = head.scores(vectors, lesson.candidates, types, kept)
        loss = span_loss(scores, lesson.asked, lesson.gold, lesson.weights)
        loss += anchor.loss(scores, vectors, lesson.candidates, kept)
        loss = (loss + rehearsal.loss(head, types, draw)) / config.span_batch
        optimizer.minimise(loss, share)
        return loss

    answers = tf.TensorSpec([None, None], tf.bool), tf.TensorSpec([None], tf.int32)
    spec = Lesson(words.spec, CANDIDATES_SPEC, *answers, tf.TensorSpec([None]))
    step: Callable[..., tf.Tensor]
    step = Function(train, [spec, tf.TensorSpec([], tf.int32), tf.TensorSpec([])])
    state = variables | optimizer.state
    with device.memory_set_by({"span_batch": config.span_batch}):
        done = run_steps(
            "training", steps, lambda i: lessons.lesson(i, words.read), step, state, places, run
        )
    return dict(start) | {name: variable.numpy() for name, variable in variables.items()}, done
