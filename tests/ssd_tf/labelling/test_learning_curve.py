from pathlib import Path

import numpy as np
import pytest

import seqtag
from seqtag import Sentence
from seqtag.evaluation.outcomes import of_tags
from seqtag.evaluation.significance import bootstrap_interval
from seqtag.system.checkpoint import Checkpoint, State
from seqtag.text.sentence import tags_of
from ssd_tf.labelling import learning_curve_scores
from ssd_tf.labelling.learning_curve import learning_curve
from ssd_tf.labelling.learning_curve_scores import summarise
from ssd_tf.methods import single
from tests.conftest import ROOT

QUICK = {"method": "crf", "preset": "smoke", "word_shape": "on"}


def labelled(count, word="left"):
    return [Sentence([f"P{i}", word, f"L{i}"], ["B-PER", "O", "B-LOC"]) for i in range(count)]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(learning_curve_scores, "_RESAMPLES", 300)


@pytest.fixture
def runs(monkeypatch):
    """Each run's job, and the sentences that its model then tagged."""
    fit, runs = single.fit_with_dev, []

    def spy(job, plan):
        tagger = fit(job, plan)
        run, predict = vars(job) | {"tagged": []}, tagger.predict
        runs.append(run)

        def noted(documents):
            documents = list(documents)
            run["tagged"] += [sentence for each in documents for sentence in each.sentences]
            return predict(documents)

        tagger.predict = noted
        return tagger

    monkeypatch.setattr(single, "fit_with_dev", spy)
    return runs


def texts(sentences):
    return {" ".join(sentence.tokens) for sentence in sentences}


def test_subsets_nest_and_no_model_sees_the_dev_set(runs):
    dev = labelled(5, "saw")
    curve = learning_curve(target=labelled(21), dev=dev, samples=2, **QUICK)
    small, whole, other, _ = (texts(run["target"]) for run in runs)
    assert (curve.sentences, len(small), whole) == ([10, 21], 10, texts(labelled(21)))
    assert small < whole and other < whole and small != other
    assert all(not run["dev"] and run["tagged"] == dev for run in runs)


def test_without_dev_each_sentence_is_scored_by_models_that_saw_no_copy_of_it(runs):
    learning_curve(target=labelled(20) * 2, folds=2, **QUICK)
    assert not any(texts(run["target"]) & texts(run["tagged"]) for run in runs)
    assert [len(run["tagged"]) for run in runs] == [20] * 4
    assert texts(runs[0]["tagged"] + runs[2]["tagged"]) == texts(labelled(20))


def test_it_resumes_and_refuses_another_runs_progress(runs, caplog):
    given = {"target": labelled(40), "folds": 2, "work_dir": "work", **QUICK}

    other = Path("work/other.safetensors")
    Checkpoint(other, "another run").save(State({}, {}))

    def interrupt(now):
        if now.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learning_curve(**given, progress=interrupt)
    with pytest.raises(seqtag.UserError, match="other data or settings"):
        learning_curve(**given, seed=1)
    with caplog.at_level("INFO", "ssd_tf"):
        assert learning_curve(**given).sentences == [10, 20]
    assert "4 runs: 10, 20 sentences, in each of 2 folds." in caplog.text
    assert "3 of the 4 runs are done" in caplog.text
    assert len(runs) == 4
    assert list(Path("work").iterdir()) == [other]


def test_a_subset_may_lack_the_gazetteers_type_or_every_entity(caplog):
    target = [Sentence([f"w{i}"], ["O"]) for i in range(38)]
    target += [Sentence(["Ada"], ["B-PER"]), Sentence(["Oslo"], ["B-LOC"])]
    curve = learning_curve(target=target, folds=2, gazetteer={"Lima": "LOC"}, **QUICK)
    assert [each.value for each in curve.overall.scores] == [0, 0]
    assert "dev set has none" not in caplog.text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"target": labelled(22)}, "has only 17 once a fold is held out"),
        ({"target": None}, "give a `target`"),
        ({"points": 1}, "`points` must be 2 or more"),
        ({"dev": [Sentence(["so"], ["O"])]}, "nothing to score"),
    ],
)
def test_what_cannot_make_a_curve(given, message):
    with pytest.raises(seqtag.UserError, match=message):
        learning_curve(**{"target": labelled(40)} | given, **QUICK)


def noisy(gold, share, seed, wrong="B-PER"):
    random = np.random.default_rng(seed)
    return [[wrong if random.random() < share else tag for tag in tags] for tags in gold]


@pytest.mark.parametrize(("last", "metric"), [("B-LOC", "f1"), ("NOUN", "accuracy")])
def test_scores_and_intervals_agree_with_those_of_evaluate(last, metric):
    gold = [Sentence(["a", "b", str(i)], ["B-PER", "O", last]) for i in range(150)]
    predicted = [noisy(tags_of(gold), share, 0) for share in (0.5, 0.2)]
    curve = summarise([10, 20], [[of_tags(gold, each) for each in predicted]], True)
    scores = [seqtag.score(gold, each) for each in predicted]
    assert [s.value for s in curve.overall.scores] == pytest.approx([s[metric] for s in scores])
    for label, series in curve.by_type.items():
        before, after = (each["by_type"][label]["f1"] for each in scores)
        assert series.gain.value == pytest.approx(after - before)
    interval = bootstrap_interval(of_tags(gold, predicted[1]))
    assert curve.overall.scores[1][1:] == pytest.approx(interval, abs=1)


def test_a_gain_is_paired_and_its_interval_covers_the_samples_disagreement():
    gold = labelled(200)
    poor, good = (of_tags(gold, noisy(tags_of(gold), *each)) for each in [(0.5, 0), (0.1, 1)])
    level, rising = [poor, poor], [poor, good]
    assert summarise([10, 20], [level], True).overall.gain == (0, 0, 0)
    assert summarise([10, 20], [rising, rising], True).overall.gain.low > 10
    assert summarise([10, 20], [level, rising], True).overall.gain.low == 0


@pytest.mark.slow
def test_the_runs_share_one_model_of_the_source_and_one_feature_cache(corpora, tmp_path, runs):
    learning_curve(
        target=corpora["target"][:20],
        dev=corpora["dev"],
        source=corpora["source"],
        samples=2,
        preset="smoke",
        source_sentences=50,
        encoder=ROOT / "tests/stored/encoders/roberta",
    )
    assert len(runs) == 4
    assert len(list(tmp_path.rglob("source-*.safetensors"))) == 1
    assert {run["places"].cache for run in runs} == {tmp_path / "cache/features"}
