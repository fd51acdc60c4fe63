"""Tags in several columns, or stacked in one cell, are nested spans."""

import pytest

import seqtag
from tests.seqtag.formats.test_annotation_tools import found

NESTED = [("ORG", "Graz Glass Works"), ("LOC", "Graz")]


@pytest.mark.parametrize(
    "content",
    [
        "Graz B-ORG|B-LOC\nGlass I-ORG\nWorks I-ORG\nshut O\n",
        "Graz U-LOC|B-ORG\nGlass I-ORG|O\nWorks L-ORG\nshut O\n",
        "Graz B-ORG B-LOC\nGlass I-ORG O\nWorks I-ORG O\nshut O O\n",
        "Graz B-ORG B-LOC O O\nGlass I-ORG O O O\nWorks I-ORG O O O\nshut O O O O\n",
        '{"tokens": ["Graz", "Glass", "Works"], "tags": ["B-ORG|B-LOC", "I-ORG", "I-ORG"]}',
    ],
)
def test_both_spans_are_read(write, content):
    corpus = seqtag.read(write(content))
    assert (found(corpus), corpus.repairs) == (NESTED, 0)
    assert corpus[0].tags[:3] == ["B-ORG", "I-ORG", "I-ORG"]


def test_a_span_may_outlast_the_one_above_it(write):
    corpus = seqtag.read(write("a B-X\nb I-X|B-Y\nc I-Y\nd ?\n"))
    assert found(corpus) == [("X", "a b"), ("Y", "b c")]


def test_a_bar_in_a_type_is_no_stack(write):
    assert found(seqtag.read(write("tea B-food|drink\nhelps O\n"))) == [("food|drink", "tea")]


def test_an_empty_column_is_taken_only_beside_chunks_or_as_a_guess(write):
    path = write("Graz B-LOC O\nwon O O\n")
    assert found(seqtag.read(path)) == [("LOC", "Graz")]
    assert found(seqtag.read(path, predicted=True)) == []
    assert found(seqtag.read(write("rain B-NP O\nfell B-VP O\n"))) == []


@pytest.mark.parametrize("content", ["Graz|B-LOC won|O a/b|O", "Graz|NNP|B-LOC won|V|O a/b|N|O"])
def test_spacys_bars_part_words_from_tags(write, content):
    [sentence] = seqtag.read(write(content))
    assert (sentence.tokens, sentence.tags) == (["Graz", "won", "a/b"], ["B-LOC", "O", "O"])


def test_with_one_item_a_line_a_blank_line_ends_the_sentence(write):
    corpus = seqtag.read(write("Ines|B-PER\nKade|I-PER\nleft|O\n\nGraz|B-LOC\n"))
    assert (found(corpus), len(corpus)) == ([("PER", "Ines Kade"), ("LOC", "Graz")], 2)
