import json

import pytest

import seqtag
import ssd_tf
from seqtag import Document, Entity
from seqtag.rules import repeats
from seqtag.text.splitting import Splitting


def spread(text, *guesses):
    entities = [
        Entity(label, confidence=p, start=text.index(x), end=text.index(x) + len(x))
        for x, label, p in guesses
    ]
    [found] = repeats.spread([Document(text, entities=entities).split(Splitting())])
    return [f"{entity.text}/{entity.label}" for entity in found.entities]


@pytest.mark.parametrize(
    ("text", "guesses", "wanted"),
    [
        ("Ada sang. We met ADA and Ada's son.", [("Ada", "P", 0.9)], "Ada/P ADA/P Ada/P"),
        ("Ada sang. We met Ada.", [("Ada", "P", 0.6)], "Ada/P"),
        ("Will sang. Will you? I will.", [("Will", "P", 0.9)], "Will/P"),
        ("Ada sang at Ada Hall.", [("Ada", "P", 0.9), ("Ada Hall", "L", 0.5)], "Ada/P Ada Hall/L"),
        ("Ada sang to ADA.", [("Ada", "P", 0.9), ("ADA", "L", 0.5)], "Ada/P ADA/P"),
        (
            "Ada Bo, ADA Bo and Ada BO",
            [("Ada Bo", "P", 0.9), ("ADA Bo", "L", 0.6), ("Ada BO", "L", 0.6)],
            "Ada Bo/P ADA Bo/P Ada BO/P",
        ),
        ("Send 4 lamps in 4 days.", [("4", "Q", 0.9)], "4/Q"),
        ("Bo Lee sang.\n\nAsk Bo\n\nLee can wait.", [("Bo Lee", "P", 0.9)], "Bo Lee/P"),
    ],
)
def test_a_sure_name_is_found_where_it_recurs(text, guesses, wanted):
    assert " ".join(spread(text, *guesses)) == wanted


@pytest.fixture(scope="module")
def tagger():
    named = [seqtag.Sentence(["Mr", x, "left"], ["O", "B-PER", "O"]) for x in ["Abe", "Cy", "Dov"]]
    others = [seqtag.Sentence(["a", x, "sank"], ["O"] * 3) for x in ["Ark", "Cog", "Dhow"]]
    return ssd_tf.train(target=(named + others) * 9, method="crf", folds=0, calibrate=False)


MARK, SURE, MISSED = "-DOCSTART- O\n\n", "Mr O\nZed B-PER\nleft O\n\n", "a O\nZed B-PER\nsank O\n\n"


@pytest.mark.parametrize(
    ("content", "recall"),
    [
        (MARK + SURE + MISSED + MARK + SURE + MISSED, 100),
        (MARK + SURE + MARK + MISSED, 50),
        (MARK + SURE + MISSED, 50),
        (SURE + MISSED, 50),
    ],
)
def test_a_column_file_has_documents_only_if_it_marks_them(tagger, cli, write, content, recall):
    tagger.save("model")
    write(content, "gold.conll")
    cli("tag", "--model_dir=model", "--input=gold.conll", "--output=found.conll")
    for flag in "--model_dir=model", "--predicted=found.conll":
        assert (
            json.loads(cli("evaluate", "--gold=gold.conll", flag, "--json").out)["recall"] == recall
        )
    assert tagger.evaluate(seqtag.read("gold.conll"))["recall"] == recall


def test_repeats_stay_in_their_text_obey_never_and_can_be_turned_off(tagger, monkeypatch):
    def counts(tagger, **options):
        texts = ["a Zed sank\n\nMr Zed left", "a Zed sank"]
        return [len(document.entities) for document in tagger.extract(texts, **options)]

    monkeypatch.setattr("seqtag.tagging.route._PARCEL_CHARACTERS", 5)
    monkeypatch.setattr("seqtag.tagging.route._PASSAGE_CHARACTERS", 5)
    assert counts(tagger) == [2, 0]
    assert counts(tagger, repeats=False) == [1, 0]
    assert counts(tagger.with_rules([{"text": "Zed sank", "action": "never"}])) == [1, 0]
