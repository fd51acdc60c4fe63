"""Neither a model's guess nor a text that nobody opened passes for a person's label."""

import json
from pathlib import Path

import pytest

import seqtag
from seqtag import Document, Entity, UserError
from tests.seqtag.formats.test_annotation_tools import found, lines

TEXTS = ["🌧 Ines left Graz.", "🌧 Otto left Linz.", "It rained."]
GUESSES = [Entity("PER", start=2, end=6, confidence=0.9), Entity("LOC", start=12, end=16)]
GUESSED = [Document(t, entities=GUESSES if "left" in t else [], predicted=True) for t in TEXTS]
ALL = [("PER", "Ines"), ("LOC", "Graz"), ("PER", "Otto"), ("LOC", "Linz")]
LIBRARIES = {"spacy": "spacy", "parquet": "pyarrow"}
BOTH_READINGS = r'`unchecked="keep"`.*`unchecked="skip"`'


def written(documents, format):
    pytest.importorskip(LIBRARIES.get(format, "json"))
    path = f"out.{format}" if format in LIBRARIES else "out"
    seqtag.write(documents, path, format=format)
    return path


@pytest.mark.parametrize(
    "format", ["doccano", "brat", "pubtator", "spacy", "parquet", "documents", "jsonl", "csv"]
)
def test_guesses_are_labels_only_if_the_user_says_so(format):
    path = written(GUESSED, format)
    with pytest.raises(UserError, match=f"3 of 3 text.*{BOTH_READINGS}"):
        seqtag.read(path)
    with pytest.raises(UserError, match="no finished annotation"):
        seqtag.read(path, unchecked="skip")
    assert found(seqtag.read(path, predicted=True)) == ALL
    kept = seqtag.read(path, unchecked="keep")
    assert (found(kept), len(kept)) == (ALL, 3)
    seqtag.write(kept, "final", format="doccano")
    assert found(seqtag.read("final")) == ALL


@pytest.mark.parametrize("format", ["doccano", "brat", "pubtator", "jsonl"])
def test_a_text_that_was_changed_has_been_checked(format):
    path = written(GUESSED, format)
    first = Path(path, "1.ann") if format == "brat" else Path(path)
    first.write_text(first.read_text("utf-8").replace("LOC", "CITY", 1), "utf-8")
    with pytest.raises(UserError, match="2 of 3 text"):
        seqtag.read(path)
    corpus = seqtag.read(path, unchecked="skip")
    assert (found(corpus), len(corpus)) == ([("PER", "Ines"), ("CITY", "Graz")], 1)


def test_convert_keeps_guesses_as_guesses_or_refuses(cli):
    convert = "data", "convert", written(GUESSED, "doccano")
    tasks = json.loads(cli(*convert, "--output_format=label_studio").out)
    assert [list(task) for task in tasks] == [["data", "predictions"]] * 3
    assert "<mark" in cli(*convert, "--output_format=html").out
    for format in "conll", "jsonl", "documents":
        assert "--unchecked=keep" in cli(*convert, f"--output_format={format}", status=1).err
    assert "Ines\tB-PER" in cli(*convert, "--unchecked=keep").out


def export(pattern):
    """A text with a span for each x, and one with none for each dot."""
    return [Document("Ines left.", entities=[(0, 4, "PER")] * (mark == "x")) for mark in pattern]


@pytest.mark.parametrize("format", ["doccano", "brat", "pubtator"])
@pytest.mark.parametrize("pattern", ["...", ".x..x", "x" * 12 + "." * 10])
def test_texts_that_may_be_untouched_need_a_choice(format, pattern):
    path = written([each.changed(id=f"{i:02}") for i, each in enumerate(export(pattern))], format)
    with pytest.raises(UserError, match=f"have no span.*{BOTH_READINGS}"):
        seqtag.read(path)
    assert len(seqtag.read(path, unchecked="keep")) == len(pattern)
    if "x" in pattern:
        assert len(seqtag.read(path, unchecked="skip")) == pattern.count("x")


@pytest.mark.parametrize("pattern", ["x.", "xx.x..xx", "x" * 20 + "." * 9])
def test_a_few_texts_with_no_span_have_no_entity(pattern):
    corpus = seqtag.read(written(export(pattern), "doccano"))
    assert [s.tags[0] for s in corpus] == ["B-PER" if mark == "x" else "O" for mark in pattern]


@pytest.mark.parametrize("format", ["label_studio", "prodigy", "documents"])
def test_a_file_that_says_which_texts_are_finished_needs_no_choice(format):
    assert len(seqtag.read(written([*export("..x"), Document("Unseen.")], format))) == 3


def test_other_files_with_no_span_may_be_untouched_too(write):
    webanno = "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Name|value\n\n1-1\t0-4\tInes\t_\n"
    for content in webanno, lines({"text": "Ines left.", "spans": []}):
        with pytest.raises(UserError, match=BOTH_READINGS):
            seqtag.read(write(content))


def test_an_untouched_batch_converts_to_unlabelled_text(cli):
    path = written([Document(text) for text in TEXTS], "brat")
    assert "tags" not in cli("data", "convert", path, "--output_format=jsonl").out


def test_train_follows_its_own_advice(cli):
    path = written(export("x" * 6 + "." * 7), "doccano")
    train = "train", f"--target={path}", "--method=crf", "--folds=0", "--model_dir=model"
    assert "--unchecked=skip" in cli(*train, status=1).err and not Path("model").exists()
    assert "7 unchecked text(s) left out" in cli(*train, "--unchecked=skip").err


def test_an_unknown_choice_is_refused():
    with pytest.raises(UserError, match="keep, skip"):
        seqtag.read(written(export("x"), "doccano"), unchecked="drop")
