"""The tables of names and entities, as CSV and as workbooks."""

import csv
import gzip
import io
import re
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, Sentence, UserError
from seqtag.formats.parts import mentions, workbook

NAMES = ["id", "label", "text", "count", "start", "context"]
ENTITIES = ["id", "start", "end", "label", "text", "confidence"]


def found(marked, id="a.txt", label="X", **options):
    """A tagged document, in which braces mark the entities."""
    text, spans = "", []
    for i, piece in enumerate(re.split("[{}]", marked)):
        spans += [(len(text), len(text + piece), label)] * (i % 2)
        text += piece
    return Document(text, id, entities=spans, predicted=True, **options)


def table(documents, format="names", name="out.csv"):
    seqtag.write(documents, name, format=format)
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def book(name="out.xlsx"):
    return pytest.importorskip("openpyxl").load_workbook(name)


def values(sheet):
    return [list(row) for row in sheet.values]


def test_a_row_for_each_document_label_and_name():
    first = found("{Ada} met {Bo}, and {ADA} left.")
    first.entities.append(seqtag.Entity("Y", start=0, end=3))
    assert table([first, found("", "empty"), found("So {Ada}", 7), found("{Ada}", 7)]) == [
        NAMES,
        ["a.txt", "X", "Ada", "2", "0", "Ada met Bo, and ADA left."],
        ["a.txt", "Y", "Ada", "1", "0", "Ada met Bo, and ADA left."],
        ["a.txt", "X", "Bo", "1", "8", "Ada met Bo, and ADA left."],
        ["7", "X", "Ada", "1", "3", "So Ada"],
        ["7", "X", "Ada", "1", "0", "Ada"],
    ]


@pytest.mark.parametrize(
    ("spellings", "shown"),
    [
        (["Port\r\n  Zuri", "PORT ZURI", "port\xa0zuri"], "Port Zuri"),
        (["O’Hara", "O'Hara", "O'Ha\xadra\u200b"], "O’Hara"),
        (["Weiß Café", "WEISS CAFE\u0301"], "Weiß Café"),
        (["Fifi", "Fi\ufb01", "\uff26ifi"], "Fifi"),
        (["Bako-\ncorp", "BAKO-\nCORP", "Bakocorp"], "Bakocorp"),
        (["Bako-\ncorp"], "Bakocorp"),
        (["Ito-\nLund"], "Ito-Lund"),
        (["Yu-\nna", "Yu\u2011na"], "Yu-na"),
    ],
)
def test_the_ways_of_typing_a_name_are_one_row(spellings, shown):
    _, row = table([found(", ".join(f"{{{each}}}" for each in spellings))])
    assert row[2:4] == [shown, str(len(spellings))]


def test_other_names_stay_apart():
    names = ["Ré", "Re", "a-b@x.org", "ab@x.org", "Hall 10²", "Hall 102", "Jo Ann", "JoAnn"]
    assert [row[2] for row in table([found("{" + "} {".join(names) + "}")])[1:]] == names


def test_the_parts_of_a_long_file_are_one_document():
    _, row = table([found("So {Ada}"), found("{Ada} ran", text_start=900)])
    assert row[3:5] == ["2", "3"]


def test_the_context_is_whole_words_on_one_line():
    _, row = table([found("lantern\n " * 30 + "{Ada}" + " harbour" * 30)])
    assert row[5] == "…" + "lantern " * 5 + "Ada" + " harbour" * 6 + "…"
    _, row = table([found("山" * 99 + "{田中}" + "川" * 99)])
    assert row[5] == "…" + "山" * 50 + "田中" + "川" * 50 + "…"


@pytest.fixture
def paged(monkeypatch):
    """The entities of a document named *.pdf are on its page 3."""
    usual = mentions._mention
    monkeypatch.setattr(
        mentions,
        "_mention",
        lambda d, e: usual(d, e)._replace(page=3 if d.id.endswith(".pdf") else None),
    )


@pytest.mark.parametrize(("format", "header"), [("names", NAMES), ("entities", ENTITIES)])
def test_a_later_documents_pages_get_a_column(paged, format, header):
    documents = [found("{Ada}", id) for id in ("a.txt", "b.pdf", "c.txt")]
    rows = table(documents, format)
    assert (rows[0], [row[-1] for row in rows[1:]]) == ([*header, "page"], ["", "3", ""])
    seqtag.write(documents, "out.xlsx")
    assert [row[-1] for row in book()[format].values] == ["page", None, 3, None]
    with pytest.raises(UserError, match="standard input after"):
        table([documents[0].changed(file="standard input"), documents[1]], format)


def test_the_rows_of_standard_input_do_not_wait_for_its_end(capsys):
    def endless():
        yield found("{Ada}").changed(file="standard input")
        yield found("{Bo}", "b")
        assert "Ada" in capsys.readouterr().out

    seqtag.write(endless(), "-", format="entities")


VALUES = ["007", "4111111111111111", "1-2", "3/4", "MARCH1", "3 May 2021", "9:30 pm", "1E5", "$5"]
VALUES += ["1.50", "12%", "(3)", "TRUE", "#N/A", "=1+1", "+44 20", "-2", "@home"]


@pytest.mark.parametrize("format", ["names", "entities"])
def test_a_csv_file_opens_as_text_in_a_spreadsheet(format):
    plain = ["12", "May", "B52", "4 lamps", "Plzeň"]
    document = found("{" + "} {".join([*VALUES, *plain, "a;=1"]) + "}", "0042")
    header, *rows = table([document], format)
    texts = [row[header.index("text")] for row in rows]
    assert texts == [*(f"'{value}" for value in VALUES), *plain, "a;'=1"]
    assert {row[0] for row in rows} == {"'0042"}
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")


def test_a_program_gets_no_marks_that_are_for_spreadsheets(capsys):
    seqtag.write([found("{007}")], "-", format="entities")
    seqtag.write([found("{007}")], "out.tsv.gz", format="entities")
    assert capsys.readouterr().out == ",".join(ENTITIES) + "\na.txt,0,3,X,007,\n"
    lines = io.StringIO(gzip.decompress(Path("out.tsv.gz").read_bytes()).decode())
    assert list(csv.reader(lines, delimiter="\t")) == [ENTITIES, ["a.txt", *"03X", "007", ""]]


def test_a_workbook_has_names_entities_and_documents():
    seqtag.write([found("{Ada} and {Ada}"), found("Rain.", "b.txt")], "out.xlsx")
    assert {sheet.title: values(sheet) for sheet in book()} == {
        "names": [NAMES, ["a.txt", "X", "Ada", 2, 0, "Ada and Ada"]],
        "entities": [ENTITIES, *(["a.txt", n, n + 3, "X", "Ada", None] for n in (0, 8))],
        "documents": [["id", "names", "entities"], ["a.txt", 1, 2], ["b.txt", 0, 0]],
    }
    sheet = book().active
    assert (sheet.title, sheet.freeze_panes, sheet.auto_filter.ref) == ("names", "A2", "A1:F2")
    assert len("Ada and Ada") < sheet.column_dimensions["F"].width < 20
    assert [path.name for path in Path().iterdir()] == ["out.xlsx"]


@pytest.mark.parametrize("format", ["names", "entities"])
def test_one_table_is_the_same_in_a_workbook(format):
    documents = [found("{Ada} met {Bo}.")]
    seqtag.write(documents, "out.xlsx", format=format)
    [sheet] = book()
    cells = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
    assert (sheet.title, cells) == (format, table(documents, format))


def test_a_workbook_keeps_every_text_as_it_is():
    unescape = pytest.importorskip("openpyxl.utils.escape").unescape
    texts = [*VALUES, "'=1", "a\x00\x1b\r\nb\uffff", "_x0041_", "<r>&</r>", "https://example.org"]
    seqtag.write([found("{" + "} {".join(texts) + "}", "0042")], "out.xlsx", format="entities")
    _, *rows = book().active
    assert [unescape(row[4].value) for row in rows] == texts
    assert {(c.data_type, c.hyperlink) for row in rows for c in (row[0], row[4])} == {("s", None)}


def test_a_text_too_long_for_a_cell_is_refused():
    seqtag.write([found("{" + "a" * 32_767 + "}")], "out.xlsx", format="entities")
    with pytest.raises(UserError, match="32,767 characters"):
        seqtag.write([found("{" + "🌧" * 16_384 + "}")], "out.xlsx", format="entities")
    assert book().active["E2"].value == "a" * 32_767


def test_rows_go_on_in_another_sheet_and_a_document_stays_whole_if_it_can(monkeypatch):
    monkeypatch.setattr(workbook, "_FULL", 3)
    monkeypatch.setattr(workbook, "_MOST_ROWS", 5)
    documents = [found("{A} " * count, id) for id, count in {"a": 3, "b": 6}.items()]
    seqtag.write(documents, "out.xlsx", format="entities")
    assert {sheet.title: [row[0] for row in sheet.values] for sheet in book()} == {
        "entities": ["id", *"aaa"],
        "entities 2": ["id", *"bbbb"],
        "entities 3": ["id", *"bb"],
    }


def test_labels_in_a_workbook_read_back(cli):
    sentences = [Sentence(["007", "=1", "3/4"], ["B-X", "O", "?"]), Sentence(["Ada"], ["B-X"])]
    seqtag.write(sentences, "a.xlsx")
    cli("data", "convert", "a.xlsx", "--output=b.xlsx")
    cli("data", "convert", "b.xlsx", "--output=c.conll")
    assert Path("c.conll").read_text() == "007\tB-X\n=1\tO\n3/4\t?\n\nAda\tB-X\n\n"
