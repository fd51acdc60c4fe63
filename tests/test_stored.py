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
from ssd_tf.labelling.learning_curve import learning_curve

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


@pytest.mark.parametrize("name", ["trained", "exported", "compiled"])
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
    assert tagger.summary["config"]["em_steps"] == 1
    assert "finished in that release's way" in caplog.text


PLUS = STORED.parent / "v1-plus"
MODELS = sorted(
    f.parent
    for folder in ("v1-plus", "v2", "spans-v1", "spans-v2", "primed-v1", "word-crf-v1")
    for f in STORED.parent.glob(f"{folder}/models/*/model.json")
)


@pytest.mark.parametrize("folder", MODELS, ids=lambda folder: f"{folder.parts[-3]}-{folder.name}")
def test_a_stored_model_extracts_as_it_did_and_again_once_it_is_saved(folder, monkeypatch):
    monkeypatch.setenv("SSD_TF_ENCODER", str(STORED.parent / "encoders" / "bert"))
    ssd_tf.load(folder).save("again")
    assert model_folder.read("again").files.keys() == model_folder.read(folder).files.keys()
    texts, wanted = zip(*json.loads(folder.with_suffix(".json").read_text()), strict=True)
    for document, entities in zip(ssd_tf.load("again").extract(texts), wanted, strict=True):
        assert [list(e.span) for e in document.entities] == [each[:3] for each in entities]
        confidences = [each[3] for each in entities]
        assert [e.confidence for e in document.entities] == pytest.approx(confidences, abs=1e-2)


TINY = {"preset": "smoke", "word_size": 4, "char_size": 4, "char_filters": 4, "units": 4}
TARGET, DEV = demo.entities("demo_social", "train")[:30], demo.entities("demo_social", "dev")[:20]
TEXT = [sentence.tokens for sentence in demo.entities("demo_social", "test")[:25]]
SOURCE = demo.entities("demo_news", "train")[:20]


def resumed(name, call, stored=PLUS, **given):
    """What `call` makes from the stored checkpoints, what it made unbroken, and its progress."""
    folder, seen = shutil.copytree(stored / "checkpoints" / name, Path("run")), []
    place = {"checkpoint": folder / "checkpoint.safetensors"}
    if call is learning_curve:
        place = {"work_dir": folder / "work"}
    made = call(**given, **place, progress=seen.append)
    return made, json.loads((stored / "checkpoints/expected.json").read_text())[name], seen


@pytest.mark.costly
@pytest.mark.parametrize(
    ("name", "task", "given"),
    [
        ("multi-plus", "training", dict(source=SOURCE, dev=DEV, unlabelled=TEXT[:20], n_states=4)),
        ("ensemble", "training 2 of 2", dict(dev=DEV, ensemble=2)),
        ("held-out", "training", dict(method="in_domain")),
    ],
)
def test_a_stored_run_is_finished_as_it_was_begun(name, task, given):
    tagger, f1, seen = resumed(name, ssd_tf.train, target=TARGET, **given, **TINY)
    assert next(at.done for at in seen if at.task == task) == 20
    assert tagger.summary["dev"]["f1"] == pytest.approx(f1)


@pytest.mark.costly
@pytest.mark.parametrize(
    ("name", "task", "given"),
    [
        ("held-out", "training", dict(method="in_domain", learning_rate=0.1)),
        ("folds", "fold 2 of 2: training", dict(folds=2)),
    ],
)
def test_a_run_of_version_2_resumes(name, task, given):
    stored = STORED.parent / "v2"
    tagger, f1, seen = resumed(name, ssd_tf.train, stored, target=TARGET, **given, **TINY)
    assert seen[0][:2] == (task, 20)
    assert tagger.summary["dev"]["f1"] == pytest.approx(f1)


def test_a_stored_run_of_spans_goes_on_from_its_step():
    shutil.copy(STORED.parent / "spans-v1/checkpoint.safetensors", "run")
    encoder, seen = STORED.parent / "encoders/bert", []
    options = {"method": "spans", "preset": "smoke", "folds": 0, "calibrate": False}
    ssd_tf.train(target=TARGET, encoder=encoder, checkpoint="run", progress=seen.append, **options)
    assert [at.done for at in seen if at.task == "training"] == [30, 40]


def test_a_stored_stepwise_ddn_resumes():
    text = {
        "dev": demo.syntax("target", "dev", 10),
        "unlabelled": demo.syntax("target", "train", 30),
    }
    given = {"source": demo.syntax("source", "train", 30), "preset": "smoke", "n_states": 4}
    tagger, curve, seen = resumed("ddn", ssd_tf.train, **given, **text)
    assert seen[0][:2] == ("EM", 2)
    assert tagger.summary["log_likelihoods"] == pytest.approx(curve, rel=1e-4)


@pytest.mark.costly
def test_a_stored_distillation_keeps_its_teachers_tags_but_not_its_rare_words(monkeypatch):
    monkeypatch.setattr("ssd_tf.distilling.teaching.drawn_paths", None)
    given = {"teacher": PLUS / "models/crf", "unlabelled": TEXT, "dev": DEV, "preset": "smoke"}
    student, _, seen = resumed("student", ssd_tf.distil, **given, units=4, least_steps=520)
    assert next(at.done for at in seen if at.task == "training") < 500
    words = {word.lower() for tokens in TEXT for word in tokens if word.isalpha()}
    assert words - set(student.trainable().network.vocabulary.trained)


@pytest.mark.costly
def test_stored_folds_that_parted_documents_are_run_again():
    tagger, _, seen = resumed("folds", ssd_tf.train, target=TARGET, folds=2, **TINY)
    assert seen[0][:2] == ("fold 1 of 2: training", 0)
    assert tagger.summary["cross_validation"]["scores"]["tokens"] == sum(map(len, TARGET))
    assert not Path("run/checkpoint.folds").exists()


def test_a_stored_learning_curve_is_finished_and_cleared_away():
    given = {"target": TARGET, "dev": DEV, "method": "crf", "preset": "smoke", "samples": 2}
    curve, _, _ = resumed("curve", learning_curve, **given)
    assert curve == learning_curve(**given)
    assert not Path("run/work").exists()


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
