"""Each token that goes into a reader or a writer comes out, or the file is refused."""

import csv
import html
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

import seqtag
from seqtag import Sentence, UserError
from seqtag.formats import registry
from seqtag.formats.sheet import guard
from tests.seqtag.formats.streamed import streamed

# What a reader might take for a comment, a header, a boundary, a tag or a list.
MARKUP = ["#", "##", "#x", "id", "=", "-DOCSTART-", "token", "tag", "text", "O", "B-X", "0", "1"]
MARKUP += ['"', "'", ",", ";", "|", "[", "]", "['a']", "{", "_", "a/b", "a_b", "en:a", "<b>", "UK"]
PLAIN = st.sampled_from(MARKUP) | st.text(
    st.characters(categories=["L", "P"]), min_size=1, max_size=4
)
ANY = PLAIN | st.sampled_from(
    ["a b", "# id 1", "a\tb", "a\nb", "a\rb", "", " ", "a,O\nb", "(", ")"]
)
WORDS = st.sampled_from(
    [
        "the",
        "Oslo",
        "ran",
        "size,",
        "text,",
        "label,",
        "so.",
        "EU",
        "and/or",
        "#x",
        "@a_b",
        "7",
        "I",
    ]
)
property_test = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60
)


def sentences_of(tokens):
    return st.lists(st.lists(tokens, min_size=1, max_size=5), min_size=1, max_size=4)


def spelled(sentences):
    """Every character of the tokens but white space, which may be padding."""
    return "".join("".join(token for tokens in sentences for token in tokens).split())


def read_back(format, **options):
    """The tokens of the file "sample", whole and streamed alike; None if it is refused."""
    try:
        whole = [
            s.tokens for s in seqtag.read("sample", format=format, unchecked="keep", **options)
        ]
    except UserError:
        return None
    if not options["labelled"]:
        assert [s.tokens for s in streamed("sample", format=format)] == whole
    return whole


SHOWN = {
    "html": lambda page: html.unescape(re.sub("<.*?>", "", page.partition("</h1>")[2])),
    "terminal": lambda text: re.sub(r"\x1b\[\d+m\[\x1b\[1m|\x1b\[22m X\]\x1b\[0m", "", text),
}


LIBRARIES = {"spacy": "spacy", "parquet": "pyarrow"}


@pytest.mark.parametrize("format", sorted(registry.writable().keys() - {"entities", "names"}))
@property_test
@given(sentences_of(ANY), st.booleans())
@example(sentences=[["['a']"]], tagged=False)
@example(sentences=[["#", ""]], tagged=False)
@example(sentences=[["a,O\nb"]], tagged=False)
@example(sentences=[["O"]], tagged=True)
@example(sentences=[[""]], tagged=True)
def test_a_writer_keeps_every_token(monkeypatch, format, sentences, tagged):
    if format in LIBRARIES:
        pytest.importorskip(LIBRARIES[format])
    monkeypatch.delenv("NO_COLOR", raising=False)
    shutil.rmtree("sample", ignore_errors=True)  # brat's is a folder, which is never replaced.
    tags = [["B-X", *["O"] * (len(tokens) - 1)] if tagged else None for tokens in sentences]
    try:
        seqtag.write(map(Sentence, sentences, tags), "sample", format=format)
    except UserError:
        assume(False)  # Hypothesis fails if too many are refused.
    if format in SHOWN:
        found = [[SHOWN[format](Path("sample").read_text("utf-8"))]]
    else:
        found = read_back(format, labelled=tagged and registry.writable()[format].has_tags)
    assert spelled(found or []) == spelled(sentences), "its own reader refuses the file"


@property_test
@given(sentences_of(ANY))
def test_the_table_of_entities_keeps_every_tagged_token(sentences):
    tagged = [Sentence(tokens, ["B-X"] * len(tokens)) for tokens in sentences]
    seqtag.write(tagged, "sample", format="entities")
    with open("sample", encoding="utf-8", newline="") as file:
        cells = [row["text"] for row in csv.DictReader(file)]
    # White space alone is no entity.
    assert cells == [guard(token) for tokens in sentences for token in tokens if token.strip()]


# How other programs write the formats that are only read here.
LINES = {
    "slashes": lambda tokens: " ".join(f"{token}/NN" for token in tokens),
    "trees": lambda tokens: "( (S " + " ".join(f"(NN {token})" for token in tokens) + "))",
    "conll": lambda tokens: "".join(f"1\t{token}\t_\tX\t_\t_\t0\tdep\t_\t_\n" for token in tokens),
}


def save_pairs(texts):
    Path("sample").write_text(json.dumps([[text, {"entities": []}] for text in texts]))


def save_records(record_of):
    return lambda texts: Path("sample").write_text(json.dumps([*map(record_of, texts)]))


def save_webanno(texts):
    rows = [f"1-1\t0-1\t{word}\n" for text in texts for word in text.replace("\\", "\\\\").split()]
    Path("sample").write_text("#FORMAT=WebAnno TSV 3.3\n" + "".join(rows), "utf-8")


def save_workbook(texts):
    book = pytest.importorskip("openpyxl").Workbook()
    for row, text in enumerate(["text", *texts], 1):
        book.active.cell(row, 1, text).data_type = "s"
    book.save("sample")


def save_arrow(texts):
    pytest.importorskip("pyarrow")
    from pyarrow import feather, table

    feather.write_feather(table({"text": texts}), "sample")


def save_zip(texts):
    with zipfile.ZipFile("sample", "w") as archive:
        archive.writestr("all.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))


def save_word(texts):
    document = pytest.importorskip("docx").Document()
    for text in texts:
        document.add_paragraph(text)
    document.save("sample")


def save_pdf(texts):
    """As comments, which need no font for their letters."""
    page = pytest.importorskip("reportlab.pdfgen.canvas").Canvas("sample")
    page.textAnnotation("\n".join(texts))
    page.showPage()
    page.save()


def save_sheet(texts):
    with open("sample", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


TEXTS = {"spacy_json": save_pairs, "xlsx": save_workbook, "arrow": save_arrow, "csv": save_sheet}
TEXTS |= {
    "argilla": save_records(lambda text: {"text": text, "tokens": text.split()}),
    "doccano_zip": save_zip,
    "gliner": save_records(lambda text: {"tokenized_text": text.split()}),
    "presidio": save_records(lambda text: {"full_text": text}),
    "webanno": save_webanno,
    "docx": save_word,
    "pdf": save_pdf,
    "email": lambda texts: Path("sample").write_text("X: 1\n\n" + "\n".join(texts), "utf-8"),
    "mbox": lambda texts: Path("sample").write_text(
        "".join(f"From -\nX: 1\n\n{text}\n" for text in texts), "utf-8"
    ),
}


def test_every_reader_is_held_to_it():
    assert registry.readable().keys() <= registry.writable().keys() | LINES.keys() | TEXTS.keys()


@pytest.mark.parametrize("format", TEXTS)
@settings(property_test, max_examples=20)
@given(sentences_of(ANY))
def test_a_reader_of_texts_keeps_every_word(format, sentences):
    TEXTS[format]([" ".join(["So", *tokens, "ends"]) for tokens in sentences])
    found = read_back(format, labelled=False)
    assert spelled(found) == spelled(["So", *tokens, "ends"] for tokens in sentences)


@pytest.mark.parametrize("format", LINES)
@property_test
@given(sentences_of(PLAIN), st.booleans())
def test_a_reader_keeps_every_token(write, format, sentences, labelled):
    write("".join(LINES[format](tokens) + "\n" for tokens in sentences), "sample")
    found = read_back(format, labelled=labelled)
    assume(found is not None)
    assert found == sentences


@settings(property_test, max_examples=300)
@given(sentences_of(WORDS))
@example(lines=[["the", "the", "I"]] * 2)
@example(lines=[["the", "EU"]] * 2)
@example(lines=[["text,", "label,", "the"], ["size,"]])
def test_no_guess_drops_a_word_of_prose(write, lines):
    write("".join(" ".join(words) + "\n" for words in lines), "sample")
    found = read_back(None, labelled=False)
    assume(found is not None)
    assert spelled(found) == spelled(lines)
