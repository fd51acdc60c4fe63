import json

from benchmarks import manual, mi_curves, tuning
from experiments.reporting import plots
from seqtag.corpora import demo
from seqtag.system.curves import Curves
from ssd_tf.config.settings import NeuralConfig
from tests.outcomes import correctness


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
            outcomes = correctness(gold, gold if fold < found else [["O", "O"]]).to_json()
            file = tmp_path / f"multi-{recipe}-{fold}.json"
            monitored = [{"score": score} for score in (0, 0, fold, 10 + fold)]
            file.write_text(json.dumps({"outcomes": outcomes, "monitored": monitored}))
    base, changed = tuning.table(tuning.read(tmp_path)).rows
    assert base[:4] == ["multi", "none", "33.3", "100.0, 0.0, 0.0, 0.0, 0.0"]  # 2 × 2 / (10 + 2)
    assert (changed[1], changed[4]) == ("--learning_rate=0.001", "+66.7")
    assert base[-1] == "7.0"  # The mean of 0 to 4 and 10 to 14.


def test_the_page_shows_the_committed_results():
    results = tuning.read(tuning.RESULTS)
    rows = tuning.table(results).markdown_rows()
    assert manual.filled(tuning.PAGE, {"tuning": rows}) == tuning.PAGE.read_text("utf-8")
    assert list(tuning.curves(results)) == ["ssd", "ssd_plus"]
    assert plots.shows(tuning.PICTURE, mi_curves.table(tuning.curves(results)))


def test_the_committed_results_are_of_todays_recipes():
    for (method, recipe), runs in tuning.read(tuning.RESULTS).items():
        wanted = NeuralConfig(**tuning.RECIPES[recipe]).that_matter(method)
        assert all(
            NeuralConfig.from_stored(r["config"]).that_matter(method) == wanted for r in runs
        )


def test_a_logs_curves_are_thinned_to_means(tmp_path):
    log = Curves(tmp_path)
    for i in range(7):
        log.add(10 * (i + 1), {"mi/z_v": i, "loss/total": 1.0})
    assert mi_curves.read(tmp_path) == {"mi/z_v": [(50, 2.0), (70, 5.5)]}
