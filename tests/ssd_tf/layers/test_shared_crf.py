import numpy as np
import tensorflow as tf
from scipy.special import softmax

from ssd_tf import layers
from ssd_tf.ops import crf

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(2, 4, 3)).astype("float32")
SOURCE = tuple(tf.constant(RANDOM.normal(size=s), tf.float32) for s in ((2, 4, 3), (3, 3)))


def scores(tags, mapping):
    layer = layers.SharedCRF(tags, 3)
    layer.build(FEATURES.shape)
    layer.mapping.assign(np.array(mapping, "float32"))
    return layer(FEATURES, SOURCE)


def test_with_renamed_tags_it_starts_as_the_sources_crf():
    renaming = np.array([2, 0, 1], "int32")
    gold, lengths = RANDOM.integers(3, size=(2, 4), dtype="int32"), tf.constant([4, 3])
    ours = crf.log_likelihood(*scores("abc", np.eye(3)[renaming]), renaming[gold], lengths)
    np.testing.assert_allclose(ours, crf.log_likelihood(*SOURCE, gold, lengths), rtol=1e-5)


def test_merged_tags_add_their_probabilities():
    emissions, _ = scores("ab", [[1, 0], [1, 0], [0, 1]])
    source = softmax(SOURCE[0], axis=2)
    np.testing.assert_allclose(np.exp(emissions[..., 0]), source[..., :2].sum(axis=2), rtol=1e-5)
