import numpy as np
import pytest

from seqtag.tagging import decoding
from ssd_tf.model.span_typer import SpanTyper

TAGS = ["O", "B-album", "I-album", "B-band", "I-band", "B-song", "I-song"]
CENTRES = {"album": [3, 0, 0], "band": [0, 3, 0], "song": [0, 0, 3]}


def typer(types, novelty):
    random, labels = np.random.default_rng(0), types * 8
    vectors = [random.normal(CENTRES[label], 0.3, size=(3, 3)) for label in labels]
    return SpanTyper.fit(vectors, [["O", f"B-{x}", f"I-{x}"] for x in labels], TAGS, novelty)


@pytest.mark.parametrize("types", [["album", "band"], ["album", "band", "song"]])
@pytest.mark.parametrize(("novelty", "label"), [(1, "band"), (0.05, "album")])
def test_it_retypes_a_doubtful_span_if_the_types_are_new_and_keeps_its_edges(types, novelty, label):
    emissions = np.zeros((4, 7))
    emissions[[0, 3], 0], emissions[1, [1, 3]], emissions[2, [2, 4]] = 5, [6, 5], [6, 5]
    scores = decoding.CRFScores(emissions, decoding.penalties(TAGS)[1][None])
    rescored = typer(types, novelty).rescored(scores, np.tile(CENTRES["band"], (4, 1)), TAGS)
    assert decoding.decode(rescored, TAGS, False).tags == ["O", f"B-{label}", f"I-{label}", "O"]


def test_one_type_leaves_nothing_to_choose():
    assert typer(["band"], 1) is None
