import gzip

import pytest

from seqtag import UserError
from seqtag.corpora.vectors import read_vectors

GLOVE = "the 0.5 -1 2e-1\n2 1 2 3\n"


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "2 3\n" + GLOVE.replace("\n", " \r\n"),
        gzip.compress(GLOVE.encode(), mtime=0),
        GLOVE + "\n",
    ],
)
def test_each_format_loads(write, content):
    words, matrix = read_vectors(write(content))
    assert words == ["the", "2"]
    assert matrix.ravel() == pytest.approx([0.5, -1, 0.2, 1, 2, 3])


def test_a_word_may_hold_spaces_and_the_list_may_be_cut(write):
    assert read_vectors(write(GLOVE + ". . . 1 2 3\n")).words[2] == ". . ."
    assert read_vectors(write("2 3\n" + GLOVE), limit=1).words == ["the"]


@pytest.mark.parametrize("row", ["x 1 2", "x 1 2 3 4", "x 1 nan 3", "x 1 1e99 3", "x 1 b 3", "x"])
def test_a_bad_row_is_named(write, row):
    with pytest.raises(UserError, match=r"line 3: .*'x'"):
        read_vectors(write(GLOVE + row))


def test_a_file_shorter_than_its_header_is_refused(write):
    with pytest.raises(UserError, match="2 of the 5 words"):
        read_vectors(write("5 3\n" + GLOVE))


@pytest.mark.parametrize("distance", [0, 40_000])
def test_a_word_cut_inside_a_character_is_skipped(write, caplog, distance):
    content = "日本".encode()[:-1] + b" 1 2 3\n" + b"a 1 2 3\n" * distance + "né 4 5 6\n".encode()
    with caplog.at_level("INFO", "seqtag"):
        words, matrix = read_vectors(write(content))
    assert (len(words), words[-1], matrix[-1].tolist()) == (distance + 1, "né", [4, 5, 6])
    assert "1 word(s) that are cut inside a character skipped, the first on line 1" in caplog.text


def test_another_encoding_is_read_but_not_a_mix(write):
    latin = "café 1 2\naños 3 4\ntambién 5 6\n".encode("latin-1")
    assert read_vectors(write(latin)).words == ["café", "años", "también"]
    assert read_vectors(write("de 1 2\nété 3 4\n".encode("utf-16"))).words == ["de", "été"]
    assert read_vectors(write("le 1 2\ncafé 3 4\n".encode("latin-1"))).words == ["le", "café"]
    with pytest.raises(UserError, match="line 3: this word is not UTF-8"):
        read_vectors(write("né 1 2\n".encode() + latin))
