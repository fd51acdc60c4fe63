"""What wraps a method works with `spans`: folds, calibration, `auto` and the labelling aids."""

import json
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from seqtag import Sentence
from seqtag.corpora import demo
from seqtag.text.gaps import with_gaps
from ssd_tf.encoders.primed import ENGLISH
from ssd_tf.labelling import audit
from ssd_tf.labelling.learning_curve import learning_curve
from ssd_tf.methods.spans import training
from tests.conftest import ROOT

NEWS = demo.entities("demo_news", "dev")[:40]
QUICK = {"preset": "smoke", "span_steps": 20}


@pytest.fixture
def jobs(tiny_primed, monkeypatch):
    """Each job that `spans` is given."""
    found, fit = [], training.fit
    monkeypatch.setattr(training, "fit", lambda job, *rest: found.append(job) or fit(job, *rest))
    return found


def test_the_plain_command_says_what_it_chose_and_cross_validates(cli, jobs):
    seqtag.write(NEWS, "mine.conll")
    flags = "--source=demo_english", "--span_source_sentences=30", "--preset=smoke"
    done = cli("train", "--target=mine.conll", "--model_dir=model", *flags)
    assert f"Using the encoder {ENGLISH}" in done.err and "Training spans" in done.err
    assert "warning" not in done.err
    assert "spans: F1" in done.out and "over 3 folds" in done.out
    assert [len(job.near_source) for job in jobs] == [30] * 4
    assert (len(jobs[-1].target), jobs[-1].dev) == (len(NEWS), [])
    assert [path.name for path in Path().glob("model*")] == ["model"]
    assert ssd_tf.load("model").evaluate(NEWS)["trained_on"]["share"] == 100


def test_a_fold_makes_as_many_passes_as_the_final_model(tiny_primed):
    steps = {}
    ssd_tf.train(target=NEWS, folds=2, **QUICK, progress=lambda x: steps.update({x.task: x.total}))
    assert [total for task, total in steps.items() if task.endswith("training")] == [10, 10, 20]


def test_a_source_alone_is_scored_on_a_part_that_is_held_out(jobs):
    tagger = ssd_tf.train(source=NEWS, **QUICK)
    [job] = jobs
    assert len(job.near_source) + len(job.dev) == len(NEWS)
    assert tagger.summary["dev"]["tokens"] == sum(map(len, job.dev)) > 0


def test_adapting_keeps_the_types_and_a_list_may_name_them(tiny_primed, caplog):
    first = ssd_tf.train(target=NEWS, folds=0, calibrate=False, **QUICK)
    people = [Sentence(s.tokens, [t if "PER" in t else "O" for t in s.tags]) for s in NEWS[:10]]
    more = {"gazetteer": {"of": "LOC"}, "source": NEWS, "folds": 0, "calibrate": False}
    adapted = ssd_tf.train(target=people, init_from=first, **more, **QUICK)
    assert adapted.tag_set() == first.tag_set()
    assert adapted.gazetteer.names == {"of": [("of", "LOC")]}
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_dev_set_calibrates_it(tiny_primed):
    wrong = [Sentence(s.tokens, [t if "PER" in t else "O" for t in s.tags]) for s in NEWS]
    tagger = ssd_tf.train(target=demo.entities("demo_news", "test")[:40], dev=wrong * 5, **QUICK)
    assert tagger.calibrator(0.5) < 0.4


@pytest.mark.costly
def test_auto_tries_it_with_and_without_the_source(tiny_primed, monkeypatch):
    from ssd_tf.config import usage

    every = usage.candidates
    monkeypatch.setattr(usage, "candidates", lambda given: every(given)[:4])
    given = {"source": demo.entities("demo_english", "dev")[:30], "pretrain_steps": 0}
    tagger = ssd_tf.train(target=NEWS[:20], dev=NEWS[20:], method="auto", **given, **QUICK)
    rows = [row for row in tagger.summary["auto"]["candidates"] if row["method"] == "spans"]
    assert sorted((row["source"], row["status"]) for row in rows) == [
        (False, "finished"),
        (True, "finished"),
    ]
    assert all(row["score"] > 0 for row in rows)
    assert tagger.summary["dev"]["f1"] == tagger.summary["auto"]["candidates"][0]["score"]


@pytest.mark.costly
def test_a_learning_curve_and_the_audit_train_it(jobs):
    assert learning_curve(target=NEWS, dev=NEWS[:5], samples=2, points=2, **QUICK).sentences == [
        20,
        40,
    ]
    assert len(jobs) == 4
    predictions = list(audit.predict(NEWS, ENGLISH))
    assert sorted(each.sentence for each in predictions) == list(range(len(NEWS)))
    assert len(jobs) == 4 + 5


def test_suggest_fills_in_its_guesses(cli, tiny_primed, write):
    ssd_tf.train(target=NEWS, folds=0, calibrate=False, **QUICK).save("model")
    write("\n\n".join(" ".join(s.tokens) for s in demo.entities("demo_news", "test")[:20]), "t.txt")
    flags = "--model_dir=model", "--input=t.txt", "--count=3", "--output_format=label_studio"
    tasks = json.loads(cli("suggest", *flags).out)
    assert len(tasks) == 3 and any(task["predictions"][0]["result"] for task in tasks)


def test_the_audit_finds_no_mistake_in_what_was_not_labelled():
    names = ["Ada", "Ben", "Cleo", "Dev", "Eva"]
    text = [Sentence([a, "met", b], ["B-PER", "O", "B-PER"]) for a in names for b in names]
    text[7].tags[2] = "O"
    assert [suspect.sentence for suspect in audit.audit(text)] == [7]
    assert not audit.audit(with_gaps(text, [[seqtag.Gap(2, 3)] * (i == 7) for i in range(25)]))


@pytest.mark.costly
def test_the_real_default_learns_new_types_and_teaches_a_student(real_encoders):
    orders = seqtag.read(ROOT / "examples/orders.conll")
    teacher = ssd_tf.train(target=orders[:20], folds=0, calibrate=False)
    assert teacher.method == "spans" and teacher.evaluate(orders[60:])["f1"] > 85
    text = [sentence.tokens for sentence in orders[:60]]
    student = ssd_tf.distil(teacher=teacher, unlabelled=text, preset="smoke")
    assert student.evaluate(orders[60:])["f1"] > 60
