"""Every output of `tag` says which document each row is from."""

import json
from pathlib import Path

import pytest

import seqtag
from seqtag.formats import registry

TEXT = "Shares of Bakocorp fell on Monday. Talks began in Port Zuri.\n"
LIBRARIES = {"spacy": "spacy", "parquet": "pyarrow", "xlsx": "openpyxl"}
WITH_TAGS = [name for name, format in registry.writable().items() if format.has_tags]


def everything_in(path, format):
    if format == "xlsx":
        return str(
            list(
                pytest.importorskip("openpyxl").load_workbook(path.rename("out.xlsx")).active.values
            )
        )
    if format in ("brat", "spacy", "parquet"):
        return str(
            [document.id for document in seqtag.read(path, format=format, labelled=False).documents]
        )
    return path.read_text("utf-8")


@pytest.mark.parametrize("format", WITH_TAGS)
@pytest.mark.parametrize("input", ["in", "records.jsonl"])
def test_each_format_names_the_documents(cli, write, crf_model, format, input):
    pytest.importorskip(LIBRARIES.get(format, "json"))
    write(TEXT, "in/memo7.txt"), write(TEXT, "in/memo8.txt")
    write(
        "".join(f"{json.dumps({'id': f'memo{n}', 'text': TEXT})}\n" for n in (7, 8)),
        "records.jsonl",
    )
    flags = f"--model_dir={crf_model}", f"--input={input}", f"--output_format={format}"
    cli("tag", *flags, "--output=out")
    written = everything_in(Path("out"), format)
    assert written.index("memo7") < written.index("memo8")


@pytest.mark.parametrize("name", ["out.conll", "out.csv"])
def test_tokens_read_back_in_their_documents(cli, write, crf_model, name):
    write(TEXT, "in/a B-PER"), write(TEXT, "in/b.txt")
    cli("tag", f"--model_dir={crf_model}", "--input=in", f"--output={name}")
    found = [(s.document_number, s.tokens[0]) for s in seqtag.read(name, predicted=True)]
    assert found == [(1, "Shares"), (1, "Talks"), (2, "Shares"), (2, "Talks")]


@pytest.mark.parametrize("content", [TEXT, "Ada O\nran O\n\nBo O\nleft O\n"])
def test_the_columns_of_one_file_need_no_name(cli, write, crf_model, content):
    assert "#" not in cli("tag", f"--model_dir={crf_model}", f"--input={write(content)}").out
