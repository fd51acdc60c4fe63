import os

import pytest

from benchmarks import cores


@pytest.mark.slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_short_run_gives_every_figure(crf_model):
    figures = cores.measure(crf_model, ["Shares of Bakocorp fell on Monday."], seconds=0.01)
    assert (figures["words"], figures["same_output"]) == (24, True)
    assert min(figures.values()) > 0
