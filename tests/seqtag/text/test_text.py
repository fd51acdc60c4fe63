import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag.text.spelling import respell


def split(text):
    return [" ".join(sentence.tokens) for sentence in seqtag.tokenise(text)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee left. She didn't stay.", ["Dr. Lee left .", "She did n't stay ."]),
        ("Ask @ada_l, #NLP or a.b@c.org!", ["Ask @ada_l , #NLP or a.b@c.org !"]),
        ("(See https://a.org/x?y=1&z=(2)#t.)", ["( See https://a.org/x?y=1&z=(2)#t . )"]),
        ("\"AT&T’s\" 'IL-2' costs $5.50", ["\" AT&T ’s \" ' IL-2 ' costs $ 5.50"]),
        ("Oslo😀👩\u200d🔬 rocks :)", ["Oslo 😀 👩\u200d🔬 rocks :)"]),
        ("one post\nanother post\n\nA third", ["one post", "another post", "A third"]),
        ("word " * 12 + "in New\nYork. Next.", ["word " * 12 + "in New York .", "Next ."]),
        (" \n", []),
    ],
)
def test_sentences_and_tokens(text, sentences):
    assert split(text) == sentences


PIECES = [*"\"'`’…. \n\r\t@#()😀\u200d\ufe0f\u00a0\u2028İß", "cannot", "http://a.b", "n't", "''"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_offsets_are_exact_and_no_character_is_lost(text):
    sentences = seqtag.tokenise(text)
    for sentence in sentences:
        assert text[sentence.text_start :].startswith(sentence.text)
        assert [sentence.text[a:b] for a, b in sentence.offsets] == sentence.tokens
    assert "".join(token for s in sentences for token in s.tokens) == "".join(text.split())


@pytest.mark.parametrize("unit", ["word ", "Ada left. ", "x"])
def test_a_line_of_many_blocks_keeps_every_character(unit):
    text = unit * 25_000
    assert "".join(split(text)).replace(" ", "") == text.replace(" ", "")


def test_punctuation_is_respelled_only_as_the_model_knows_it():
    tokens = ['"', "is", "n’t", '"', "(", "]", "Zoë’s"]
    treebank = {"``", "''", "n't", "-LRB-", "-RRB-"}
    assert respell(tokens, treebank) == ["``", "is", "n't", "''", "-LRB-", "-RRB-", "Zoë’s"]
    assert respell(tokens, treebank | set(tokens)) == tokens
    assert respell(["-LRB-", "``"], {"(", '"'}) == ["(", '"']
