"""Sheets of texts, workbooks, Parquet and Arrow, and tags that are stored as numbers."""

import csv
import datetime
import json
import sys
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, Sentence, UserError
from seqtag.formats.reading import stream
from tests.seqtag.formats.streamed import streamed

NAMES = ["O", "B-PER", "I-PER"]
ROW = {"tokens": ["Ines", "Kade", "left"], "ner_tags": [1, 2, 0]}
WANTED = [Sentence(ROW["tokens"], ["B-PER", "I-PER", "O"])]
CELL = ' Ines said "go",\nthen left.'


def documents(path, **options):
    return list(stream(path, **options))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text,label\n7,{},news\n8,,\n"),
        ("a.csv", "Letters of May;;\r\n\r\nID;Text ;label\r\n7;{};news\r\n;;\r\n8\r\n"),
        ("a.tsv", "label\tbody\tid\nnews\t{}\t7\n\t\t8\n"),
        ("a", "id,text,label\n7,{},news\n8,,\n"),
    ],
)
def test_a_sheet_of_texts(write, name, content):
    path = write(content.format('"' + CELL.replace('"', '""') + '"'), name)
    wanted = [Document(CELL, "7", {"label": "news"}), Document("", "8", {"label": ""})]
    assert documents(path) == wanted
    with pytest.raises(UserError, match="sheet of texts"):
        seqtag.read(path)


def test_columns_are_named_and_a_cell_may_be_long(write):
    text, usual = '"Go," she said. ' + "x" * 140_000, csv.field_size_limit()
    path = write(f"no\tnote\ttext\nA1\t{text}\tother\n", "a.tsv")
    found = documents(path, text_column="note", id_column="no")
    assert (found, csv.field_size_limit()) == ([Document(text, "A1", {"text": "other"})], usual)
    for options in {"text_column": "nte"}, {"text_column": "note", "id_column": "nte"}:
        with pytest.raises(UserError, match=r"'nte'.*note"):
            documents(path, **options)


@pytest.mark.parametrize(
    ("rows", "message"), [("2,Go, she said.\n", "3 cells"), ('2,"Go on\n3,No\n', "not valid CSV")]
)
def test_a_row_that_would_lose_text_is_refused(write, rows, message):
    with pytest.raises(UserError, match=f"line 3: {message}"):
        documents(write("id,text\n1,It is late.\n" + rows, "a.csv"))


def test_a_column_of_single_words_is_still_tokens(write):
    path = write("text,tag\nNew York,B-LOC\nsleeps,O\n", "a.csv")
    assert [s.tokens for s in streamed(path)] == [["New York", "sleeps"]]


@pytest.mark.parametrize(
    "content", [json.dumps(ROW), "tokens,ner_tags\n['Ines' 'Kade' 'left'],[1 2 0]\n"]
)
def test_numbered_tags_need_their_names(write, content):
    path = write(content)
    assert seqtag.read(path, label_names=NAMES) == WANTED
    with pytest.raises(UserError, match="`label_names`"):
        seqtag.read(path)
    with pytest.raises(UserError, match="tag 2 has no name"):
        seqtag.read(path, label_names=NAMES[:2])


def test_a_dataset_names_its_own_tags_and_files(write):
    pyarrow = pytest.importorskip("pyarrow")
    from pyarrow import ipc, parquet

    features = {"ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "List"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.Table.from_pylist([ROW], metadata=metadata)
    parquet.write_table(table, "a.parquet")
    own, *stale = (f"data-0000{i}-of-0000{n}.arrow" for i, n in [(0, 1), (0, 2), (1, 2)])
    write(json.dumps({"_data_files": [{"filename": own}]}), "saved/train/state.json")
    write("{}", "saved/dataset_dict.json")
    for name in own, *stale:
        with ipc.new_stream(f"saved/train/{name}", table.schema) as writer:
            writer.write_table(table)
    assert seqtag.read("a.parquet") == seqtag.read("saved/train") == WANTED
    with pytest.raises(UserError, match="folder of one: train"):
        seqtag.read("saved")


def test_parquet_fields_become_json():
    pyarrow = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    row = {"text": "Hi", "day": datetime.date(2024, 5, 1), "rank": float("nan")}
    parquet.write_table(pyarrow.Table.from_pylist([row]), "a.parquet")
    seqtag.write(stream("a.parquet"), "out", format="documents")
    assert Path("out").read_text() == '{"id": 1, "day": "2024-05-01", "rank": null, "text": "Hi"}\n'


def test_a_workbook_is_read_as_a_csv_file_is():
    book = pytest.importorskip("openpyxl").Workbook()
    texts = book.create_sheet()
    for row in ["token", "tag"], ["Ines", "B-PER"], [], [1984, "O"], ["two\nlines", "O"], ["x"]:
        book.active.append(row)
    book.save("a.xlsx")
    assert [s.tokens for s in streamed("a.xlsx")] == [["Ines"], ["1984", "two\nlines", "x"]]
    with pytest.raises(UserError, match="row 6: 'x' has no tag"):
        seqtag.read("a.xlsx")
    for row in ["Letters"], ["id", "text", "day"], [7, CELL, datetime.date(2024, 5, 1)]:
        texts.append(row)
    book.remove(book.active)
    book.save("a.xlsx")
    wanted = [Document(CELL, "7", {"day": "2024-05-01"})]
    assert (
        documents("a.xlsx") == [s.document for s in seqtag.read("a.xlsx", labelled=None)] == wanted
    )


@pytest.mark.parametrize(
    ("name", "library"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow"), ("a.arrow", "pyarrow")]
)
def test_a_damaged_file_or_a_missing_library_is_named(write, monkeypatch, name, library):
    pytest.importorskip(library)
    with pytest.raises(UserError, match=f"{name} (is not|cannot be read)"):
        seqtag.read(write("id,text\n1,Not a table\n", name))
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(UserError, match="with its tables extra"):
        seqtag.read(name)
