"""Entities that overlap are all written, or the format is refused."""

import json
import re
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, Gap, UserError
from seqtag.formats import registry

TEXT = "Call Port Ness Harbour Trust now."
SPANS = [(5, 28, "ORG"), (5, 14, "LOC"), (5, 14, "GPE"), (15, 32, "NOTE")]
BOTH_WAYS = [n for n, f in registry.writable().items() if f.read and f.has_tags and n != "html"]
LIBRARIES = {"spacy": "spacy", "parquet": "pyarrow"}


def spans_in(path, **options):
    [document] = seqtag.read(path, **options).documents
    return {(entity.text, entity.label) for entity in document.entities}


@pytest.mark.parametrize("format", BOTH_WAYS)
def test_every_format_keeps_them_all_or_is_refused(cli, write, format):
    pytest.importorskip(LIBRARIES.get(format, "json"))
    given = write(json.dumps({"text": TEXT, "label": SPANS}), "in.jsonl")
    convert = "data", "convert", given, "--output=out", f"--output_format={format}"
    if format in ("conll", "csv", "parquet"):
        error = cli(*convert, status=1).err
        assert "in.jsonl, line 1: 'Port Ness Harbour Trust' overlaps 'Port Ness'" in error
        assert "--overlaps=outer" in error and not Path("out").exists()
    else:
        cli(*convert)
        assert spans_in("out", format=format) == {(TEXT[a:b], label) for a, b, label in SPANS}


@pytest.mark.parametrize("format", ["conll", "jsonl", "doccano"])
@pytest.mark.parametrize(
    ("keep", "wanted"),
    [
        ("outer", {("Port Ness Harbour Trust", "ORG")}),
        ("inner", {("Port Ness", "LOC"), ("Harbour Trust now", "NOTE")}),
    ],
)
def test_an_argument_says_which_to_keep(format, keep, wanted):
    seqtag.write([Document(TEXT, entities=SPANS)], "out", format=format, overlaps=keep)
    assert spans_in("out", format=format) == wanted


def test_people_are_shown_one_inside_the_other(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    document = Document(TEXT, entities=[*SPANS[:2], SPANS[3]])
    seqtag.write([document], "out", format="terminal")
    shown = "Call [[Port Ness LOC] [Harbour Trust NOTE] ORG][ now NOTE].\n"
    assert Path("out").read_text() == shown
    seqtag.write([document], "out.html")
    marks = re.findall(r'data-label="(\w+)"|</mark>', Path("out.html").read_text())
    assert marks == ["ORG", "LOC", "", "NOTE", "", "", "NOTE", ""]


def test_inspect_counts_the_inner_ones(cli, write):
    given = write(json.dumps({"text": TEXT, "label": SPANS}), "in.jsonl")
    assert json.loads(cli("data", "inspect", given, "--json").out)["entities"] == 4


def test_gaps_are_kept_or_the_format_is_refused():
    gaps = [Gap(0, 4), Gap(label="PER")]
    document = Document(TEXT, entities=SPANS[:1], gaps=gaps)
    seqtag.write([document], "out", format="documents")
    assert seqtag.read("out").documents[0].gaps == gaps
    for format in "conll", "doccano":
        with pytest.raises(UserError, match="only partly labelled"):
            seqtag.write(seqtag.read("out"), "other", format=format)
