"""The statistics network T of Eq. 20."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense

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
        self.hidden = dense(self.hidden_size, self.hidden_size, "relu")
        self.readout = dense(self.hidden_size, 1)
        self.built = True

    def call(self, pairs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Scores [N] of the pairs [N, features], and of each a with the row before's b.

        The rows must be in random order, so that the latter sample the product of the marginals.
        """
        first, second = tf.split(pairs, [self.first_size, -1], axis=1)
        first, second = self.first(first), self.second(second)
        both = tf.concat([first + second, first + tf.roll(second, 1, axis=0)], axis=0)
        scores = self.readout(self.hidden(tf.nn.relu(both)))[:, 0]
        joint, marginal = tf.split(_LIMIT * tf.tanh(scores / _LIMIT), 2)
        return joint, marginal
