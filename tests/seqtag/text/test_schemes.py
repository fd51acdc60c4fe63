import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import scheme as seqeval_schemes
from seqeval.metrics.sequence_labeling import get_entities

from seqtag.text import schemes


def tags(prefixes):
    choices = ["O", *(f"{p}-{label}" for p in prefixes for label in ("A", "geo-loc"))]
    return st.lists(st.sampled_from(choices), max_size=12)


@given(tags("BIES"))
def test_our_spans_are_seqevals(sentence):
    assert schemes.spans(sentence) == [(t, a, b + 1) for t, a, b in get_entities(sentence)]


@pytest.mark.parametrize(
    ("ours", "theirs", "prefixes"),
    [("IOB2", "IOB2", "BI"), ("BIOES", "IOBES", "BIES"), ("BILOU", "BILOU", "BILU")],
)
@given(data=st.data())
def test_well_formed_spans_are_those_of_seqevals_strict_mode(ours, theirs, prefixes, data):
    sentence = data.draw(tags(prefixes))
    entities = seqeval_schemes.Tokens(sentence, getattr(seqeval_schemes, theirs)).entities
    assert schemes.well_formed(sentence, ours) == [(e.tag, e.start, e.end) for e in entities]


@pytest.mark.parametrize("scheme", schemes.SCHEMES)
@given(tags("BI"))
def test_conversions_round_trip(scheme, sentence):
    iob2 = schemes.convert(sentence)
    converted = schemes.convert(iob2, scheme)
    assert schemes.convert(converted) == iob2
    assert schemes.well_formed(converted, scheme) == schemes.spans(iob2)


def test_allowed_transitions_admit_exactly_the_legal_sequences():
    names = schemes.tag_set([["B-A", "B-B"]])
    first, pairs = schemes.allowed_transitions(names)
    for path in itertools.product(range(len(names)), repeat=3):
        sentence = [names[k] for k in path]
        allowed = first[path[0]] and all(pairs[a][b] for a, b in itertools.pairwise(path))
        assert allowed == (schemes.convert(sentence) == sentence)
