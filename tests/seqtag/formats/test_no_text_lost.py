"""Every sheet, row and file gives its text, or is named as skipped."""

import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, Entity, UserError
from seqtag.corpora.datasets import read_kept
from seqtag.formats.files import Files
from seqtag.formats.reading import read_all, stream
from seqtag.system import limits


def save_book(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")


def texts(path):
    files = Files([str(path)])
    return [(document.id, document.text) for document in files], files.skipped


def test_every_sheet_is_read_or_named(caplog):
    save_book(
        May=[["id", "text"], [1, "Rain in Graz."], [2, "Sun in Linz."]],
        Notes=[["Ask Ines Kade."]],
        June=[["body", "id"], ["Hail in Wels.", 2], ["Fog in Enns.", 3]],
        July=[["text"], ["Snow in Imst."]],
    )
    found, skipped = texts("a.xlsx")
    assert [id for id, _ in found] == ["1", "2", "June:2", "3", "July:1"]
    assert (found[2][1], skipped) == ("Hail in Wels.", 1)
    assert "Skipped: a.xlsx, sheet 'Notes' has no header" in caplog.text
    assert [d.fields["sheet"] for d in stream("a.xlsx")] == ["May", "May", "June", "June", "July"]


def test_the_labels_of_every_sheet_are_read():
    save_book(A=[["token", "tag"], ["Ines", "B-PER"]], B=[["tag", "word"], ["B-LOC", "Graz"]])
    assert [s.tags for s in seqtag.read("a.xlsx")] == [["B-PER"], ["B-LOC"]]


def test_a_formula_with_no_stored_value_is_no_empty_text(caplog):
    save_book(A=[["id", "text", "size"], [1, '=A2&"x"', 4], [2, "Sun in Linz.", "=LEN(B3)"]])
    assert texts("a.xlsx") == ([("2", "Sun in Linz.")], 1)
    assert "row 2: the formula '=A2&\"x\"' has no stored value" in caplog.text
    assert next(stream("a.xlsx")).fields == {"size": "=LEN(B3)"}
    save_book(A=[["token", "tag"], ["Ines", "=C2"]])
    with pytest.raises(UserError, match="has no stored value"):
        seqtag.read("a.xlsx")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,Graz\n2,Linz\n"),
        ("a.tsv", "id\ttext\n1\tGraz\n2\tLinz\n"),
        ("a.csv", "id,text,label\n1,Graz,news\n2,Linz,sport\n"),
        ("a.csv", "text\nGraz\nLinz\n"),
        ("a.csv", "file,text\na,Graz\na,Linz\n"),
    ],
)
def test_a_row_of_one_word_is_a_document(write, name, content):
    found, _ = texts(write(content, name))
    assert [(str(id), text) for id, text in found] == [("1", "Graz"), ("2", "Linz")]


def test_rows_are_not_taken_for_a_title(write):
    with pytest.raises(UserError, match="no header row"):
        texts(
            write("call,Ines Kade rang from Graz.\nmessage,Otto Roth wrote from Linz.\n", "a.csv")
        )


def test_a_full_width_digit_numbers_the_same_sentence(write):
    path = write("sentence,token,tag\n1,Ines,B-PER\n１,Kade,I-PER\n2,Go,O\n", "a.csv")
    assert [s.tokens for s in seqtag.read(path)] == [["Ines", "Kade"], ["Go"]]


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (
            "Salut ! Va à Graz, vite !\nOù ? Là !\n",
            ["Salut !", "Va à Graz , vite !", "Où ?", "Là !"],
        ),
        ("Graz\nLinz\nWels\n", ["Graz", "Linz", "Wels"]),
        ("Rain over the UK\nSun over the EU\n", ["Rain over the UK", "Sun over the EU"]),
        ("Name\tKADE\nCity\tGRAZ\n", ["Name KADE", "City GRAZ"]),
        ("Ines B-PER\nleft O\n\nGo O\n", ["Ines left", "Go"]),
        ("Ines left , too . Go .\n", ["Ines left , too . Go ."]),
    ],
)
def test_a_file_reads_the_same_alone_and_in_a_folder(write, content, wanted):
    path = write(content, "in/a.txt")
    for given in path, path.parent:
        streamed = [s for document in Files([str(given)]) for s in document.sentences]
        for sentences in streamed, read_all([given], labelled=False):
            assert [" ".join(s.tokens) for s in sentences] == wanted


@pytest.mark.parametrize(
    "format", ["entities", "csv", "jsonl", "documents", "html", "label_studio", "doccano"]
)
def test_an_output_among_the_documents_is_named_and_not_read(write, caplog, format):
    write("Rain in Graz.", "in/a.txt")
    guess = Entity("LOC", confidence=0.5, start=0, end=4)
    seqtag.write([Document("Linz won.", 1, entities=[guess])], "in/found", format=format)
    assert texts("in") == ([("a.txt", "Rain in Graz.")], 0)
    assert "found, which ssd-tf wrote" in caplog.text
    assert len(read_all(["in"], labelled=False)) == 1


def test_every_reader_of_folders_takes_the_same_files(write, caplog):
    write("Rain in Graz.", "in/LICENSE-order-7.txt"), write("Sun in Linz.", "in/b.txt")
    assert len(read_kept(["in"], labelled=False)) == 2
    write(bytes(range(256)), "in/c.bin"), write("", "in/d.txt"), write("Hail.", "out/e.txt")
    os.symlink("../out", "in/more")
    assert len(read_all(["in"], labelled=False)) == 2
    whole = list(caplog.messages)
    caplog.clear()
    found, skipped = texts("in")
    assert ([id for id, _ in found], skipped) == (["LICENSE-order-7.txt", "b.txt", "d.txt"], 2)
    assert caplog.messages == whole and "is a link to a folder" in whole[0]
    assert {Path(document.file).parent for document in Files(["in"])} == {Path("in")}


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 200_000)


@pytest.mark.parametrize("piped", [False, True])
def test_gzip_that_unpacks_too_far_is_refused(write, monkeypatch, piped):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 3_000_000)
    packed, given = gzip.compress(b'{"text": "%s"}\n' % (b"Rain. " * 500) * 3000), []
    if piped:
        pipe = type("Pipe", (io.BytesIO,), {"seekable": lambda _: False})(packed)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
    with pytest.raises(UserError, match="unpacks to over 3,000,000 bytes and over 100 times"):
        given.extend(stream("-" if piped else write(packed, "a.jsonl.gz")))
    assert 0 < len(given) < 1100 if piped else given == []


def test_honest_gzip_streams_past_the_limit(write, small_limit):
    lines = "".join(json.dumps({"text": f"Rain on day {n}."}) + "\n" for n in range(10_000))
    assert len(list(stream(write(gzip.compress(lines.encode()), "a.jsonl.gz")))) == 10_000


def test_a_workbook_that_unpacks_too_far_is_refused(small_limit, monkeypatch):
    save_book(A=[["text"], ["Rain in Graz."]])
    with monkeypatch.context() as patch, pytest.raises(UserError, match="text and styles"):
        patch.setattr(limits, "HELD_XML_BYTES", 1000)
        list(stream("a.xlsx"))
    with zipfile.ZipFile("a.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", " " * 5_000_000)
    with pytest.raises(UserError, match="over 100 times its size"):
        list(stream("a.xlsx"))


@pytest.mark.parametrize("limit", ["CORPUS_CHARACTERS", "CORPUS_LINES", "TEXT_CHARACTERS"])
def test_what_a_stream_must_hold_whole_has_a_limit(write, monkeypatch, limit):
    path = write(json.dumps([{"text": "Rain in Graz."}] * 3, indent=1), "a.txt")
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(UserError, match=r"over (the limit of )?3 "):
        list(stream(path))
