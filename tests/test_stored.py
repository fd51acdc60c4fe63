"""Files that a release wrote, on either stack, must open and tag the same on this one."""

import json
import shutil
from pathlib import Path

import pytest

import ddn
import seqtag
import ssd_tf
from seqtag import demo

STORED = Path(__file__).parent / "stored" / "v1"


@pytest.mark.parametrize("name", ["ssd-paper-stack", "ssd-current-stack", "ddn-chunker"])
def test_a_stored_model_tags_as_it_did(name):
    tagger = ssd_tf.load(STORED / name)
    for text, tags, confidences in json.loads((STORED / f"{name}.json").read_text()):
        [sentence] = tagger.annotate([text.split()])
        assert sentence.tags == tags.split()
        assert [e.confidence for e in sentence.entities] == pytest.approx(confidences, abs=1e-4)


def test_a_stored_checkpoint_resumes():
    unbroken, seen = json.loads((STORED / "checkpoint.json").read_text()), []
    tagger = ssd_tf.train(
        target=demo.entities("demo_social", "train")[:30],
        dev=demo.entities("demo_social", "test")[:10],
        checkpoint=shutil.copy(STORED / "checkpoint.safetensors", "state"),
        progress=seen.append,
        **unbroken["config"],
    )
    assert seen[0].done == 20
    assert tagger.summary["dev"]["f1"] == pytest.approx(unbroken["f1"])


def test_released_names_are_still_there():
    released = {
        seqtag: "Entity Sentence UserError read score tokenise write",
        ssd_tf: "Tagger load train",
        ddn: "DDN HMM",
    }
    for package, names in released.items():
        assert all(name in package.__all__ and getattr(package, name) for name in names.split())
