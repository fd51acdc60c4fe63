import json

from benchmarks import tuning
from seqtag.corpora import demo
from seqtag.evaluation.correctness import Correctness


def test_each_sentence_is_scored_once_and_never_by_a_model_that_saw_it():
    pool = demo.entities("demo_news", "test")[:40] * 2
    folds = [tuning.parts(pool, fold) for fold in range(tuning.FOLDS)]
    assert sorted(s.tokens for *_, scored in folds for s in scored) == sorted(
        s.tokens for s in pool
    )
    for train, dev, scored in folds:
        assert dev and len(train) + len(dev) + len(scored) == len(pool)
        assert not any(sentence in scored for sentence in [*train, *dev])


def test_a_row_pools_its_folds_and_needs_them_all(tmp_path):
    gold = [["B-X", "B-X"]]
    for recipe, folds, found in (("cpu", 5, 1), ("rate", 5, 5), ("width", 4, 5)):
        for fold in range(folds):
            outcomes = Correctness.of(gold, gold if fold < found else [["O", "O"]]).to_json()
            file = tmp_path / f"multi-{recipe}-{fold}.json"
            file.write_text(json.dumps({"outcomes": outcomes}))
    base, changed = tuning.table(tuning.read(tmp_path)).rows
    assert base[:4] == ["multi", "none", "33.3", "100.0, 0.0, 0.0, 0.0, 0.0"]  # 2 × 2 / (10 + 2)
    assert (changed[1], changed[4]) == ("--learning_rate=0.001", "+66.7")
