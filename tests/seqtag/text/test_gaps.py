"""Gaps and inner entities, in tokens, on every way that a sentence takes to a model."""

import doctest
import pickle

import pytest

import seqtag
from seqtag import Document, Gap, Sentence
from seqtag.corpora import splits
from seqtag.text import gaps
from seqtag.text.corpus import documents_of
from seqtag.text.gaps import token_gaps, with_gaps
from seqtag.text.sentence import entities_of
from seqtag.text.splitting import Splitting
from ssd_tf import corpora

TEXT = "It rained.  Oslo Bank, well-run, shut. Bo left."
SPANS = [(12, 21, "ORG"), (12, 16, "LOC")]
GAPS = [Gap(25, 28), Gap(label="PER")]


def raw(**changes):
    return Document(TEXT, entities=SPANS, gaps=GAPS).changed(**changes).sentences


def bare():
    bank = Sentence(["Oslo", "Bank", ",", "well-run"], ["B-ORG", "I-ORG", "O", "O"])
    bank.entities = [bank.entity("ORG", 0, 2), bank.entity("LOC", 0, 1)]
    others = Sentence(["It", "rained"], ["O", "O"]), Sentence(["Bo"], ["O"])
    return with_gaps([others[0], bank, others[1]], [[], [Gap(3, 4), Gap(label="PER")], []])


def of_the_bank(sentences):
    [bank] = [s for s in sentences if "bank" in map(str.lower, s.tokens)]
    words = [token.lower() for token in bank.tokens]
    assert Gap(0, len(bank), "PER") in token_gaps(bank)
    unknown = [words[gap.start : gap.end] for gap in token_gaps(bank) if gap.label is None]
    return unknown, [(e.label, words[e.token_start : e.token_end]) for e in entities_of(bank)]


ROUTES = {
    "as read": lambda s: s,
    "labelled": lambda s: corpora.labelled("target", s, Splitting()),
    "split anew": lambda s: corpora.split_anew(s, Splitting()),
    "kept": lambda s: corpora.to_learn_from("target", s, Splitting(), keeps_all=True),
    "parted": lambda s: corpora.split_anew(splits.split(s, [2])[0], Splitting()),
    "reversed": lambda s: corpora.split_anew(s[::-1], Splitting()),
    "lower case": lambda s: [x.changed(tokens=[t.lower() for t in x.tokens]) for x in s],
    "documents": lambda s: [x for document in documents_of(s) for x in document.sentences],
    "pickled": lambda s: pickle.loads(pickle.dumps(s)),
}


@pytest.mark.parametrize("first", ROUTES)
@pytest.mark.parametrize(
    "make", [raw, bare, lambda: raw(is_record=True), lambda: raw(text_start=100)]
)
def test_gaps_and_inner_entities_survive_any_two_steps(make, first):
    for second in ROUTES:
        unknown, entities = of_the_bank(ROUTES[second](ROUTES[first](make())))
        assert unknown == [["well-run"]], second
        assert entities == [("ORG", ["oslo", "bank"]), ("LOC", ["oslo"])], second


def test_a_gap_follows_its_characters_into_other_tokens():
    view = corpora.split_anew(raw(), Splitting(marks="-"))
    assert of_the_bank(view)[0] == [["well", "-"]]


def test_a_sentence_has_only_its_own_gaps():
    assert [len(token_gaps(sentence)) for sentence in raw()] == [1, 2, 1]
    assert [len(token_gaps(sentence)) for sentence in bare()] == [0, 2, 0]
    assert token_gaps(Sentence(["Bo", "left"])) == [Gap(0, 2)]
    assert token_gaps(raw()[1].changed(predicted=True)) == []


def test_adding_gaps_keeps_a_document_whole_and_its_original_untouched():
    view = Document(TEXT, entities=SPANS).sentences
    [some] = documents_of(with_gaps(view, [[], [Gap(label="X")], [Gap(label="X")]]))
    [every] = documents_of(with_gaps(view, [[Gap(label="X")]] * 3))
    assert (some.gaps, every.gaps) == ([Gap(12, len(TEXT), "X")], [Gap(label="X")])
    assert not any(map(token_gaps, view))


def test_a_later_sentence_of_a_text_with_no_document_takes_gaps():
    sentence = seqtag.tokenise("It rained. Bo left.")[1].changed(tags=["B-PER", "O", "O"])
    [again] = corpora.split_anew(with_gaps([sentence], [[Gap(1, 2)]]), Splitting())
    assert (token_gaps(again), again.tags) == ([Gap(1, 2)], sentence.tags)


def test_only_a_method_that_learns_from_gaps_keeps_their_sentences(caplog):
    caplog.set_level("INFO")
    view = Document(TEXT, entities=SPANS, gaps=[Gap(39, 41)]).sentences
    assert len(corpora.to_learn_from("target", view, Splitting(), keeps_all=True)) == 3
    assert not caplog.text
    assert len(corpora.to_learn_from("target", view, Splitting())) == 2
    assert "1 partly labelled" in caplog.text and "overlap longer" in caplog.text


def test_the_examples_in_the_docstrings():
    failed, attempted = doctest.testmod(gaps, extraglobs={"seqtag": seqtag})
    assert attempted and not failed
