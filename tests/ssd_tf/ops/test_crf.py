import functools

import numpy as np
import pytest
import tensorflow as tf

from seqtag.tagging import decoding
from seqtag.text import schemes
from ssd_tf import layers
from ssd_tf.ops import crf, crf_doubling
from ssd_tf.ops.stack import KERAS_3, addons_text
from tests.enumeration import log_total, path_scores

LENGTHS = np.array([4, 1, 3], np.int32)
TAGS = ["O", "B-A", "I-A", "B-B", "I-B"]
PARTITIONS = {
    "double": crf.log_partition,
    "single": functools.partial(crf.log_partition, dtype=tf.float32),
    "doubling": crf_doubling.log_partition,
}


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


@pytest.mark.parametrize("scale", [1.0, 12.0])
@pytest.mark.parametrize("partition", PARTITIONS)
@pytest.mark.parametrize("pairwise", [False, True])
def test_the_partitions_gradient_is_the_marginals(pairwise, partition, scale):
    emissions, transitions, _ = problem(pairwise, scale)
    weights = np.array([1.0, 2.0, -0.5], np.float32)
    with tf.GradientTape() as tape:
        tape.watch([emissions, transitions])
        totals = PARTITIONS[partition](emissions, transitions, LENGTHS)
        weighted = weights * totals
    by_token, by_pair = np.zeros((3, 4, 3)), np.zeros((3, 4, 3, 3))
    for i, scores in enumerate(enumerated(emissions, transitions)):
        assert float(totals[i]) == pytest.approx(log_total(scores), abs=1e-5 * scale)
        for path, score in scores.items():
            chance = weights[i] * np.exp(score - log_total(scores))
            by_token[i, range(len(path)), path] += chance
            for t in range(1, len(path)):
                by_pair[i, t, path[t - 1], path[t]] += chance
    wanted = by_token, by_pair if pairwise else by_pair.sum(axis=(0, 1))
    for found, exact in zip(tape.gradient(weighted, [emissions, transitions]), wanted, strict=True):
        np.testing.assert_allclose(found, exact, atol=1e-5 * scale)


def under_iob2(partition, types, steps, scale):
    """The partition of random scores with illegal pairs, and its gradients."""
    layer = layers.CRF(["O", *(f"{part}-{i}" for i in range(types) for part in "BI")])
    scores = scale * tf.random.stateless_normal([3, steps, len(layer.tags)], [1, 2])
    given = [scores + tf.one_hot(0, steps)[:, None] * layer._first_penalty]
    given.append(tf.constant(layer._pair_penalty))
    with tf.GradientTape() as tape:
        tape.watch(given)
        totals = partition(*given, tf.constant([steps, 1, (steps + 1) // 2]))
    return totals, *tape.gradient(totals, given)


@pytest.mark.parametrize(("types", "steps"), [(2, 1), (2, 2), (2, 17), (11, 64), (150, 9)])
def test_a_gpus_partition_is_the_one_in_double_precision(types, steps):
    single, double = (under_iob2(PARTITIONS[x], types, steps, 8.0) for x in ("doubling", "double"))
    for found, exact in zip(single, double, strict=True):
        np.testing.assert_allclose(found, exact, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("types", [2, 150])
def test_scores_beyond_single_precision_still_give_each_token_a_distribution(types):
    totals, by_token, by_pair = under_iob2(crf_doubling.log_partition, types, 12, 300.0)
    assert np.isfinite(totals).all()
    assert np.isfinite(by_pair).all()
    np.testing.assert_allclose(np.sum(by_token[0], axis=1), 1, atol=1e-2)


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
