import json
from collections import Counter

import pytest
from sklearn.metrics import average_precision_score

from benchmarks import planted_errors
from seqtag.evaluation.error_analysis import pair_up
from seqtag.evaluation.outcomes import of_sentences


def test_the_page_shows_the_committed_results():
    results = json.loads(planted_errors.RESULTS.read_text("utf-8"))
    assert {name: len(runs) for name, runs in results["corpora"].items()} == dict.fromkeys(
        planted_errors.CORPORA, 3
    )
    assert planted_errors.markdown(results) in planted_errors.PAGE.read_text("utf-8")


def test_three_percent_of_sentences_get_one_error_of_the_kind_recorded(corpora):
    noisy, planted = planted_errors.plant(corpora["source"], seed=0)
    pairs = pair_up(of_sentences(corpora["source"], noisy))
    errors = [(p.sentence, p.kind.replace("missed", "dropped")) for p in pairs]
    assert [each for each in errors if each[1] != "correct"] == sorted(planted.items())
    assert sorted(Counter(planted.values()).values()) == [2, 2, 2, 3]


def test_the_measures_of_a_ranking():
    planted = dict.fromkeys([0, 3, 49, 50], "type")
    found = planted_errors.measure(range(60), planted)
    expected = average_precision_score([i in planted for i in range(60)], range(60, 0, -1))
    assert (found["first_50"], found["average_precision"]) == (6, pytest.approx(100 * expected))
