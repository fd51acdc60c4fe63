"""The label layer helps where only the labels can.

Markers and nouns alternate, and each is drawn independently, so the text gives an HMM no reason to
remember a marker. A noun's tag is decided by its marker, which the paper's CRF can see only through
the states. The target's nouns occur in no labelled sentence.
"""

import random

import pytest

import ssd_tf
from seqtag import Sentence

TAG_AFTER = {"to": "GOAL", "into": "GOAL", "from": "ORIGIN", "off": "ORIGIN"}


def drawn(domain, count, generator):
    for _ in range(count):
        markers = generator.choices(list(TAG_AFTER), k=3)
        words = [word for each in markers for word in (each, generator.choice(domain))]
        yield Sentence(words, [tag for each in markers for tag in ("MARKER", TAG_AFTER[each])])


@pytest.mark.parametrize("seed", [0, *(pytest.param(x, marks=pytest.mark.costly) for x in (1, 2))])
def test_the_ddn_tags_the_targets_nouns_and_the_hmm_guesses(seed):
    generator = random.Random(seed)
    source = list(drawn("abcdefgh", 300, generator))
    text = [Sentence(each.tokens) for each in drawn("stuvwxyz", 100, generator)]
    dev = list(drawn("stuvwxyz", 100, generator))

    def accuracy(method):
        settings = {"n_states": 4, "n_iter": 100, "tol": 0, "features": "paper", "seed": seed}
        tagger = ssd_tf.train(source=source, unlabelled=text, method=method, folds=0, **settings)
        return tagger.evaluate(dev)["accuracy"]

    assert accuracy("ddn") > 99
    assert accuracy("hmm") < 85  # The markers, and half of the nouns, make 75.
