import numpy as np
import pytest

import ddn
from benchmarks.states.corpora import as_penn
from benchmarks.states.variants import Variant
from seqtag import Sentence
from seqtag.corpora import demo


def test_compounds_are_joined_and_tagged_as_the_targets_do():
    words = "a blue - chip stock went to sell - off ( twice )"
    tags = "DT JJ HYPH NN NN VBD IN NN HYPH NN -LRB- RB -RRB-"
    joined = as_penn(Sentence(words.split(), tags.split()))
    assert " ".join(joined.tokens) == "a blue-chip stock went to sell-off ( twice )"
    assert " ".join(joined.tags) == "DT JJ NN VBD TO NN ( RB )"


def test_the_weights_0_and_1_give_the_hmm_and_the_ddn():
    source, text = demo.syntax("source", "train", 60), demo.syntax("target", "train", 60)

    def curve(kind, **given):
        model = kind(n_states=6, n_iter=4, init="random", random_state=0, **given)
        return model.fit(source, [each.tags for each in source], text).log_likelihoods_

    assert curve(Variant, weight=0) == pytest.approx(curve(ddn.HMM))
    assert curve(Variant, weight=1) == pytest.approx(curve(ddn.DDN))
    assert not np.allclose(curve(Variant, weight=4), curve(ddn.DDN))
