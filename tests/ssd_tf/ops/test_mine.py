import numpy as np
import pytest
import tensorflow as tf

from ssd_tf import layers
from ssd_tf.model.network import build
from ssd_tf.ops import mine
from ssd_tf.ops.stack import keras
from ssd_tf.training.optimizer import LazyAdam


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.9])
def test_mine_finds_the_information_of_correlated_gaussians(correlation):
    dimensions, random = 2, np.random.default_rng(0)
    keras.utils.set_random_seed(0)
    critic, average = layers.Critic(dimensions, 32), tf.Variable(0.0)
    optimizer = LazyAdam(build("critic", critic, 2 * dimensions), clip_norm=5.0)

    def pairs(count):
        a, noise = random.normal(size=(2, count, dimensions)).astype(np.float32)
        return np.hstack([a, correlation * a + (1 - correlation**2) ** 0.5 * noise])

    @tf.function(autograph=False)
    def step(batch):
        loss = mine.critic_loss(*critic(batch), average)
        optimizer.minimise(loss, 0.003)

    for _ in range(700):
        step(pairs(512))
    exact = -dimensions / 2 * np.log(1 - correlation**2)
    assert float(mine.lower_bound(*critic(pairs(50_000)))) == pytest.approx(exact, abs=0.06)


def test_the_critics_gradient_divides_by_the_moving_average():
    marginal, average = tf.Variable([0.0, 1.0]), tf.Variable(np.log(5.0), dtype=tf.float32)
    with tf.GradientTape() as tape:
        loss = mine.critic_loss(tf.zeros(2), marginal, average)
    moved = 0.9 * 5 + 0.1 * (1 + np.e) / 2
    assert np.exp(average.numpy()) == pytest.approx(moved)
    np.testing.assert_allclose(tape.gradient(loss, marginal), np.exp([0, 1]) / 2 / moved, rtol=1e-5)


def test_large_scores_do_not_overflow():
    assert float(mine.lower_bound(tf.fill([4], 1000.0), tf.fill([4], 998.0))) == pytest.approx(
        2, abs=1e-3
    )
