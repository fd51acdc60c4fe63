import json

import pytest

import seqtag
from seqtag import Sentence
from tests.ssd_tf.labelling.test_audit import trips


def with_an_error():
    sentences = trips()
    sentences[7].tags[4] = "B-PER"
    return sentences


@pytest.mark.parametrize(
    ("file", "format", "place"),
    [
        ("a.conll", "conll", {"line": 43}),
        ("a.json", "label_studio", {"record": 8, "id": 8}),
        ("a", "brat", {"id": "8.txt"}),
    ],
)
def test_a_suspect_has_its_place_and_its_correction(cli, file, format, place):
    seqtag.write(with_an_error(), file, format=format)
    [suspect] = json.loads(cli("data", "audit", file, "--json").out)["suspects"]
    assert seqtag.read(file)[suspect.pop("sentence")].tags[4] == "B-PER"
    assert suspect.pop("score") > 0
    span = {"token_start": 4, "token_end": 5}
    assert suspect == {"file": file, **place, **span} | {
        "tokens": ["Ben", "Lee", "flew", "to", "Pune"],
        "given": [{"label": "PER", "text": "Pune", **span}],
        "likely": [{"label": "LOC", "text": "Pune", **span}],
    }


def test_several_files_are_numbered_apart_and_compared(cli):
    seqtag.write(trips(), "train.conll")
    seqtag.write(with_an_error()[6:8], "test.conll")
    found = json.loads(cli("data", "audit", "train.conll", "test.conll", "--json").out)
    place = {"sentence": 1, "file": "test.conll", "line": 7}
    assert found["suspects"][0].items() >= place.items()
    [name] = found["inconsistent_names"]
    assert (name["name"], name["labels"][1]) == ("Pune", {"label": "PER", "places": [place]})
    assert [each["same_labels"] for each in found["shared_sentences"]] == [True, False]
    assert found["shared_sentences"][1]["places"][1] == place


def test_users_text_stays_text(cli):
    sentences = with_an_error()
    for sentence in sentences:
        sentence.tokens[4] += "\x1b[2J[red]"
    seqtag.write(sentences, "a.jsonl")
    seqtag.write(sentences[:1], "b.jsonl")
    out = cli("data", "audit", "a.jsonl", "b.jsonl").out
    assert "\x1b" not in out
    assert out.count("\ufffd[2J[red]") == 5


def test_a_small_file_is_said_to_be_so_and_its_names_are_still_compared(cli, write):
    write("Oslo B-LOC\n\nOslo B-ORG\nwon O\n", "a.conll")
    done = cli("data", "audit", "a.conll")
    assert "warning: Too few sentences" in done.err
    assert "LOC ×1, ORG ×1" in done.out and "doubtful" not in done.out
    assert not json.loads(cli("data", "audit", "a.conll", "--json").out)["cross_validated"]


def test_files_of_different_tasks_are_refused(cli):
    seqtag.write(trips(), "a.conll")
    seqtag.write([Sentence(["Ada", "ran"], ["NNP", "VBD"])], "b.jsonl")
    assert "but b.jsonl does not" in cli("data", "audit", "a.conll", "b.jsonl", status=1).err
