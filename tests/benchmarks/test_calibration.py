import json

import pytest

from benchmarks import calibration, manual
from seqtag import Sentence
from seqtag.corpora import demo


def test_the_page_shows_the_committed_results():
    results = json.loads(calibration.RESULTS.read_bytes())
    assert {name: tuple(runs) for name, runs in results["corpora"].items()} == dict.fromkeys(
        calibration.CORPORA, calibration.METHODS
    )
    page = calibration.PAGE
    assert manual.filled(page, calibration.parts(results)) == page.read_text("utf-8")


def test_dev_lowers_the_error_of_a_model_that_is_always_wrong():
    train, new = demo.entities("demo_news", "test")[:60], demo.entities("demo_news", "test")[60:]
    other = [Sentence(s.tokens, [t if t == "O" else f"{t[:2]}NEW" for t in s.tags]) for s in new]
    found = calibration.measure("crf", train, other, other)
    assert (found["f1"], found["plain"]["precision_when_sure"]) == (0, 0)
    assert found["plain"]["error"] > 70 and found["dev"]["error"] == pytest.approx(0, abs=20)
