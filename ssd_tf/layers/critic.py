"""The statistics network T of Eq. 20."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense
from ssd_tf.ops.stack import variable

_LIMIT = 10.0


class Critic(Layer):
    """A perceptron on a ⊕ b that scores pairs for MINE (Belghazi et al., 2018).

    Scores are squashed into ±10. Any function gives a valid bound, and w′ is a function of z and
    v, so an unbounded critic would chase an infinite quantity.

    Args:
        first_size: The width of a; the rest of the input is b.
        hidden_size: The width of both hidden layers.

    Example:
        >>> joint, marginal = Critic(first_size=2, hidden_size=8)(tf.ones([7, 5]))
        >>> joint.shape, marginal.shape
        (TensorShape([7]), TensorShape([7]))
    """

    def __init__(self, first_size: int, hidden_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.first_size, self.hidden_size = first_size, hidden_size

    def build(self, input_shape: Shape) -> None:
        self.first = dense(self.first_size, self.hidden_size)
        self.second = dense((input_shape[-1] or 0) - self.first_size, self.hidden_size)
        self.hidden = dense(self.hidden_size, self.hidden_size)
        self.readout = dense(self.hidden_size, 1)
        self.built = True

    def call(self, pairs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Scores [N] of the pairs [N, features], and of each a with the row before's b.

        The rows must be in random order, so that the latter sample the product of the marginals.
        """
        joint, marginal = side_by_side([self], [tf.split(pairs, [self.first_size, -1], axis=1)])
        return joint[0], marginal[0]


def side_by_side(
    critics: Sequence[Critic], pairs: Sequence[Sequence[tf.Tensor]]
) -> tuple[tf.Tensor, tf.Tensor]:
    """What each of C critics gives for its (a, b), in about the operations that one takes. [C, N]

    Example:
        >>> critic = Critic(first_size=2, hidden_size=8)
        >>> critic.build((None, 5))
        >>> side_by_side([critic] * 3, [(tf.ones([7, 2]), tf.ones([7, 3]))] * 3)[0].shape
        TensorShape([3, 7])
    """

    def through(layers: Sequence[Any], inputs: tf.Tensor) -> tf.Tensor:
        kernels = tf.stack([variable(layer.kernel) for layer in layers])
        biases = tf.stack([variable(layer.bias) for layer in layers])
        return inputs @ kernels + tf.expand_dims(biases, 1)

    first = tf.stack([each.first(a) for each, (a, _) in zip(critics, pairs, strict=True)])
    second = tf.stack([each.second(b) for each, (_, b) in zip(critics, pairs, strict=True)])
    both = tf.nn.relu(tf.concat([first + second, first + tf.roll(second, 1, axis=1)], axis=1))
    hidden = tf.nn.relu(through([each.hidden for each in critics], both))
    scores = tf.squeeze(through([each.readout for each in critics], hidden), 2)
    joint, marginal = tf.split(_LIMIT * tf.tanh(scores * (1 / _LIMIT)), 2, axis=1)
    return joint, marginal
