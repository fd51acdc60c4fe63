import runpy
import sys

import numpy as np
import pytest

from seqtag.tagging import decoding, recursions


@pytest.fixture(scope="module")
def small():
    """The module's names, as an installation without numba has them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "numba", None)
        names = runpy.run_path(recursions.__file__)
    assert names["_add_best"] is names["_add_best_at_once"]
    return names


@pytest.mark.parametrize("length", [1, 2, 9])
@pytest.mark.parametrize("pairwise", [False, True])
def test_numpy_gives_what_the_loops_give(small, length, pairwise):
    random = np.random.default_rng(length)
    first, pairs = decoding.penalties(["O", "B-X", "I-X", "B-Y", "I-Y"])
    for _ in range(10):  # Whole numbers make ties, which both must break alike.
        emissions = random.integers(-2, 3, (length, 5)).astype(np.float32)
        emissions[0] += first
        transitions = random.integers(-2, 3, (length if pairwise else 1, 5, 5)) + pairs
        scores = emissions, transitions.astype(np.float32)
        assert small["best_path"](*scores).tolist() == decoding.best_path(*scores).tolist()
        factors = [np.exp(each, dtype=np.float64) for each in scores]
        both = small["forward_backward"](*factors), recursions.forward_backward(*factors)
        for found, wanted in zip(*both, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-12)
