import json

import pytest

from benchmarks import serving
from seqtag import Entity

TEXTS = ["Shares of Bakocorp fell on Monday.", "🌧 Talks began in Port Zuri.", ""]
FOUND = {"label": "PER", "text": "Ada", "start": 0, "end": 3, "confidence": 0.9}


def agrees(text, *entities):
    body = json.dumps({"documents": [{"text": text, "entities": entities}]}).encode()
    return serving.agrees(body, "Ada ran", [Entity("PER", "Ada", 0, 1, 0.9, 0, 3)])


def test_any_difference_makes_an_answer_wrong():
    assert agrees("Ada ran", FOUND)
    assert not agrees("Ada sat", FOUND)
    assert not agrees("Ada ran")
    assert not agrees("Ada ran", FOUND, FOUND)
    for change in ({"label": "LOC"}, {"end": 4}, {"confidence": 0.89}):
        assert not agrees("Ada ran", FOUND | change)


@pytest.mark.slow
def test_a_short_run_has_no_wrong_or_lost_answer(crf_model):
    figures = serving.measure(crf_model, TEXTS, clients=4, seconds=2)
    assert (figures["wrong"], figures["lost"]) == (0, 0)
    assert min(figures["requests_per_second"], figures["early_mb"], figures["late_mb"]) > 0
