"""Files that a release wrote, on either stack, must open and tag the same on this one."""

import json
import shutil
from pathlib import Path

import pytest

import ddn
import seqtag
import ssd_tf
from seqtag.corpora import demo
from seqtag.tagging import model_folder
from seqtag.text.splitting import Splitting

STORED = Path(__file__).parent / "stored" / "v1"


@pytest.mark.parametrize("name", sorted(file.parent.name for file in STORED.glob("*/model.json")))
def test_a_stored_model_tags_as_it_did(name, monkeypatch):
    monkeypatch.setenv("SSD_TF_ENCODER", str(STORED.parent / "encoders" / "bert"))
    tagger = ssd_tf.load(STORED / name)
    assert tagger.splitting == Splitting()
    for text, tags, confidences in json.loads((STORED / f"{name}.json").read_text()):
        [sentence] = tagger.annotate([text.split()])
        assert sentence.tags == tags.split()
        assert [e.confidence for e in sentence.entities] == pytest.approx(confidences, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "originals", "tolerance"),
    [("plus", "exported-v1/plus.json", 2e-3), ("int8", "v1/adapted-encoder.json", 1e-2)],
)
def test_a_stored_export_tags_as_its_original_did(name, originals, tolerance):
    """A frozen encoder's vectors are rounded to half precision, where the last bit may differ."""
    tagger = ssd_tf.load(STORED.parent / "exported-v1" / name)
    for text, tags, confidences in json.loads((STORED.parent / originals).read_text()):
        [sentence] = tagger.annotate([text.split()])
        assert sentence.tags == tags.split()
        found = [entity.confidence for entity in sentence.entities]
        assert found == pytest.approx(confidences, abs=tolerance)


@pytest.mark.parametrize("name", ["trained", "exported"])
def test_a_stored_student_tags_as_it_did(name):
    folder = STORED.parent / "student-v1"
    tagger = ssd_tf.load(folder / name)
    for text, tags, confidences in json.loads((folder / "expected.json").read_text()):
        [sentence] = tagger.annotate([text.split()])
        assert sentence.tags == tags.split()
        assert [e.confidence for e in sentence.entities] == pytest.approx(confidences, abs=1e-4)


@pytest.mark.parametrize("name", ["ssd-paper-stack", "ddn-chunker"])
def test_a_model_with_a_setting_of_a_later_release_is_one_message(name):
    stored = model_folder.read(STORED / name)
    stored.description["config"]["invented_later"] = 1
    model_folder.write("model", stored)
    with pytest.raises(seqtag.UserError, match=r"invented_later.*Upgrade"):
        ssd_tf.load("model")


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


def test_a_stored_ddn_checkpoint_is_finished_by_plain_em_as_it_was_begun(caplog):
    unbroken, seen = json.loads((STORED / "ddn-checkpoint.json").read_text()), []
    job = {
        "source": demo.syntax("source", "train", 30),
        "dev": demo.syntax("target", "dev", 10),
        "unlabelled": demo.syntax("target", "train", 30),
        "checkpoint": shutil.copy(STORED / "ddn-checkpoint.safetensors", "state"),
    }
    with pytest.raises(seqtag.UserError, match="other data or settings"):
        ssd_tf.train(**job, **unbroken["settings"], seed=1)
    tagger = ssd_tf.train(**job, **unbroken["settings"], progress=seen.append)
    assert seen[0][:2] == ("EM", 2)
    assert tagger.summary["log_likelihoods"] == pytest.approx(unbroken["curve"], rel=1e-4)
    assert "em_steps=1" in caplog.text


def test_stored_results_make_a_report(cli):
    shutil.copytree(STORED / "results", "runs")
    accuracy = json.loads(Path("runs/hmm/result.json").read_text())["test"]["accuracy"]
    report = cli("report").out
    assert f"| hmm | {accuracy:.2f} (1) |" in report
    assert "| hmm against crf | not run" not in report


def test_released_names_are_still_there():
    released = {
        seqtag: "Entity Sentence UserError read score tokenise write",
        ssd_tf: "Tagger load train",
        ddn: "DDN HMM",
    }
    for package, names in released.items():
        assert all(name in package.__all__ and getattr(package, name) for name in names.split())
