import doctest

import numpy as np

import ddn
from ddn.em import states
from ddn.representations.representation import Representation

TEXT = [list("abca"), [], list("bb"), list("cabd")]


def test_stored_states_infer_as_the_model_that_learned_them():
    model = ddn.DDN(3, 2, min_count=1, random_state=0).fit(TEXT, TEXT)
    [stored] = Representation.from_files(Representation([model]).files()).states
    for method in ("transform", "predict_proba", "_word_posteriors"):
        found = getattr(stored, method)(TEXT)
        assert list(map(len, found)) == [4, 0, 2, 4]
        np.testing.assert_equal(found, getattr(model, method)(TEXT))
    both = map(np.concatenate, (model.predict_proba(TEXT), model._word_posteriors(TEXT)))
    np.testing.assert_equal(stored._both_posteriors(TEXT), np.hstack([*both], dtype=np.float32))


def test_a_model_that_is_fitted_again_forgets_its_word_posteriors():
    model, fresh = (ddn.HMM(3, 2, min_count=1, random_state=0) for _ in range(2))
    model.fit([list("aaab")])._word_posteriors(TEXT)
    np.testing.assert_equal(*(each.fit(TEXT)._word_posteriors(TEXT) for each in (model, fresh)))


def test_the_examples_that_hmm_inherits_give_what_they_show():
    failed, attempted = doctest.testmod(states, extraglobs={"ddn": ddn})
    assert attempted and not failed
