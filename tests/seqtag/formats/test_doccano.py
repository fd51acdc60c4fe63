"""What doccano imports, and its export as it is downloaded.

The slow test uses doccano's own code, with no server. Install it in an environment of its own, with
`pip install doccano==1.8.4 "marshmallow<4" "numpy<2" "setuptools<80"` on Python 3.10 or 3.11, and
set SSD_TF_DOCCANO to that environment's `python`.
"""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, UserError
from seqtag.system import limits
from tests.seqtag.formats.streamed import streamed
from tests.seqtag.formats.test_annotation_tools import found, lines

PYTHON = os.environ.get("SSD_TF_DOCCANO")
INES, OTTO = ({"id": i, "text": f"{name} left."} for i, name in enumerate(["Ines", "Otto"]))
NAMED, BLANK = {"label": [[0, 4, "PER"]]}, {"label": []}


def test_every_row_has_the_same_keys_and_none_of_doccanos_own():
    documents = [
        Document("Hi.", "a", {"rank": 1, "data": "old"}),
        Document("Ines left.", "b", {"rank": None}, [(0, 4, "PER")], predicted=True, text_start=9),
    ]
    seqtag.write(documents, "out", format="doccano")
    first, second = map(json.loads, Path("out").read_text().splitlines())
    assert list(first) == list(second) and "data" not in first
    assert (first["text_start"], first["input_data"], second["rank"]) == (0, "old", "")
    assert [document.id for document in seqtag.read("out", unchecked="keep").documents] == ["b"]


def test_guesses_are_unchanged_though_the_import_drops_those_that_overlap(write):
    nested = Document("Graz Glass", entities=[(0, 10, "ORG"), (0, 4, "LOC")], predicted=True)
    seqtag.write([nested], "out", format="doccano")
    row = json.loads(Path("out").read_text())
    with pytest.raises(UserError, match="as a model left them"):
        seqtag.read(write(lines(row | {"label": row["label"][:1]})))


def packed(**members):
    with zipfile.ZipFile("export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in members.items():
            archive.writestr(f"{name}.jsonl", lines(*rows) or "\n")
    return "export.zip"


def test_each_text_of_a_zip_has_the_labels_of_whoever_labelled_it():
    path = packed(ida=[INES | NAMED, OTTO | BLANK], kim=[INES | BLANK, OTTO | NAMED], new=[])
    corpus = seqtag.read(path)
    assert (found(corpus), len(corpus)) == ([("PER", "Ines"), ("PER", "Otto")], 2)
    assert [s.text for s in streamed(path)] == ["Ines left.", "Otto left."]


def test_members_who_disagree_are_named():
    path = packed(ida=[INES | NAMED], kim=[INES | {"label": [[0, 4, "ORG"]]}])
    with pytest.raises(UserError, match=r"line 1: 'ida' and 'kim' .*`tag_column`"):
        seqtag.read(path)
    assert found(seqtag.read(path, tag_column="kim")) == [("ORG", "Ines")]


def test_a_zip_that_cannot_be_read_is_refused(write, monkeypatch):
    with pytest.raises(UserError, match=r"export\.zip, 'all\.jsonl', line 2: .*not inside"):
        seqtag.read(packed(all=[INES | NAMED, OTTO | {"label": [[0, 40, "PER"]]}]))
    with pytest.raises(UserError, match="cannot be unpacked"):
        seqtag.read(write(Path("export.zip").read_bytes()[:-30], "cut.zip"))
    with pytest.raises(UserError, match="not of doccano's"):
        seqtag.read(packed())
    monkeypatch.setattr(limits, "EXPORT_BYTES", 1000)
    with pytest.raises(UserError, match="limit of 1,000 bytes"):
        seqtag.read(packed(all=[INES | NAMED] * 100))


SENTENCES = [
    "Then 🌧 shares of Bakocorp fell on Monday after talks in Port Zuri.",
    "Heavy rain closed the road from Tuville to Rodam.",
    "Prices were steady for a third week.",
    "Nila Group named Ada Leeson as its chair.",
]


@pytest.mark.slow
@pytest.mark.skipif(not PYTHON, reason="needs doccano: set SSD_TF_DOCCANO")
@pytest.mark.parametrize("kind", ["shared", "separate"])
@pytest.mark.parametrize("guesses", [True, False])
def test_a_batch_goes_through_doccano_and_comes_back(
    cli, crf_model, write, tmp_path, kind, guesses
):
    letter = {"id": "a", "text": " ".join(SENTENCES[:3]), "rank": 3, "data": "x", "filename": 7}
    write(lines(letter, {"id": 2, "text": SENTENCES[3], "rank": None}), "letters.jsonl")
    model = f"--model_dir={crf_model}" if guesses else "--encoder=none"
    flags = "--input=letters.jsonl", "--max_tokens=10", "--output_format=doccano"
    cli("suggest", model, *flags, "--output=batch.jsonl")

    done = subprocess.run(
        [PYTHON, "-I", Path(__file__).with_name("doccano_driver.py"), "batch.jsonl", "a.zip", kind],
        env={"HOME": str(tmp_path), "DOCCANO_HOME": str(tmp_path / "doccano")},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {"errors": [], "texts": 4}
    with pytest.raises(UserError, match="3 of 4 text"):
        seqtag.read("a.zip")
    first, *rest = seqtag.read("batch.jsonl", unchecked="keep").documents
    assert found(seqtag.read("a.zip", unchecked="skip")) == [("NEW", first.text[:2])]
    _, *back = seqtag.read("a.zip", unchecked="keep").documents
    assert [(d.id, d.text_start, d.text, d.entities) for d in back] == [
        (d.id, d.text_start, d.text, d.entities) for d in rest
    ]
    assert any(document.entities for document in back) == guesses
