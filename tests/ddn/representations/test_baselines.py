"""What sets each of the DDN paper's other systems apart."""

import itertools

import numpy as np
import pytest

import ssd_tf
from ddn.config import FeatureConfig
from ddn.representations import contrastive, projection
from seqtag import UserError
from seqtag.corpora import demo
from seqtag.system import progress

SOURCE, DEV = demo.syntax("source", "train", 200), demo.syntax("target", "dev", 100)
TEXT = demo.syntax("target", "train", 1500)
JOB = {"source": SOURCE, "dev": DEV, "unlabelled": TEXT, "preset": "smoke", "word_shape": "on"}


def contrast(start, transitions, evidence):
    def mass(rows):
        return sum(
            start[path[0]]
            * transitions[path[:-1], path[1:]].prod()
            * rows[range(len(path)), path].prod()
            for path in itertools.product(range(len(start)), repeat=len(rows))
        )

    total = 0
    for rows in evidence.transpose(1, 0, 2):
        order = list(range(len(rows)))
        swaps = [[*order[:t], t + 1, t, *order[t + 2 :]] for t in order[:-1]]
        total += np.log(mass(rows) / (mass(rows) + sum(mass(rows[swap]) for swap in swaps)))
    return total


@pytest.mark.parametrize("length", [1, 2, 5])
def test_contrastive_estimation_and_its_gradients_match_enumeration(length):
    random = np.random.default_rng(length)
    potentials = [np.exp(random.normal(size=shape)) for shape in (2, (2, 2), (length, 2, 2))]
    value, gradients = contrastive.gradients(*potentials)
    exact = contrast(*potentials)
    assert value == pytest.approx(exact, abs=1e-12)
    for array, gradient in zip(potentials, gradients, strict=True):
        for index in np.ndindex(array.shape):
            array[index] *= np.exp(1e-6)
            assert (contrast(*potentials) - exact) / 1e-6 == pytest.approx(
                gradient[index], abs=1e-5
            )
            array[index] /= np.exp(1e-6)


def test_plain_sem_climbs_its_objective_and_resumes_exactly():
    def chain(passes):
        return contrastive.ContrastiveChain(8, passes, init="random", random_state=0)

    whole, resumed = chain(4).fit(TEXT), chain(4)
    assert (np.diff(whole.log_likelihoods_) > 0).all()
    list(resumed._iterate(TEXT, None, (), chain(2).fit(TEXT)._state()))
    np.testing.assert_array_equal(resumed.emissions_, whole.emissions_)


def test_the_pivot_predictors_reach_the_known_optimum():
    """The modified Huber loss is least where the clipped score is 2 P(pivot) - 1."""
    random = np.random.default_rng(0)
    inputs = random.integers(5, size=(40_000, 2)) + np.array([0, 5])
    chance = np.array([0, 0.1, 0.5, 0.2, 0, 0.05, 0, 0, 0.3, 0.1])[inputs].sum(axis=1)
    answers = np.where(random.random(len(inputs)) < chance, 0, -1)
    scores = projection.predictors(inputs, answers, 10, 1)[inputs, 0].sum(axis=1) - 1
    np.testing.assert_allclose((scores.clip(-1, 1) + 1) / 2, chance, atol=0.03)


def test_a_pivot_is_frequent_in_every_domain():
    source, target = np.array([90, 5, 5, 0]), np.array([0, 10, 30, 60])
    config = FeatureConfig(pivots=2)
    assert projection.choose_pivots([source, target], config).tolist() == [1, 2]
    assert projection.choose_pivots([target], config).tolist() == [3, 2]
    with pytest.raises(UserError, match="no pivot"):
        projection.choose_pivots([source[[0, 3]], target[[0, 3]]], config)


def test_scl_carries_tags_across_and_aso_reads_the_target_alone():
    plain, scl, aso = (ssd_tf.train(**JOB, method=method) for method in ("crf", "scl", "aso"))
    assert scl.summary["dev"]["f1"] > plain.summary["dev"]["f1"] + 5
    text = [[sentence.tokens for sentence in TEXT]]
    alone = projection.fit(text, FeatureConfig.from_preset("smoke"), 0, progress.ignore)
    np.testing.assert_array_equal(aso.extractor.representation.projection.table, alone.table)
    assert len(scl.extractor.representation.projection.lexicon) > len(alone.lexicon)


def test_sem_crf_has_features_of_several_different_hmms():
    tagger = ssd_tf.train(**JOB, method="sem_crf", n_models=3, n_iter=2, posteriors=False)
    paths = [model.transform(DEV) for model in tagger.extractor.representation.states]
    assert all(a != b for a, b in itertools.combinations(paths, 2))
    assert {"state+0", "state2+0", "state3+0"} < {n.partition("=")[0] for n in tagger.crf.names}


def test_self_training_learns_the_texts_words_and_never_reads_its_tags():
    plain, taught = (ssd_tf.train(**JOB, method=method) for method in ("crf", "self_crf"))
    words = {f"word={token}" for sentence in TEXT for token in sentence.tokens}
    assert not words <= set(plain.crf.names)
    assert set(plain.crf.names) < set(taught.crf.names)
    assert words <= set(ssd_tf.train(**JOB, method="self_crf", keep_rare_words=True).crf.names)
    assert taught.known_words == plain.known_words
    bare = ssd_tf.train(**JOB | {"unlabelled": [s.tokens for s in TEXT]}, method="self_crf")
    assert bare.crf.model == taught.crf.model
