"""Windows, streams and confidence, which every family of tagger inherits."""

import itertools

import pytest

from seqtag import UserError
from seqtag.tagging.tagger import WINDOW, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Decoded


class Capitals(Tagger):
    """Takes each run of capitalised words for a name, and is surer of longer first words."""

    def __init__(self):
        super().__init__("rule", {"target": ["O", "B-X", "I-X"]}, [])

    def _decode(self, pieces, domain, confidence):
        assert all(0 < len(piece) <= WINDOW for piece in pieces)
        return [Decoded(rule(p.tokens), [len(t) / 10 for t in p.tokens]) for p in pieces]

    def _stored(self):
        raise NotImplementedError


def rule(tokens):
    return schemes.convert(["I-X" if token.istitle() else "O" for token in tokens])


@pytest.mark.parametrize("length", [0, 1, 64, 65, WINDOW, WINDOW + 1, 448, 449, 1238, 100_000])
@pytest.mark.parametrize("pattern", ["A B C D E F a", "A"])
def test_windows_join_into_the_tags_of_the_whole(length, pattern):
    tokens = list(itertools.islice(itertools.cycle(pattern.split()), length))
    assert Capitals().tag([["a"], tokens, []]) == [["O"], rule(tokens), []]


def test_an_endless_stream_is_tagged_as_it_comes():
    assert next(Capitals().annotate(itertools.repeat(["Ada"]))).entities[0].text == "Ada"


def test_unsure_entities_leave_the_tags_too():
    [sentence] = Capitals().annotate([["Al", "met", "Barbara", "Lee"]], min_confidence=0.5)
    assert sentence.tags == ["O", "O", "B-X", "I-X"]
    assert [(e.text, e.confidence) for e in sentence.entities] == [("Barbara Lee", 0.7)]


def test_a_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(UserError, match="list of tokens"):
        Capitals().tag(["Ada left"])
