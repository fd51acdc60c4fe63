import numpy as np
import pytest

from seqtag.system.progress import ignore
from ssd_tf.encoders import casing
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.tokenizer import Tokenizer
from ssd_tf.encoders.word_pieces import PieceSplitter

RANKS = {"the": 2, "we": 3, "saw": 4, "The": 50, "We": 60, "Oslo": 900, "NATO": 950, "Saw": 990}


def spelt(text):
    word = text.strip()
    return [RANKS[word]] if word in RANKS else [100 + ord(letter) for letter in word]


SPLITTER = PieceSplitter(Tokenizer(spelt, 0, 1), 64)


@pytest.mark.parametrize(
    ("sentence", "guess"),
    [
        ("we saw the nato oslo , 4th", "We saw the NATO Oslo , 4th"),
        ("We saw oslo", None),
        ("we saw the 4th", None),
        ("東京 へ", None),
        ("", None),
    ],
)
def test_only_a_sentence_with_no_capitals_gets_those_that_its_words_usually_have(sentence, guess):
    assert casing.with_capitals(sentence.split(), SPLITTER) == (guess and guess.split())


def test_such_a_sentence_has_the_mean_of_its_two_readings():
    encoder = PretrainedEncoder({}, SPLITTER, lambda pieces: pieces.ids[..., None].astype(float))
    lower, cased = casing.features(encoder, [["we", "saw"] * 2 + ["oslo"], ["We"]], None, ignore)
    oslo = np.mean(spelt("oslo"))
    assert lower[:, 0] == pytest.approx([(3 + 60) / 2, 4, 3, 4, (oslo + 900) / 2], rel=1e-3)
    assert cased.tolist() == [[60]]
