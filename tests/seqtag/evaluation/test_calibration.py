import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_score

from seqtag import Sentence
from seqtag.evaluation.calibration import confidence_scores
from seqtag.evaluation.outcomes import of_sentences
from seqtag.text.schemes import encode


def scores_of(confidences, right, missed=0):
    """One sentence for each entity, and `missed` more whose entity was not found."""
    gold = [Sentence(["a"], ["B-X" if is_right else "O"]) for is_right in right]
    found = [Sentence(["a"], ["B-X"], entities=[gold[0].entity("X", 0, 1, c)]) for c in confidences]
    unfound = [Sentence(["a"], ["B-X"])] * missed
    return confidence_scores(
        of_sentences(gold + unfound, found + [Sentence(["a"], ["O"])] * missed)
    )


def test_the_figures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    confidences = random.beta(2, 1, 2000)
    right = random.random(2000) < 0.3 + 0.4 * confidences  # Too timid below 0.5, too sure above.
    scores = scores_of(confidences.tolist(), right, missed=100)

    precision, confidence = calibration_curve(right, confidences, n_bins=10)
    sizes, _ = np.histogram(confidences, bins=10, range=(0, 1))
    error = np.average(abs(precision - confidence), weights=sizes)
    assert scores["calibration_error"] == pytest.approx(100 * error)
    bins = [(b["entities"], b["confidence"], b["precision"]) for b in scores["reliability"]]
    np.testing.assert_allclose(bins, np.c_[sizes, 100 * confidence, 100 * precision])
    for row in scores["thresholds"]:
        kept = confidences >= row["min_confidence"]
        assert row["entities"] == kept.sum()
        assert row["precision"] == pytest.approx(100 * precision_score(right, kept))
        assert row["recall"] == pytest.approx(100 * right[kept].sum() / (right.sum() + 100))


def test_nine_right_of_ten_at_nine_tenths_is_no_error():
    assert scores_of([0.9] * 10, [True] * 9 + [False])["calibration_error"] == pytest.approx(0)


def test_a_confidence_on_an_edge_goes_up_and_passes_that_threshold():
    scores = scores_of([0.0, 0.7, 0.9, 1.0], [False, True, True, False])
    bins = [(each["range"], each["entities"]) for each in scores["reliability"]]
    assert bins == [([0, 0.1], 1), ([0.7, 0.8], 1), ([0.9, 1], 2)]
    assert scores["calibration_error"] == pytest.approx((0 + 30 + 2 * 45) / 4)
    assert [row["entities"] for row in scores["thresholds"]] == [4, 3, 3, 2, 2, 1, 1]


@pytest.mark.parametrize(
    ("span", "error"), [(("X", 0, 2), 20), (("Y", 0, 2), 80), (("X", 0, 1), 80)]
)
def test_only_the_exact_span_and_type_is_right(span, error):
    gold = Sentence(["a", "b"], ["B-X", "I-X"])
    found = Sentence(gold.tokens, encode([span], 2), entities=[gold.entity(*span, 0.8)])
    assert confidence_scores(of_sentences([gold], [found]))["calibration_error"] == pytest.approx(
        error
    )
