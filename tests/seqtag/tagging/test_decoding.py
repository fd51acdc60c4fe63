import subprocess
import sys

import numpy as np
import pytest

from seqtag.tagging import decoding
from seqtag.text import schemes
from tests.enumeration import log_total, path_scores

TAGS = ["O", "B-A", "I-A", "B-B", "I-B"]


@pytest.mark.parametrize("matrices", [1, 5])
@pytest.mark.parametrize("seed", range(6))
def test_paths_and_span_probabilities_match_enumeration(seed, matrices):
    random, (first, pairs) = np.random.default_rng(seed), decoding.penalties(TAGS)
    emissions = random.normal(size=(5, 5))
    emissions[0] += first
    transitions = random.normal(size=(matrices, 5, 5)) + pairs
    scores = path_scores(emissions, transitions)
    path = decoding.best_path(emissions, transitions)
    assert tuple(path) == max(scores, key=scores.get)

    found = schemes.spans([TAGS[k] for k in path])
    probabilities = decoding.span_probabilities(emissions, transitions, path, TAGS)
    assert found
    for span in found:
        having = {p: s for p, s in scores.items() if span in schemes.spans([TAGS[k] for k in p])}
        exact = np.exp(log_total(having) - log_total(scores))
        assert probabilities[span.start : span.end] == pytest.approx(exact)


def test_marginals_match_enumeration():
    random = np.random.default_rng(0)
    crf = decoding.CRFScores(random.normal(size=(4, 3)), random.normal(size=(4, 3, 3)))
    scores, exact = path_scores(*crf), np.zeros((4, 3))
    for path, score in scores.items():
        exact[range(4), path] += np.exp(score - log_total(scores))
    assert decoding.marginals(crf) == pytest.approx(exact)


def test_numba_loads_only_for_much_work_and_then_gives_the_same_bits():
    script = f"""
import sys, numpy as np
from seqtag.tagging.decoding import CRFScores, decode
random = np.random.default_rng(0)
scores = CRFScores(*(random.normal(size=s).astype("f") for s in [(200, 5), (1, 5, 5)]))
first = decode(scores, {TAGS}, True)
assert any(first.confidence) and "numba" not in sys.modules
assert all(decode(scores, {TAGS}, True) == first for _ in range(50))
assert "numba" in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
