import numpy as np
import pytest
import tensorflow as tf

from seqtag.tagging import decoding
from seqtag.text import schemes
from ssd_tf import layers
from ssd_tf.ops import crf
from ssd_tf.ops.stack import KERAS_3, addons_text
from tests.enumeration import log_total, path_scores

LENGTHS = np.array([4, 1, 3], np.int32)
TAGS = ["O", "B-A", "I-A", "B-B", "I-B"]


def problem(pairwise, scale=1.0):
    random = np.random.default_rng(0)
    emissions = scale * random.normal(size=(3, 4, 3))
    transitions = scale * random.normal(size=(3, 4, 3, 3) if pairwise else (3, 3))
    tags = random.integers(3, size=(3, 4), dtype=np.int32)
    return tf.constant(emissions, tf.float32), tf.constant(transitions, tf.float32), tags


def enumerated(emissions, transitions):
    for i, n in enumerate(LENGTHS):
        pairs = transitions if transitions.ndim == 2 else transitions[i, :n]
        yield path_scores(emissions[i, :n].numpy(), pairs.numpy())


@pytest.mark.parametrize("scale", [1.0, 50.0])
@pytest.mark.parametrize("pairwise", [False, True])
def test_the_likelihood_matches_enumeration(pairwise, scale):
    emissions, transitions, tags = problem(pairwise, scale)
    likelihoods = crf.log_likelihood(emissions, transitions, tags, LENGTHS).numpy()
    for i, scores in enumerate(enumerated(emissions, transitions)):
        exact = scores[tuple(tags[i, : LENGTHS[i]])] - log_total(scores)
        assert likelihoods[i] == pytest.approx(exact, abs=1e-5 * scale)


@pytest.mark.parametrize("pairwise", [False, True])
def test_the_partitions_gradient_is_the_marginals(pairwise):
    emissions, transitions, _ = problem(pairwise)
    with tf.GradientTape() as tape:
        tape.watch(emissions)
        total = crf.log_partition(emissions, transitions, LENGTHS)
    marginals = np.zeros((3, 4, 3))
    for i, scores in enumerate(enumerated(emissions, transitions)):
        for path, score in scores.items():
            marginals[i, range(len(path)), path] += np.exp(score - log_total(scores))
    np.testing.assert_allclose(tape.gradient(total, emissions), marginals, atol=1e-5)


@pytest.mark.skipif(KERAS_3, reason="tensorflow-addons runs on the paper stack only")
def test_ours_is_addons():
    emissions, transitions, tags = problem(pairwise=False)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([emissions, transitions])
        ours = crf.log_likelihood(emissions, transitions, tags, LENGTHS)
        theirs = addons_text.crf_log_likelihood(emissions, tags, LENGTHS, transitions)[0]
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    for source in (emissions, transitions):
        gradients = [tf.convert_to_tensor(tape.gradient(y, source)) for y in (ours, theirs)]
        np.testing.assert_allclose(*gradients, atol=1e-5)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", [layers.CRF, layers.PairwiseCRF])
def test_a_layer_shares_all_probability_among_legal_paths(kind, compiled):
    layer = kind(TAGS, compiled)
    features = tf.random.stateless_normal([1, 3, 4], [0, 0])
    paths = np.array(list(np.ndindex(5, 5, 5)), np.int32)
    scores = layer(tf.tile(features, [len(paths), 1, 1]))
    chances = np.exp(layer.log_likelihood(scores, paths, np.full(len(paths), 3, np.int32)))
    legal = np.array([schemes.convert(t) == t for t in ([TAGS[k] for k in p] for p in paths)])
    assert chances[legal].sum() == pytest.approx(1, abs=1e-5)
    assert chances[legal].min() > 0 == chances[~legal].max()


@pytest.mark.parametrize("kind", [layers.CRF, layers.PairwiseCRF])
def test_decoding_is_legal_whatever_the_scores(kind):
    layer = kind(TAGS)
    emissions, transitions = map(
        np.array, layer(1e6 * tf.random.stateless_normal([200, 6, 4], [0, 0]))
    )
    for i, own in enumerate(emissions):
        pairs = transitions[None] if transitions.ndim == 2 else transitions[i]
        tags = decoding.decode(decoding.CRFScores(own, pairs), TAGS, False).tags
        assert schemes.convert(tags) == tags


def test_ten_thousand_tokens_stay_finite():
    total = tf.function(crf.log_partition)(
        tf.fill([1, 10_000, 3], 5.0), tf.zeros([3, 3]), tf.constant([10_000])
    )
    assert float(total[0]) == pytest.approx(10_000 * (5 + np.log(3)))
