"""No split of ours parts a document, or scatters neighbours."""

import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag import Sentence
from seqtag.corpora import splits
from seqtag.text.groups import groups


def corpus(sizes):
    """Documents of these sizes. A sentence's first token names its document."""
    return [
        Sentence([f"d{number}", str(i)], document_number=number)
        for number, size in enumerate(sizes, 1)
        for i in range(size)
    ]


def documents(sentences):
    return {sentence.tokens[0] for sentence in sentences}


@given(st.lists(st.integers(1, 30), min_size=2, max_size=40), st.integers(2, 10))
def test_folds_cover_the_corpus_and_keep_each_document_whole(sizes, count):
    sizes.append(max(sizes))  # So that none is most of the corpus.
    sentences = corpus(sizes)
    parts = splits.folds(sentences, count)
    assert 2 <= len(parts) <= count
    assert sorted(i for part in parts for i in part) == list(range(len(sentences)))
    every = [splits.split(sentences, part) for part in parts]
    for rest, held_out in [*every, splits.hold_out(sentences)]:
        assert rest and held_out and not documents(rest) & documents(held_out)


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize(("size", "most_seams"), [(30, 2), (200, 2), (3000, 29)])
def test_unmarked_sentences_and_one_long_document_are_cut_into_stretches(number, size, most_seams):
    sentences = [Sentence([str(i)], document_number=number) for i in range(size)]
    parts = splits.folds(sentences, 3)
    owner = {i: fold for fold, part in enumerate(parts) for i in part}
    assert sum(owner[a] != owner[b] for a, b in pairwise(range(size))) <= most_seams
    assert [len(part) for part in parts] == pytest.approx([size / 3] * 3, rel=0.12)
    assert len(splits.hold_out(sentences)[1]) == pytest.approx(size / 10, rel=0.12)


def test_a_corpus_that_is_given_twice_has_no_copy_on_the_other_side():
    sentences = [Sentence([str(i)]) for i in range(60)] * 2
    for part in splits.folds(sentences, 2):
        rest, held_out = splits.split(sentences, part)
        assert len(held_out) == 60 and not documents(rest) & documents(held_out)


def test_parts_of_a_document_stay_together_wherever_they_are():
    texts = [seqtag.Document(f"d{i % 9} part {i}", i % 9, text_start=i) for i in range(45)]
    random.Random(0).shuffle(texts)
    sentences = [sentence for text in texts for sentence in text.sentences]
    for part in splits.folds(sentences, 3):
        rest, held_out = splits.split(sentences, part)
        assert not documents(rest) & documents(held_out)


def test_a_shuffle_and_a_part_that_is_set_aside_keep_documents_whole():
    sentences = corpus([8] * 20)
    shuffled = splits.shuffled(sentences, "a")
    assert shuffled != sentences and len(documents(shuffled[:40])) == 5
    rest, aside = splits.set_aside(sentences, 10, "a")
    assert (len(rest), len(aside)) == (144, 16) and not documents(rest) & documents(aside)


ROW = "1\t{}\t_\tX\t_\t_\t0\tdep\t_\t_\n\n"


@pytest.mark.parametrize(
    ("opening", "row"),
    [
        ("-DOCSTART- O\n\n", "{} B-X\n\n"),
        ("# newdoc id = {n}\n", ROW),
        ("#begin document ({n}); part 000\n", "f 0 0 {} NN * - - - - * -\n\n"),
    ],
)
def test_a_column_file_says_where_its_documents_start(write, opening, row):
    parts = (opening.format(n=n) + row.format(f"a{n}") + row.format(f"b{n}") for n in range(3))
    assert groups(seqtag.read(write("".join(parts)))) == [[0, 1], [2, 3], [4, 5]]


def test_a_sheet_says_which_document_a_row_is_in(write):
    rows = [f"{name},{i},w{i},B-X\n" for i, name in enumerate("aabbca")]
    sheet = write("document,sentence,token,tag\n" + "".join(rows), "a.csv")
    assert groups(seqtag.read(sheet)) == [[0, 1, 5], [2, 3], [4]]
