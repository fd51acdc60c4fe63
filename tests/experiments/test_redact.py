import csv
import email.message
import json
import os
from pathlib import Path

import openpyxl
import pytest

import seqtag
import ssd_tf
from tests.test_docs import assert_shows, follow  # noqa: F401

TEXT = "Mr Zed left.\r\n\r\nWrite to zed@example.org, or ask ZED.\r\n"
COPY = "Mr [PER] left.\r\n\r\nWrite to [email], or ask [PER].\r\n"
ROWS = [["id", "owner", "text", "title"], ["a1", "Quist", TEXT, "Zed's"], ["a2", "", "=1+1", ""]]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    names = ["Abe", "Cy", "Dov"]
    named = [seqtag.Sentence(["Mr", x, "left", "."], ["O", "B-PER", "O", "O"]) for x in names]
    plain = ["Write to bo@example.org , or ask THEM .", "A Cog sank .", "= 1 + 1", "Ark 's"]
    others = [seqtag.Sentence(x.split(), ["O"] * len(x.split())) for x in plain]
    folder = tmp_path_factory.mktemp("redacting") / "model"
    ssd_tf.train(target=(named + others) * 40, method="crf", folds=0, calibrate=False).save(folder)
    return f"--model_dir={folder}"


def write_records(name):
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.properties.creator = book.active.title = "Quist"
        for row in ROWS:
            book.active.append(row)
        book.active["C3"].data_type = "s"
        book.save(name)
    elif name.endswith(".csv"):
        with open(name, "w", newline="") as out:
            csv.writer(out).writerows(ROWS)
    else:
        whole = name.endswith(".json")
        Path(name).write_text(json.dumps(records) if whole else "\n".join(map(json.dumps, records)))


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.costly)])
def test_a_text_is_copied_exactly_but_for_what_is_hidden(cli, model, write, jobs):
    write(TEXT, "a.txt")
    said = cli("redact", model, "--input=a.txt", "--output=b.txt", f"--jobs={jobs}").err
    assert Path("b.txt").read_bytes() == COPY.encode()
    assert "Hidden: 2 PER, 1 email. Check the copy" in said


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "json"])
def test_records_come_out_as_they_went_in_with_only_the_fields_named(cli, model, ending):
    write_records(f"a.{ending}")
    said = cli(
        "redact", model, f"--input=a.{ending}", f"--output=b.{ending}", "--keep_fields=title"
    )
    assert "left out: 'owner'" in said.err
    first, second = seqtag.read(f"b.{ending}", labelled=False).documents
    assert (first.id, first.text.split(), first.fields) == (
        "a1",
        COPY.split(),
        {"title": "[PER]'s"},
    )
    assert second.text == ("'=1+1" if ending == "csv" else "=1+1")
    if ending == "xlsx":
        book = openpyxl.load_workbook("b.xlsx")
        assert "Quist" not in (book.properties.creator, *book.sheetnames)


def test_tokens_come_out_as_text_without_their_other_columns(cli, model, write):
    write(json.dumps({"id": 7, "tokens": ["Mr", "Zed", "left", "."]}), "a.jsonl")
    write("Mr\tmr\tO\nZed\tzed\tB-PER\nleft\tleave\tO\n.\t.\tO\n\n" * 2, "a.conll")
    record = json.loads(cli("redact", model, "--input=a.jsonl").out)
    assert record == {"id": 7, "text": "Mr [PER] left ."}
    assert cli("redact", model, "--input=a.conll").out == "Mr [PER] left .\n" * 2


def test_a_name_in_an_email_is_hidden_in_its_attachment(cli, model, write):
    message = email.message.EmailMessage()
    message["From"], message["X-Owner"] = "bo@example.org", "Quist"
    message.set_content("Mr Zed left.")
    message.add_attachment("Write to bo@example.org, or ask ZED.", filename="zed.txt")
    write(bytes(message), "a.eml")
    copy = cli("redact", model, "--input=a.eml").out
    assert "or ask [PER]." in copy and "zed" not in copy.lower() and "Quist" not in copy


def test_a_folder_is_copied_with_no_hidden_name_in_any_path(cli, model, write):
    write("A Cog sank.", "in/a/zed_2.txt")
    write(TEXT, "in/b.txt")
    write("<html><title>Mr Zed left.</title><!-- Quist --><p>A Cog sank.</p></html>", "in/c.html")
    write("text\nA Cog sank.\n", "in/to.Zed.csv")
    write("A Cog sank.", "in/zed/ZED")
    write("A Cog sank.", "in/zed/Zed")
    write(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "in/photo.png")
    said = cli("redact", model, "--input=in", "--output=out", status=3).err
    copies = {
        x.relative_to("out").as_posix(): x.read_text()
        for x in Path("out").rglob("*")
        if x.is_file()
    }
    names = {
        "a/[PER]_2.txt",
        "b.txt",
        "c.html.txt",
        "to.[PER].csv",
        "[PER]/[PER]",
        "[PER]/[PER] (2)",
    }
    assert set(copies) == names
    assert copies["to.[PER].csv"] == "id,text\n1,A Cog sank.\n"
    assert not [text for text in copies.values() if "zed" in text.lower() or "Quist" in text]
    assert "photo.png" in said and sorted(os.listdir()) in (["in", "out"], ["cache", "in", "out"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input=in/a.txt", "--output=in/a.txt", "--overwrite"], "is an input too"),
        (["--input=in", "--output=in", "--overwrite"], "Name a new folder"),
        (["--input=in", "--output=.", "--overwrite"], "Name a new folder"),
        (["--input=in"], "Name a new one with --output"),
        (["--input=in/a.txt", "--output=a.pdf"], "End the name in .txt"),
        (["--input=in/a.txt", "--output=a.xlsx"], "End the name in .txt"),
    ],
)
def test_a_refusal_changes_no_file(cli, model, write, flags, message):
    write(TEXT, "in/a.txt")
    assert message in cli("redact", model, *flags, status=1).err
    assert [x.read_bytes() for x in Path().rglob("*") if x.is_file()] == [TEXT.encode()]


def test_evaluate_counts_what_redact_would_leave(cli, model, write):
    spans = [[3, 6, "PER"], [13, 16, "PER"], [17, 24, "PER"], [21, 24, "PER"]]
    write(json.dumps({"text": "Mr Zed left. ZED Zed ask", "label": spans}), "gold.jsonl")
    visible = json.loads(cli("evaluate", model, "--gold=gold.jsonl", "--json").out)["visible"]
    assert [visible[key] for key in ("entities", "wholly", "partly", "share")] == [4, 1, 1, 50]
    assert "1 wholly and 1 partly" in cli("evaluate", model, "--gold=gold.jsonl").out


def test_the_guide_goes_from_a_folder_to_a_table_and_a_copy(follow, tiny_primed):  # noqa: F811
    follow("docs/redacting.md")  # What it shows is the real encoder's.
    assert openpyxl.load_workbook("found.xlsx").active.max_row > 1
    copies = "".join(path.read_text("utf-8") for path in Path("redacted").iterdir())
    assert len(os.listdir("redacted")) == len(os.listdir("examples/inbox"))
    assert "€1,250" in copies and not any(x in copies for x in ("8601", "@", "Tomas"))
