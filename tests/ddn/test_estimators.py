import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import ddn
from ddn.em.lexicon import DIGITS, RARE, Lexicon
from ddn.representations.describe import describe_states
from seqtag import Sentence, UserError
from seqtag.corpora import demo

LABELLED = [Sentence(s.tokens, s.columns["pos"]) for s in demo.syntax("source", "train", 200)]
WORDS, TAGS = [s.tokens for s in LABELLED], [s.tags for s in LABELLED]
MORE = [s.tokens for s in demo.syntax("target", "train", 300)]


def test_the_hmm_is_hmmlearns():
    settings = {"tol": None, "smoothing": 0, "dtype": "float64", "random_state": 0}
    start, ours = ddn.HMM(6, 1, **settings).fit(WORDS), ddn.HMM(6, 6, **settings).fit(WORDS)
    theirs = CategoricalHMM(6, n_iter=5, tol=-np.inf, init_params="", n_features=len(ours.words_))
    theirs.startprob_, theirs.transmat_ = start.start_, start.transitions_
    theirs.emissionprob_ = start.emissions_
    data = np.concatenate(ours.lexicon_.encode(WORDS))[:, None], [len(s) for s in WORDS]
    theirs.fit(*data)
    np.testing.assert_allclose(ours.log_likelihoods_[1:], theirs.monitor_.history)
    np.testing.assert_allclose(ours.start_, theirs.startprob_, atol=1e-8)
    np.testing.assert_allclose(ours.transitions_, theirs.transmat_, atol=1e-8)
    np.testing.assert_allclose(ours.emissions_, theirs.emissionprob_, atol=1e-8)
    assert ours.score(WORDS) == pytest.approx(theirs.score(*data))
    np.testing.assert_array_equal(np.concatenate(ours.transform(WORDS)), theirs.predict(*data))
    posteriors = np.concatenate(ours.predict_proba(WORDS))
    np.testing.assert_allclose(posteriors, theirs.predict_proba(*data), atol=1e-6)


@pytest.mark.parametrize("init", ["random", "tags"])
def test_the_hmms_likelihood_never_falls(init):
    model = ddn.HMM(12, 30, init=init, tol=None, random_state=1).fit(WORDS, TAGS, MORE)
    assert len(model.log_likelihoods_) == 30
    assert (np.diff(model.log_likelihoods_) > 0).all()


def test_a_ddn_with_no_labels_is_the_hmm_and_with_labels_is_not():
    hmm, network = (kind(8, 5, init="random", random_state=0) for kind in (ddn.HMM, ddn.DDN))
    hmm.fit(WORDS + MORE)
    for arguments in ([WORDS + MORE], [WORDS, None, MORE], [[], [], WORDS + MORE]):
        np.testing.assert_array_equal(network.fit(*arguments).emissions_, hmm.emissions_)
    assert not np.allclose(network.fit(WORDS, TAGS, MORE).emissions_, hmm.emissions_, atol=1e-4)


def test_threads_and_precision_change_only_rounding():
    one = ddn.DDN(8, 4, random_state=0, dtype="float64").fit(WORDS, TAGS, MORE)
    for changes in ({"n_jobs": 3}, {"dtype": "float32"}):
        other = clone(one).set_params(**changes).fit(WORDS, TAGS, MORE)
        np.testing.assert_allclose(other.emissions_, one.emissions_, atol=1e-4)


def test_ten_thousand_tokens_do_not_underflow():
    words, tags = ([x for row in rows for x in row] * 10 for rows in (WORDS, TAGS))
    words, tags = words[:10_000], tags[:10_000]
    model = ddn.DDN(12, 2, random_state=0).fit([words], [tags])
    assert -1e5 < model.log_likelihoods_[0] < model.log_likelihoods_[1] < 0
    np.testing.assert_allclose(model.predict_proba([words])[0].sum(axis=1), 1, atol=1e-3)
    assert len(model.transform([words])[0]) == 10_000


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("tags", [None, [["A", "B", "C"]], [["A", "B", "A"]], [["A", "A", "A"]]])
def test_unused_states_and_unseen_words_give_no_nan(tags, smoothing):
    model = ddn.DDN(80, 30, min_count=1, smoothing=smoothing, tol=None, random_state=0)
    model.fit([["one", "two", "three"]], tags)
    text = [["never", "three", "three", "one", "42"], []]
    assert np.isfinite(model.score(text))
    np.testing.assert_allclose(model.predict_proba(text)[0].sum(axis=1), 1, atol=1e-4)
    assert [len(path) for path in model.transform(text)] == [5, 0]


def test_scikit_learns_conventions():
    model = ddn.DDN(n_states=5, l2=2.0, tol=0.5, random_state=0)
    assert clone(model).get_params() == model.get_params()
    assert model.get_params().keys() - ddn.HMM().get_params().keys() == {"l2", "newton_steps"}
    assert len({model, clone(model)}) == 2
    assert repr(ddn.DDN(5, l2=2.0)) == "DDN(l2=2.0, n_states=5)"
    with pytest.raises(NotFittedError):
        model.transform(WORDS)
    assert model.fit_transform(WORDS, TAGS) == clone(model).fit(WORDS, TAGS).transform(WORDS)
    assert len(model.log_likelihoods_) < model.n_iter
    with pytest.raises(UserError, match="n_states"):
        ddn.HMM(0).fit(WORDS)
    with pytest.raises(UserError, match="a tag a token"):
        model.fit(WORDS, TAGS[1:])


def test_a_words_own_posterior_is_bayes_rule_under_the_stationary_distribution():
    model = ddn.HMM(4, 3, init="random", random_state=0).fit(WORDS)
    values, vectors = np.linalg.eig(model.transitions_.T)
    joint = vectors[:, np.argmax(values.real)].real * model.emissions_[:, model.words_.index("the")]
    np.testing.assert_allclose(
        model._word_posteriors([["a", "the"]])[0][1], joint / joint.sum(), 1e-4
    )


def test_the_papers_vocabulary():
    lexicon = Lexicon.of([["a"] * 3 + ["b"] * 2 + ["1999"] * 3], 3, False)
    words = [lexicon.words[i] for i in lexicon.encode([["a", "b", "A", "1999", "7"]])[0]]
    assert words == ["a", RARE, RARE, DIGITS, DIGITS]


def test_states_that_start_from_tags_are_described_by_them():
    model = ddn.HMM(9, 3, random_state=0).fit(WORDS, TAGS, MORE)
    states = describe_states(model, LABELLED, [Sentence(tokens) for tokens in MORE])
    [determiner] = [state for state in states if state.tags[0][0] == "DT"]
    assert set(determiner.words[:3]) == {"the", "a", "this"}
    share = 100 * sum(tags.count("DT") for tags in TAGS) / sum(map(len, TAGS))
    assert determiner.source_share == pytest.approx(share, abs=0.5)  # A state is not a tag.
    assert sum(state.target_share for state in states) == pytest.approx(100)
