import pytest

from seqtag.text.spelling import respell


def test_punctuation_is_respelled_only_as_the_model_knows_it():
    tokens = ['"', "is", "n’t", '"', "(", "]", "Zoë’s"]
    treebank = {"``", "''", "n't", "-LRB-", "-RRB-"}
    assert respell(tokens, treebank) == ["``", "is", "n't", "''", "-LRB-", "-RRB-", "Zoë’s"]
    assert respell(tokens, treebank | set(tokens)) == tokens
    assert respell(["-LRB-", "``"], {"(", '"'}) == ["(", '"']


@pytest.mark.parametrize(
    ("token", "known", "seen"),
    [
        ("Zoe\u0308", {"café"}, "Zoë"),
        ("Zoë", {"cafe\u0301"}, "Zoe\u0308"),
        ("\u200bOs\xadlo\u200e", set(), "Oslo"),
        ("ﬁsh", {"fish"}, "fish"),
        ("ﬁsh", set(), "ﬁsh"),
        ("Os\xadlo", {"Os\xadlo", "Oslo"}, "Os\xadlo"),
        ("می\u200cروم", set(), "می\u200cروم"),
        ("\u200b", set(), "\u200b"),
    ],
)
def test_a_word_is_normalised_as_the_models_words_are(token, known, seen):
    assert respell([token], known) == [seen]
