import csv
import html.parser

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import seqtag
from seqtag import Sentence, UserError
from seqtag.text import schemes

ODD = ["#", "#tag", '"', ",", ";", "=1+1", "'=x", "@a", "-", "New York", "O", "B-52", "NA", "\\"]
TOKENS = st.sampled_from(ODD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
TAGS = st.sampled_from(["O", "B-geo-loc", "I-geo-loc", "B-X", "I-X"])
ROWS = st.lists(st.lists(st.tuples(TOKENS, TAGS), min_size=1, max_size=6), min_size=1, max_size=5)


@pytest.mark.parametrize("suffix", ["conll", "jsonl", "csv", "conll.gz"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS)
def test_what_is_written_reads_back(tmp_path, suffix, rows):
    sentences = [Sentence(["plain", "words"], ["O", "B-X"])]
    sentences += [Sentence([t for t, _ in r], schemes.convert([t for _, t in r])) for r in rows]
    seqtag.write(sentences, tmp_path / f"out.{suffix}")
    assert seqtag.read(tmp_path / f"out.{suffix}") == sentences


HOSTILE = Sentence(["<script>", "=cmd()", "\x1b[2J"], ['B-"><img>', "O", "O"])


def test_text_stays_text_in_html(tmp_path):
    seqtag.write([HOSTILE], tmp_path / "out.html")
    elements, text = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda name, _: elements.append(name)
    parser.handle_data = text.append
    parser.feed((tmp_path / "out.html").read_text("utf-8"))
    assert "<script>" in text
    assert not {"script", "img"} & set(elements)


def test_text_stays_text_in_a_sheet_and_on_a_terminal(tmp_path):
    seqtag.write([HOSTILE], tmp_path / "out.csv")
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[2][1] == "'=cmd()"
    seqtag.write([HOSTILE], tmp_path / "out", format="terminal")
    assert "\x1b[2J" not in (tmp_path / "out").read_text("utf-8")


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    path = write("old")
    with pytest.raises(UserError, match="jsonl"):
        seqtag.write([Sentence(["fine"], ["O"]), Sentence(["a\nb"], ["O"])], path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
