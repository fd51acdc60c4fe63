import doctest

import pytest

import ssd_tf
from seqtag import UserError
from seqtag.rules.rule_set import Rules
from seqtag.tagging import type_names
from seqtag.tagging.search import Search

TAGS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]


def test_the_examples_are_true():
    assert doctest.testmod(type_names) == (0, 4)


def test_only_the_types_asked_for_are_kept_and_spelt_as_asked(crf_model, corpora):
    tagger, text = ssd_tf.load(crf_model), corpora["source"][:30]
    every = [e for sentence in tagger.annotate(text) for e in sentence.entities]
    kept = list(tagger.annotate(text, types=["per"]))
    people = [("per", e.text, e.confidence) for e in every if e.label == "PER"]
    assert 0 < len(people) < len(every)
    assert [(e.label, e.text, e.confidence) for s in kept for e in s.entities] == people
    assert {tag for sentence in kept for tag in sentence.tags} == {"O", "B-per", "I-per"}


@pytest.mark.parametrize(
    ("types", "tags", "message"),
    [
        ("ship", TAGS, "Unknown type 'ship'. Choose from: LOC, PER. A trained model"),
        (" , ", TAGS, "names no type"),
        ([1], TAGS, "must be names"),
        (["a\nb"], TAGS, "must be names"),
        ("per,PER", TAGS, "both per and PER"),
        ("NN", ["NN", "VB"], "single tokens"),
    ],
)
def test_what_cannot_be_asked_for_is_refused(types, tags, message):
    with pytest.raises(UserError, match=message):
        Search.of(tags, Rules(), types)
