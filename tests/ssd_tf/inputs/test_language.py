import doctest

import pytest

import seqtag
from seqtag.corpora import demo
from seqtag.corpora.datasets import Dataset
from seqtag.corpora.splits import sample
from ssd_tf.inputs import language
from ssd_tf.inputs.language import is_english


def texts(sentences):
    return [" ".join(sentence.tokens) for sentence in sentences]


ENGLISH, DUTCH = (texts(demo.entities(name, "train")) for name in ("demo_english", "demo_dutch"))


def test_the_example_is_true():
    assert doctest.testmod(language) == (0, 2)


@pytest.mark.parametrize(
    ("given", "english"),
    [
        (ENGLISH[:30], True),
        ([text.upper() for text in ENGLISH[:30]], True),
        ([" ".join(ENGLISH)], True),
        (DUTCH[:30], False),
        (ENGLISH[:200] + DUTCH[:200], False),
        (["他们去上海"], False),
        (["Москва большой город"], False),
        (["Tim Cook visited Berlin"], True),
        (["12 34", "\ud800"], True),
        ([], True),
    ],
)
def test_english_is_told_from_other_text(given, english):
    assert is_english(given) is english


@pytest.mark.parametrize("name", ["D", "S", "E", "wnut17", "mit_restaurant", "genia"])
def test_thirty_real_sentences_are_enough(name, real_data):
    genia = real_data / "genia/dev.txt.gz"
    corpus = seqtag.read(genia) if name == "genia" else Dataset(name, real_data).dev()
    found = {is_english(texts(sample(corpus, 30, str(i)))) for i in range(20)}
    assert found == {name not in ("D", "S")}
