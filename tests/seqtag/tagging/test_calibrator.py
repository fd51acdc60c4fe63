import copy
import pickle

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import ssd_tf
from seqtag import Sentence, UserError
from seqtag.corpora import demo, splits
from seqtag.evaluation.calibration import confidence_scores, guesses_of
from seqtag.evaluation.outcomes import of_sentences
from seqtag.tagging import model_folder
from seqtag.tagging.calibrator import Calibrator
from ssd_tf.onnx.export.model import export
from ssd_tf.onnx.runtime.tagger import ExportedTagger
from tests.conftest import ROOT

CRF = {"method": "crf", "preset": "smoke", "word_shape": "on"}


def too_sure(count):
    """Guesses whose true log odds are half of those claimed, less one."""
    random = np.random.default_rng(0)
    claimed = random.normal(2, 3, count)
    return list(zip(expit(claimed), random.random(count) < expit(claimed / 2 - 1), strict=True))


def partly_unlabelled(sentences):
    """A tagger will be too sure of some of these, so there is something to calibrate."""
    return [s if i % 3 else Sentence(s.tokens, ["O"] * len(s)) for i, s in enumerate(sentences)]


def confidences(tagger, sentences, **options):
    return [e.confidence for s in tagger.annotate(sentences, **options) for e in s.entities]


def test_with_many_entities_it_is_scikit_learns_logistic_regression():
    guesses = too_sure(20_000)
    raw, right = np.array(guesses).T
    theirs = LogisticRegression().fit(logit(raw)[:, None], right)
    ours = Calibrator.fit(guesses)
    assert ours == pytest.approx((0.5, -1), abs=0.05)
    wanted = theirs.predict_proba(logit(raw[:200, None]))[:, 1]
    assert list(map(ours, raw[:200])) == pytest.approx(wanted, abs=2e-3)


def test_fewer_entities_change_less():
    guesses = [(0.9, True), (0.9, False)]
    few, some, many = (Calibrator.fit(guesses * n)(0.9) for n in (4, 15, 1000))
    assert 0.9 > few > 0.75 > some > 0.55 > many == pytest.approx(0.5, abs=0.01)
    assert Calibrator.fit([]) is Calibrator.fit(guesses) is None


def test_confidences_that_are_true_already_are_seldom_changed():
    random = np.random.default_rng(0)
    samples = [[(p, random.random() < p) for p in random.beta(2, 1, 50)] for _ in range(50)]
    assert sum(Calibrator.fit(sample) is not None for sample in samples) <= 5


@pytest.mark.parametrize(
    "guesses",
    [
        [(0.1, True), (0.9, False)] * 500,
        [(1.0, False)] * 50,
        [(0.0, True)] * 50,
        [(0.6, True)] * 50,
    ],
)
def test_whatever_the_evidence_the_curve_rises_within_0_and_1(guesses):
    curve = list(map(Calibrator.fit(guesses), [0, 0.01, 0.5, 0.99, 1]))
    assert 0 <= curve[0] <= curve[1] < curve[2] < curve[3] <= curve[4] <= 1


def test_calibrating_lowers_the_error_and_keeps_the_tags(crf_model, corpora):
    tagger, text = ssd_tf.load(crf_model), demo.entities("demo_news", "train")[300:420]
    gold = partly_unlabelled(text)
    before = list(tagger.annotate(text[60:]))
    tagger.calibrate(iter(gold[:60]))
    once = tagger.calibrator
    tagger.calibrate(gold[:60])
    after = list(tagger.annotate(text[60:]))

    assert tagger.calibrator == once
    assert after == before
    errors = [
        confidence_scores(of_sentences(gold[60:], each))["calibration_error"]
        for each in (before, after)
    ]
    assert errors[1] < errors[0] / 2
    kept = confidences(tagger, text[60:], min_confidence=0.7)
    assert kept == [each for each in confidences(tagger, text[60:]) if each >= 0.7] != []


@pytest.mark.parametrize(("tags", "cause"), [(None, "with their tags"), (["NN"], "tags of spans")])
def test_sentences_without_spans_are_refused(crf_model, tags, cause):
    with pytest.raises(UserError, match=cause):
        ssd_tf.load(crf_model).calibrate([Sentence(["Ada"], tags)])


def test_the_curve_is_for_the_targets_labels_and_is_saved_and_pickled(corpora):
    text = corpora["dev"]
    raw = ssd_tf.train(source=corpora["source"][:20], target=text[:20], calibrate=False, **CRF)
    assert raw.calibrator is None
    tagger = copy.copy(raw)
    tagger.calibrator = curve = Calibrator(0.5, -1.0)
    tagger.save("model")
    for each in ssd_tf.load("model"), pickle.loads(pickle.dumps(tagger)):
        assert confidences(each, text) == list(map(curve, confidences(raw, text))) != []
        sources = [confidences(t, corpora["source"][:5], labels="source") for t in (each, raw)]
        assert sources[0] == sources[1] != []


def test_the_curve_is_exported():
    stored = model_folder.read(ROOT / "tests/stored/v1/mtcl")
    stored.description["calibration"] = {"slope": 0.5, "intercept": -1.0}
    assert ExportedTagger.from_stored(export(stored)).calibrator == (0.5, -1.0)


@pytest.mark.parametrize("given", [True, False])
def test_training_calibrates_on_dev_or_on_what_it_holds_out(corpora, given):
    target = corpora["source"][:80]
    held_out = splits.hold_out(target)[1]
    target = [Sentence(s.tokens, ["O"] * len(s)) if s in held_out else s for s in target]
    dev = partly_unlabelled(corpora["source"][80:120]) if given else splits.hold_out(target)[1]
    tagger = ssd_tf.train(target=target, dev=dev if given else None, **CRF)
    fitted = tagger.calibrator
    tagger.calibrate(dev)
    assert fitted == tagger.calibrator is not None


def test_without_dev_training_calibrates_on_the_folds(corpora):
    target, guesses = corpora["source"][:60], []
    for part in splits.folds(target, 2):
        rest = [sentence for i, sentence in enumerate(target) if i not in part]
        held_out = [target[i] for i in part]
        fold = ssd_tf.train(target=rest, calibrate=False, **CRF)
        guesses += guesses_of(fold.compare(held_out))
    tagger = ssd_tf.train(target=target, folds=2, **CRF)
    assert tagger.calibrator == Calibrator.fit(guesses) is not None


@pytest.mark.slow
def test_an_ensemble_is_calibrated_as_one_and_its_weights_do_not_change(corpora):
    dev = partly_unlabelled(corpora["dev"]) * 20
    options = {"method": "in_domain", "preset": "smoke", "ensemble": 2, "dev": dev}
    raw, tagger = (
        ssd_tf.train(target=corpora["target"], calibrate=c, **options) for c in (False, True)
    )
    assert tagger.stored().files == raw.stored().files
    raw.calibrate(dev)
    assert tagger.calibrator == raw.calibrator is not None
    exported = ExportedTagger.from_stored(export(tagger.stored()))
    wanted = confidences(tagger, corpora["dev"])
    assert confidences(exported, corpora["dev"]) == pytest.approx(wanted, abs=1e-4)
