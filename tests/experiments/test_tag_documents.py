"""From folders and records of texts to entities at their offsets."""

import csv
import io
import itertools
import json
import os
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from seqtag import Document, UserError
from seqtag.system import limits

TEXT = "🌧 Rain.\r\n\r\nShares of Bakocorp fell on Monday after talks in Port  Zuri.\r\n"
NAMES = ["Bakocorp", "Port  Zuri"]


@pytest.fixture
def tag(cli, crf_model):
    return lambda *flags, **options: cli("tag", f"--model_dir={crf_model}", *flags, **options)


def rows(table):
    return list(csv.DictReader(io.StringIO(table, newline="")))


def named(found):
    return [row["text"] for row in found if row["text"] in NAMES]


def test_a_folder_gives_a_table_and_names_what_it_skips(tag, write):
    for name in ("b.txt", "=a.md", "sub/b.txt", ".hidden/c.txt"):
        write(TEXT, f"in/{name}")
    write("", "in/empty.txt"), write("T1\tX 0 1\t🌧\n", "in/b.ann")
    write(b"%PDF-1.4\n" + bytes(range(256)), "in/scan.pdf")
    write(json.dumps({"text": TEXT}) + "\n{", "in/sub/cut.jsonl")

    done = tag("--input=in", "--output_format=entities", status=3)

    assert done.out.startswith("id,start,end,label,text,confidence\n")
    found = rows(done.out)
    assert [*dict.fromkeys(r["id"] for r in found)] == [
        "'=a.md",
        "b.txt",
        "sub/b.txt",
        "sub/cut.jsonl:1",
    ]
    assert named(found) == NAMES * 4
    assert all(TEXT[int(row["start"]) : int(row["end"])] == row["text"] for row in found)
    assert "scan.pdf" in done.err
    assert "the rest of " + os.path.join("in", "sub/cut.jsonl, line 2") in done.err
    assert "Files in in 6/6" in done.err
    out = tag("--input=in", "--output_format=documents", status=3).out
    assert json.loads(out.split("\n")[2]) == {"id": "empty.txt", "text": "", "entities": []}


def test_a_folder_with_nothing_to_read_leaves_the_output_alone(tag, write):
    write(b"\x1f\x8b cut", "in/a.txt.gz"), write("old", "out.csv")
    assert "no file in it" in tag("--input=in", "--output=out.csv", "--overwrite", status=1).err
    assert Path("out.csv").read_text() == "old"
    assert "Skipped" not in tag("--input=in", "--encoding=utf-9", status=1).err


def test_brats_text_is_annotated_in_place_and_never_written_over(cli, tag, write):
    path = write(TEXT, "a.txt")
    tag("--input=a.txt", "--output=a.ann")
    assert named(rows(cli("data", "convert", "a.ann", "--output_format=entities").out)) == NAMES
    cli("data", "convert", "a.ann", "--output=a.txt", status=1)
    tag("--input=a.ann", "--output=a.txt", status=1)
    assert path.read_bytes() == TEXT.encode()


def test_files_of_one_name_get_different_ids(tag, write):
    write(TEXT, "x/a.txt"), write(TEXT, "x/b.txt"), write(TEXT, "y/a.txt"), write(TEXT, "z/c.txt")
    out = tag("--input=x", "--input=y/a.txt", "--input=z/c.txt", "--output_format=entities").out
    ids = [Path(row["id"]).as_posix() for row in rows(out)]
    assert [*dict.fromkeys(ids)] == ["x/a.txt", "b.txt", "y/a.txt", "c.txt"]


@pytest.mark.parametrize("format", ["text", "tokens"])
def test_offsets_run_on_through_a_file_that_is_held_in_parts(tag, write, monkeypatch, format):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    text = TEXT.replace("Zuri.", "Zuri .") * 9
    flags = [f"--input={write(text)}", f"--input_format={format}"]
    found = rows(tag(*flags, "--output_format=entities").out)
    assert (named(found), {row["id"] for row in found}) == (NAMES * 9, {"sample.txt"})
    assert all(text[int(row["start"]) : int(row["end"])] == row["text"] for row in found)
    parts = [json.loads(line) for line in tag(*flags, "--output_format=documents").out.splitlines()]
    assert len(parts) > 2 and "".join(part["text"] for part in parts) == text


def test_records_keep_their_ids_and_fields(tag, write):
    record = {"id": 0, "text": TEXT, "entities": "mine", "meta": {"desk": ["city"]}}
    flag = f"--input={write(json.dumps(record), 'a.jsonl')}"
    for flags in ["--output_format=documents"], ["--output_format=jsonl"]:
        found = json.loads(tag(flag, *flags).out)
        kept = found["id"], found["text"], found["input_entities"], found["meta"]
        assert (kept, named(found["entities"])) == (tuple(record.values()), NAMES)


def test_a_records_sentences_are_tagged_one_by_one(tag, write):
    text = "Talks began in Port\n\nZuri said so."
    record = json.loads(
        tag(f"--input={write(json.dumps({'text': text}))}", "--output_format=jsonl").out
    )
    apart = tag(f"--input={write(text)}", "--input_format=text", "--output_format=jsonl").out
    apart = [json.loads(line) for line in apart.splitlines()]
    assert record["tags"] == apart[0]["tags"] + apart[1]["tags"]
    confidences = [e["confidence"] for each in apart for e in each["entities"]]
    assert [e["confidence"] for e in record["entities"]] == confidences != []


def test_extract_streams_texts_and_documents(crf_model):
    tagger, given = ssd_tf.load(crf_model), Document(TEXT, "=x", {"desk": "city"})
    texts = itertools.chain([given, given, " "], itertools.repeat(TEXT + "so " * 200))
    first, second, blank, fourth = itertools.islice(tagger.extract(texts), 4)
    assert first == second and given.entities == []
    assert (first.id, first.fields, blank, fourth.id) == ("=x", given.fields, Document(" ", 3), 4)
    tokens = [token for sentence in first.sentences for token in sentence.tokens]
    for e in first.entities:
        assert TEXT[e.start : e.end].split() == tokens[e.token_start : e.token_end]
    seqtag.write([first, blank], "out.csv", format="entities")
    assert named(rows(Path("out.csv").read_text("utf-8"))) == NAMES
    assert next(tagger.extract([TEXT], min_confidence=1)).entities == []
    first.entities.pop()
    seqtag.write([first], "out.conll")
    assert len(seqtag.read("out.conll").documents[-1].entities) < len(second.sentences[-1].entities)
    with pytest.raises(UserError, match="is not at"):
        seqtag.write([second.changed(text="So " + TEXT)], "out.conll")
    for wrong in (TEXT, given, [None], [["Rain"]], [Document(b"Rain")]):
        with pytest.raises(UserError, match=r"list of texts|must be a string"):
            list(tagger.extract(wrong))


def test_no_cell_of_the_table_is_a_formula():
    words = ["=1+1", "@home", "-2", "+3", "a\r=4"]
    seqtag.write([seqtag.Sentence(words, ["B-=X"] * 5)], "out.csv", format="entities")
    found = rows(Path("out.csv").read_bytes().decode())
    assert [row["text"] for row in found] == ["'=1+1", "'@home", "'-2", "'+3", "a\r'=4"]
    assert {row["label"] for row in found} == {"'=X"}


def test_any_command_that_skips_a_part_says_so_in_its_status(cli, write):
    write("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nRain in", "a.eml")
    done = cli("data", "convert", "a.eml", status=3)
    assert done.out.split() == ["Rain", "in"] and "1 file(s) or part(s)" in done.err
