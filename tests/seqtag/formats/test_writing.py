import csv
import gzip
import html.parser
import io

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import seqtag
from seqtag import Sentence, UserError
from seqtag.formats import registry
from seqtag.text import schemes
from tests.seqtag.formats.test_nothing_lost import LIBRARIES

ODD = ["#", "#tag", '"', ",", ";", "=1+1", "'=x", "@a", "-", "New York", "O", "B-52", "NA", "\\"]
TOKENS = st.sampled_from(ODD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
TAGS = st.sampled_from(["O", "B-geo-loc", "I-geo-loc", "B-X", "I-X"])
ROWS = st.lists(st.lists(st.tuples(TOKENS, TAGS), min_size=1, max_size=6), min_size=1, max_size=5)


@pytest.mark.parametrize("suffix", ["conll", "jsonl", "csv", "conll.gz"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS)
@example(rows=[[("O", "O"), ("O", "O"), ("B-52", "O")]])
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


@pytest.mark.parametrize("format", list(registry.writable()))
@pytest.mark.parametrize("tags", [[], ["O"], ["O", "O", "B-X"]])
def test_a_wrong_number_of_tags_is_refused(tmp_path, format, tags):
    if format in LIBRARIES:
        pytest.importorskip(LIBRARIES[format])
    sentences = [Sentence(["fine"], ["O"]), Sentence(["Ada", "ran"], tags)]
    with pytest.raises(UserError, match=f"Sentence 2, 'Ada ran', has 2 tokens but {len(tags)} "):
        seqtag.write(sentences, tmp_path / "out", format=format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "item", [Sentence("Ada ran"), ["Ada"], Sentence(["a"], [1]), Sentence(["\ud800"])]
)
def test_what_is_not_a_sentence_of_text_is_refused(tmp_path, item):
    with pytest.raises(UserError):
        seqtag.write([item], tmp_path / "out")


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    "format", [each.name for each in registry.writable().values() if not each.save]
)
def test_control_characters_do_not_reach_a_terminal(monkeypatch, format):
    monkeypatch.setenv("NO_COLOR", "1")
    sentence = Sentence(["a\x1b[2J", "b\x9b2J\x07"], ["B-\x1b]0;x", "B-X"])
    for out in (screen := Screen(), pipe := io.StringIO()):
        monkeypatch.setattr("sys.stdout", out)
        seqtag.write([sentence], "-", format=format)
    assert "[2J" in screen.getvalue()
    assert not set("\x1b\x9b\x07") & set(screen.getvalue())
    assert ("\x9b" in pipe.getvalue()) == (format != "terminal")


def test_a_terminal_still_gets_colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("sys.stdout", screen := Screen())
    seqtag.write([HOSTILE], "-", format="terminal")
    assert "\x1b[0m" in screen.getvalue()


def test_an_ending_gets_its_format_in_any_case(tmp_path, caplog):
    seqtag.write([Sentence(["a"], ["O"])], tmp_path / "out.NDJSON.GZ")
    written = gzip.decompress((tmp_path / "out.NDJSON.GZ").read_bytes())
    assert written == b'{"tokens": ["a"], "tags": ["O"]}\n'
    assert not caplog.messages


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        *((f"out.{end}", None, "no writer") for end in ("pdf", "DOCX", "xls", "bz2", "conllu")),
        ("out.pdf", "names", "no writer"),
        ("out.xlsx", "jsonl", "means xlsx"),
        ("out.parquet", "names", "means parquet"),
        ("out.csv", "xlsx", "means csv"),
        ("out.xlsx.gz", "names", "cannot be gzipped"),
        ("-", "xlsx", "standard output"),
    ],
)
def test_a_name_is_never_filled_with_another_format(tmp_path, name, format, message):
    with pytest.raises(UserError, match=message):
        seqtag.write([Sentence(["a"], ["O"])], name, format=format)
    assert not list(tmp_path.iterdir())
