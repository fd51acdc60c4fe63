import pytest

import seqtag
from seqtag import Document, Sentence
from seqtag.text.learnt_splitting import fitted
from seqtag.text.splitting import Splitting
from tests.seqtag.text.test_tokenising import split


@pytest.mark.parametrize(
    ("labelled", "tokens"),
    [
        ("我们 喜欢 NBA 。", "他们 喜欢 CBA"),
        ("我 们 喜 欢 NBA 。", "他 们 喜 欢 CBA"),
        ("我 们 喜 欢 N B A 。", "他 们 喜 欢 C B A"),
    ],
)
def test_text_without_spaces_is_split_as_the_labelled_data_was(caplog, labelled, tokens):
    splitting = fitted(Splitting("zh"), [Sentence(labelled.split())])
    assert split("他们喜欢CBA", Splitting.from_json(splitting.to_json())) == [tokens]
    assert not caplog.messages


@pytest.mark.parametrize("labelled", ["我们喜 欢北 京大学生", "ذهب ب ال سيارة"])
def test_labelled_data_that_no_rules_match_is_warned_of(caplog, labelled):
    fitted(Splitting(), [Sentence(labelled.split())])
    assert "Tokenise the text as the labelled data was" in caplog.text


def marked(*texts):
    """The sentences of texts that each have one entity between brackets."""
    documents = [
        Document(
            t.replace("[", "").replace("]", ""), entities=[(t.index("["), t.index("]") - 1, "X")]
        )
        for t in texts
    ]
    return [sentence for document in documents for sentence in document.sentences]


@pytest.mark.parametrize(
    ("texts", "raw", "tokens"),
    [
        (["a [Graz]-born cook"], "a Linz-made pot", "a Linz - made pot"),
        (["the anti-[Graz] vote"], "see http://a.org/b-c", "see http://a.org/b-c"),
        (["ask @[ada] now"], "ask @ben", "ask @ ben"),
        (["in [Graz]/Styria"], "Linz/Wels, 3/4 well-made", "Linz / Wels , 3/4 well-made"),
        (["take [10]-20 kg"], "5-6 well-made", "5 - 6 well-made"),
        (["[서울]에서 왔다"] * 3, "부산에서 왔다", "부산 에서 왔다"),
        (["ב[חיפה] היום"] * 3, "בעכו היום", "ב עכו היום"),
        (["我在[北]京住"], "他们喜欢", "他 们 喜 欢"),
        (["to [Graz] now"], "a Linz-made pot", "a Linz-made pot"),
        (["[Ada]s hat"], "cats", "cats"),
        (["a [Graz]-born cook", *["to [Graz] now"] * 150], "well-made", "well-made"),
    ],
)
def test_raw_text_is_cut_where_the_labels_need_it_and_not_for_a_slip(texts, raw, tokens):
    rules = fitted(Splitting(), marked(*texts))
    assert split(raw, Splitting.from_json(rules.to_json())) == [tokens]


@pytest.mark.parametrize(
    ("labelled", "marks"),
    [
        (["a Graz - born cook"] * 3, "-"),
        (["a Graz - born cook"] * 2, ""),
        (["well - that was well-made"] * 3, ""),
        (["2 - 1", "- item"] * 3, ""),
    ],
)
def test_a_hyphen_is_cut_if_the_given_tokens_cut_it(labelled, marks):
    assert fitted(Splitting(), [Sentence(each.split()) for each in labelled]).marks == marks


@pytest.mark.parametrize(
    ("file", "marks"),
    [
        ("conll2003/eng.testa.gz", "/"),
        ("conll2002/ned.testa.gz", "/"),
        ("wnut17/wnut17train.conll.gz", ""),
        ("ontonotes/nw.development.gold_conll.gz", "-/"),
    ],
)
def test_of_real_corpora_only_ontonotes_cuts_its_hyphens(real_data, file, marks):
    assert fitted(Splitting(), seqtag.read(real_data / file)).marks == marks
