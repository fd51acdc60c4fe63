"""Windows, streams and confidence, which every family of tagger inherits."""

import copy
import itertools
import pickle

import numpy as np
import pytest

from seqtag import Sentence, UserError
from seqtag.tagging import decoding, model_folder
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.tagger import WINDOW
from seqtag.text import schemes
from seqtag.text.splitting import Splitting

TAGS = ["O", "B-X", "I-X"]
WORDS = ["Ada", "Lee", "ran"]


class Capitals(ChainTagger):
    """Takes each run of capitalised words for a name, and is surer of longer words."""

    def __init__(self):
        super().__init__("rule", {"target": TAGS}, [])

    def _scores(self, windows, domain):
        assert all(0 < len(window) <= WINDOW for window in windows)
        return [self._scores_of(window.tokens) for window in windows]

    def _scores_of(self, tokens):
        """A word of n letters has its tag by the rule at odds of n to 1 against O."""
        emissions = np.full((len(tokens), len(TAGS)), decoding.ILLEGAL)
        emissions[:, 0] = -1e-9
        emissions[range(len(tokens)), list(map(TAGS.index, rule(tokens)))] = np.log(
            list(map(len, tokens))
        )
        return decoding.CRFScores(emissions, decoding.penalties(TAGS)[1][None])

    def _contents(self):
        return model_folder.Stored("rule", {}, {})

    @classmethod
    def _from_contents(cls, stored):
        return cls()


def rule(tokens):
    return schemes.convert(["I-X" if token.istitle() else "O" for token in tokens])


@pytest.mark.parametrize("length", [0, 1, 64, 65, WINDOW, WINDOW + 1, 448, 449, 1238, 100_000])
@pytest.mark.parametrize("pattern", ["A B C D E F a", "A"])
def test_windows_join_into_the_tags_of_the_whole(length, pattern):
    tokens = list(itertools.islice(itertools.cycle(pattern.split()), length))
    assert Capitals().tag([["a"], tokens, []]) == [["O"], rule(tokens), []]


@pytest.mark.parametrize("length", [0, 1, WINDOW, WINDOW + 1, 449, 1238])
def test_windows_join_into_one_score_for_each_token(length):
    tokens = ["Ab" + "c" * i if i % 2 else "d" for i in range(length)]
    [scores] = Capitals().tag_scores([tokens])
    assert scores.emissions.shape == (length, 3)
    np.testing.assert_allclose(scores.emissions[1::2, 1], np.log(list(map(len, tokens[1::2]))))


def test_an_endless_stream_is_tagged_as_it_comes():
    assert next(Capitals().annotate(itertools.repeat(["Ada"]))).entities[0].text == "Ada"


def test_unsure_entities_leave_the_tags_too():
    [sentence] = Capitals().annotate([["Al", "met", "Barbara", "Lee"]], min_confidence=0.7)
    assert sentence.tags == ["O", "O", "B-X", "I-X"]
    whole = pytest.approx(7 * 3 / (7 * 3 + 7 + 1))  # Of B I, B O and O O. Al has 2 / 3.
    assert [(e.text, e.confidence) for e in sentence.entities] == [("Barbara Lee", whole)]


@pytest.mark.parametrize("kind", [iter, tuple, np.array, Sentence])
def test_a_sentence_is_any_series_of_tokens(kind):
    assert Capitals().tag(kind(WORDS) for _ in range(2)) == [["B-X", "I-X", "O"]] * 2


@pytest.mark.parametrize(
    "sentence",
    [
        "Ada left",
        b"Ada",
        None,
        7,
        ["Ada", 7],
        [WORDS],
        set(WORDS),
        {"id": "7", "tokens": WORDS},
        Sentence("Ada ran"),
        Sentence(iter(WORDS)),
        Sentence(["Ada", None]),
    ],
)
def test_what_is_no_list_of_tokens_is_refused(sentence):
    with pytest.raises(UserError, match="list of tokens"):
        Capitals().tag([sentence])


@pytest.mark.parametrize("method", ["tag", "annotate", "evaluate"])
@pytest.mark.parametrize("sentences", [Sentence(WORDS), None, "Ada ran", "", {"tokens": WORDS}])
def test_what_is_no_list_of_sentences_is_refused(sentences, method):
    with pytest.raises(UserError, match="Pass a list of sentences"):
        list(getattr(Capitals(), method)(sentences))


def test_a_generator_is_evaluated():
    scores = Capitals().evaluate(Sentence(WORDS, ["B-X", "I-X", "O"]) for _ in range(2))
    assert (scores["f1"], scores["tokens"]) == (100, 6)


def saved(tagger):
    tagger.save("model")
    return Capitals.from_stored(model_folder.read("model"))


@pytest.mark.parametrize("copied", [saved, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
def test_a_copy_keeps_the_summary_and_the_rules_for_splitting(copied):
    tagger = Capitals()
    tagger.summary, tagger.splitting = {"steps": 3}, Splitting("de")
    other = copied(tagger)
    assert (other.summary, other.splitting) == ({"steps": 3}, Splitting("de"))
    assert other.summary is not tagger.summary
    assert not hasattr(other, "misspelt")
