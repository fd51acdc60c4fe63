import itertools
import sys

import numpy as np
import pytest
from scipy import stats
from seqeval import metrics

import seqtag
from seqtag import Sentence
from seqtag.evaluation import error_analysis, significance
from seqtag.evaluation.correctness import Correctness


def labelled(rows):
    return [Sentence([f"w{i}" for i in range(len(row))], list(row)) for row in rows]


@pytest.mark.parametrize("installed", [True, False])
def test_span_scores_are_seqevals(monkeypatch, installed):
    if not installed:
        monkeypatch.setitem(sys.modules, "seqeval.metrics.sequence_labeling", None)
    random = np.random.default_rng(0)
    gold, predicted = random.choice(["O", "B-A", "I-A", "B-geo-loc"], (2, 40, 8)).tolist()
    ours = seqtag.score(labelled(gold), predicted)
    report = metrics.classification_report(gold, predicted, output_dict=True)
    for name, scores in {"micro avg": ours, **ours["by_type"]}.items():
        for key in ("precision", "recall", "f1"):
            assert scores[key] == pytest.approx(100 * report[name][key.replace("f1", "f1-score")])


@pytest.mark.parametrize(("gold", "predicted"), [("O", "O"), ("B-NEW", "O"), ("O", "B-A")])
def test_nothing_found_or_nothing_to_find_scores_zero(gold, predicted):
    scores = seqtag.score(labelled([[gold]]), [[predicted]])
    assert (scores["precision"], scores["recall"], scores["f1"]) == (0, 0, 0)
    assert list(scores["by_type"]) == [tag[2:] for tag in (gold, predicted) if tag != "O"]


def test_token_tags_get_accuracy_and_keep_their_letters():
    scores = seqtag.score(
        labelled([["NN", "IN", "LS", "NN"]]), [["NN", "IN", "NN", "NN"]], {"w0", "w1"}
    )
    assert (scores["accuracy"], scores["oov_accuracy"]) == (75, 50)
    assert "f1" not in scores
    assert list(scores["by_type"]) == ["IN", "LS", "NN"]


def test_mcnemar_is_the_exact_binomial_test():
    gold = [["A"] * 30]
    test = significance.mcnemar(
        gold, [["A"] * 20 + ["B"] * 10], [["B"] * 12 + ["A"] * 11 + ["C"] * 7]
    )
    assert test[:2] == (12, 3)
    assert test.p_value == pytest.approx(stats.binomtest(3, 15).pvalue)
    assert significance.mcnemar(gold, gold, gold).p_value == 1


@pytest.mark.parametrize(("a", "b"), [(0, 1), (0, 40), (7, 8), (900, 100), (100_000, 101_000)])
def test_mcnemar_is_exact_at_any_size(a, b):
    first = Correctness(np.empty(0), np.arange(a + b) < a)
    test = significance.mcnemar_of(first, first._replace(tokens=~first.tokens))
    assert test.p_value == pytest.approx(stats.binomtest(a, a + b).pvalue, rel=1e-6, abs=0)


def test_the_bootstrap_interval_of_a_proportion_is_the_binomials():
    interval = significance.bootstrap_interval([["A"]] * 1000, [["A"]] * 700 + [["B"]] * 300)
    assert interval == pytest.approx(np.array(stats.binom.interval(0.95, 1000, 0.7)) / 10, abs=0.3)


def test_the_randomisation_test_matches_enumeration_of_all_swaps():
    gold, first, second = np.random.default_rng(3).choice(["O", "B-A"], (3, 8, 4)).tolist()
    first[:3] = gold[:3]

    def gap(swaps):
        sides = [(b, a) if s else (a, b) for a, b, s in zip(first, second, swaps, strict=True)]
        a, b = (metrics.f1_score(gold, list(side)) for side in zip(*sides, strict=True))
        return abs(a - b)

    gaps = np.array([gap(swaps) for swaps in itertools.product([0, 1], repeat=8)])
    exact = np.mean(gaps >= gaps[0] - 1e-12)
    assert 0.01 < exact < 0.9
    assert significance.randomisation_test(gold, first, second) == pytest.approx(exact, abs=0.03)


def test_each_span_is_in_one_kind_of_mistake():
    gold = ["B-A", "B-A", "B-A", "I-A", "B-A", "I-A", "B-A", "O"]
    predicted = ["B-A", "B-B", "B-A", "O", "O", "B-B", "O", "B-A"]
    kinds = [pair.kind for pair in error_analysis.pair_up(labelled([gold]), [predicted])]
    assert kinds == ["correct", "type", "boundary", "both", "missed", "spurious"]


SCHEMES = {
    "IOB2": "B-A I-A I-A B-A O B-B",
    "BIOES": "B-A I-A E-A S-A O S-B",
    "BILOU": "B-A I-A L-A U-A O U-B",
}


@pytest.mark.parametrize(("gold", "predicted"), list(itertools.product(SCHEMES, repeat=2)))
def test_the_same_spans_score_100_in_any_scheme(gold, predicted):
    scores = seqtag.score(labelled([SCHEMES[gold].split()]), [SCHEMES[predicted].split()])
    assert (scores["f1"], scores["accuracy"], scores["support"]) == (100, 100, 3)


def test_generators_are_scored():
    gold, predicted = [["B-A", "O"], ["B-A"]], [["B-A", "O"], ["O"]]
    scores = seqtag.score(iter(labelled(gold)), map(iter, predicted), {"w0"})
    assert (scores["precision"], scores["recall"], scores["oov_tokens"]) == (100, 50, 1)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (labelled([["B-A"]]), [["NN"]], "in IOB2"),
        (labelled([["O"]]), ["O"], "list of tags"),
        (labelled([["O"]]), [[0]], "list of tags"),
        (labelled([["O"]]), None, "Pass a list"),
        (labelled([["O"]]), [["O"], ["O"]], "for each token"),
        ([["O"]], [["O"]], "Sentence with its tags"),
        ([Sentence(["a"])], [[]], "Sentence with its tags"),
    ],
)
def test_what_cannot_be_scored_is_refused(gold, predicted, message):
    with pytest.raises(seqtag.UserError, match=message):
        seqtag.score(gold, predicted)
