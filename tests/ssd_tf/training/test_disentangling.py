"""The two losses that `ssd_plus` adds, and what they do to data whose factors are known."""

import random

import numpy as np
import pytest
import tensorflow as tf

import ssd_tf
from seqtag import Sentence
from ssd_tf import probes
from ssd_tf.training.losses.correlation import squared_correlation
from ssd_tf.training.losses.domain_distance import fisher_distance

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(size=(40, 3)), RANDOM.normal([1, 0, 0], [1, 2, 3], size=(25, 3))


def mahalanobis(a, b):
    covariance = (len(a) * np.cov(a.T, bias=True) + len(b) * np.cov(b.T, bias=True)) / 65
    gap = a.mean(axis=0) - b.mean(axis=0)
    return gap @ np.linalg.inv(covariance + 0.1 * np.trace(covariance) / 3 * np.eye(3)) @ gap


def test_the_distance_and_its_gradient_are_those_of_the_closed_form():
    a, b = tf.constant(A, tf.float32), tf.constant(B, tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(a)
        distance = fisher_distance(a, b)
    assert float(distance) == pytest.approx(mahalanobis(A, B), rel=1e-4)
    step = 1e-5 * RANDOM.normal(size=A.shape)
    change = (mahalanobis(A + step, B) - mahalanobis(A - step, B)) / 2
    assert np.sum(tape.gradient(distance, a) * step) == pytest.approx(change, rel=1e-3)


def test_the_correlation_is_pearsons():
    wanted = np.mean(np.corrcoef(A[:25].T, B.T)[:3, 3:] ** 2)
    assert float(squared_correlation(A[:25], B)) == pytest.approx(wanted)


def two_factors(ending, seed):
    """A word's stem decides its tag, and its ending shows its domain. Neither tells the other."""
    stems = {"O": ["ba", "de", "fi"], "B-X": ["ko", "lu"], "B-Y": ["mo", "nu"]}
    draw, sentences = random.Random(seed), []
    for _ in range(200):
        tags = draw.choices(list(stems), [3, 1, 1], k=8)
        sentences.append(Sentence([draw.choice(stems[tag]) + ending for tag in tags], tags))
    return sentences


@pytest.mark.slow
def test_ssd_plus_keeps_the_domain_in_z_alone_where_ssd_does_not():
    endings, found = {"source": "x", "target": "z"}, {}
    corpora = {domain: two_factors(ending, 0) for domain, ending in endings.items()}
    # The last sentence cannot be got right, so that no perfect score ends training early.
    dev = [*two_factors("z", 1), Sentence(["baz"], ["B-X"])]
    options = {"preset": "smoke", "rounds": 12, "eval_steps": 10**6, "learning_rate": 0.005}
    for method in ("ssd", "ssd_plus"):
        tagger = ssd_tf.train(**corpora, dev=dev, method=method, **options)
        unseen = {d: two_factors(ending, f"unseen {d}") for d, ending in endings.items()}
        latents = {domain: probes.latents(tagger, text, domain) for domain, text in unseen.items()}
        found[method] = probes.measure(latents) | {"f1": tagger.summary["dev"]["f1"]}
    papers, ours = found.values()
    assert min(papers["f1"], ours["f1"]) > 99, found
    assert ours["domain_from_z"] > 85, found
    assert ours["domain_from_v"] < 65 < 90 < papers["domain_from_v"], found
    assert ours["mi_z_v"] < 1 < papers["mi_z_v"], found
