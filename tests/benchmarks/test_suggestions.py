import numpy as np
import pytest

from benchmarks import suggestions
from seqtag.corpora import demo
from seqtag.tagging.decoding import CRFScores
from tests.conftest import ROOT
from tests.enumeration import log_total, path_scores


def test_the_page_shows_the_committed_results():
    table = suggestions.markdown(suggestions.read(ROOT / "results/suggestions"))
    assert all(title in table for title in suggestions.CORPORA.values())
    assert table in (ROOT / "docs/benchmarks.md").read_text("utf-8")


def test_the_tokens_needed_lie_on_the_line_between_two_rounds():
    curve = [(1000, 40.0), (2000, 60.0), (3000, 50.0)]
    assert suggestions.tokens_to_reach(curve, 45) == 1250
    assert suggestions.tokens_to_reach(curve, 61) is None


def test_least_confidence_is_that_of_the_best_of_all_paths():
    generator = np.random.default_rng(0)
    scores = CRFScores(generator.normal(size=(4, 3)), generator.normal(size=(1, 3, 3)))
    paths = path_scores(*scores)
    expected = max(paths.values()) - log_total(paths)
    assert suggestions.best_log_probability(scores) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", suggestions.STRATEGIES.values())
def test_rounds_spend_their_tokens_and_never_pick_by_the_labels(strategy):
    pool, budgets = demo.entities("demo_news", "test")[:30], (50, 100)
    (first, _), (second, _) = suggestions.rounds(pool, strategy, 0, budgets)

    assert second[: len(first)] == first and len(set(second)) == len(second)
    for done, budget in zip((first, second), budgets, strict=True):
        assert budget - max(map(len, pool)) < sum(len(pool[i]) for i in done) <= budget
    for i in set(range(len(pool))) - set(first):
        pool[i].tags = ["O"] * len(pool[i])
    assert [done for done, _ in suggestions.rounds(pool, strategy, 0, budgets)] == [first, second]
