import json
from pathlib import Path

import pytest


@pytest.mark.costly
def test_the_papers_self_training_keeps_the_test_sets_words(cli):
    cli("pos_tagging", "--method=self_crf", "--preset=smoke", "--labelled_sentences=20")
    [result] = Path().rglob("result.json")
    lines = result.with_name("test_gold.conll").read_text("utf-8").splitlines()
    features = json.loads((result.parent / "model/tagger.json").read_text("utf-8"))["features"]
    assert {f"word={line.split()[0]}" for line in lines if line} <= set(features)
    assert json.loads(result.read_text("utf-8"))["config"]["keep_rare_words"]
