import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from experiments.reporting import contrasts
from experiments.reporting.results import main_score
from tests.conftest import ROOT
from tests.experiments.reporting.test_report import run

pytestmark = pytest.mark.usefixtures("tables_only")


def verdict(text, table="ssd_claims"):
    rows = csv.DictReader(Path(f"runs/report/cpu/{table}.csv").read_text("utf-8").splitlines())
    [row] = (each for each in rows if each["claim"] == text)
    return row["here"].lstrip("'"), row["basis"], row["verdict"]


def scored(method, *scores, **changes):
    for seed, f1 in enumerate(scores):
        test = {"f1": f1, "accuracy": f1, "oov_tokens": 0, "tokens": 60, "by_type": {}}
        run(method, seed, 1, 1, test=test, **changes)


def test_the_interval_is_that_of_students_two_sample_test():
    values = [[1.0, 2.5, 2.0], [0.3, 0.1, 1.9, 1.0]]
    a, b = ({i: {"method": "ssd", "test": {"f1": x}} for i, x in enumerate(v)} for v in values)
    error = contrasts.margin_of_error([(1, a), (-1, b)], contrasts.pooled([a, b], main_score))
    assert error == pytest.approx(np.ptp(stats.ttest_ind(*values).confidence_interval()) / 2)


@pytest.mark.parametrize(
    ("ssd", "word"),
    [
        ((64, 65, 66), "held"),
        ((54, 55, 56), "failed"),
        ((60, 61, 62), "within noise"),
        ((58, 59, 60), "within noise; short of the paper's gap"),
    ],
)
def test_a_claim_is_judged_against_the_spread_of_seeds(cli, ssd, word):
    scored("ssd", *ssd), scored("multi", 59, 60, 61)
    cli("report")
    assert verdict("ssd beats multi on ON→R1") == (f"{ssd[1] - 60:+}.00 ± 2.27", "3 seeds", word)
    assert verdict("ssd beats multi on E→D")[2] == "not run"
    assert verdict("ssd reaches the paper's F1 on ON→R1")[2] == "failed"
    assert verdict("ssd reaches the paper's average across domains")[2] == "not run in full"


def test_one_seed_borrows_the_noise_and_a_shared_run_counts_once(cli):
    scored("in_domain", 50), scored("ssd", 55, source="GUM"), scored("ssd", 57, source="MM")
    cli("report")
    claim, basis = "ssd beats in_domain across domains", "one seed, 2 of 12 cells"
    assert verdict(claim) == ("+6.00", basis, "so far: needs more seeds")
    scored("multi", 59, 60, 61)
    cli("report")
    error = stats.t.ppf(0.975, 2) * (1 + 0.25 + 0.25) ** 0.5
    assert verdict(claim) == (f"+6.00 ± {error:.2f}", basis, "so far: held")


def test_a_trend_is_a_difference_of_gaps_and_the_plain_crf_has_no_noise(cli):
    task = {"command": "pos_tagging", "source_sentences": 9000, "config": {}}
    for size, plain, ours in ((9000, 80, (84, 85, 86)), (1000, 70, (71, 72, 73))):
        scored("crf", plain, plain, **task, labelled_sentences=size)
        scored("ddn", *ours, **task, labelled_sentences=size)
    cli("report")
    error = stats.t.ppf(0.975, 4) / 3**0.5
    assert verdict("POS: ddn beats crf", "ddn_claims") == (
        f"+5.00 ± {error:.2f}",
        "3 seeds",
        "held",
    )
    trend = "POS: ddn's lead over crf is greater with all the labels than with 1,000"
    assert verdict(trend, "ddn_claims")[0] == f"+3.00 ± {error * 2**0.5:.2f}"


def test_a_figure_that_the_runs_lack_is_not_run(cli):
    task = {"command": "pos_tagging", "source_sentences": 9, "labelled_sentences": 9, "config": {}}
    scored("crf", 80, **task), scored("ddn", 81, 82, **task)
    scored("ssd", 60), scored("ssd_rd", 60)
    cli("report")
    assert verdict("POS: ddn beats crf on OOV words", "ddn_claims")[2] == "not run"
    assert verdict("The MI terms disentangle on ON→R1: they lower I(z;v), in nats")[2] == "not run"


def test_the_committed_results_are_real_and_name_no_folder():
    files = list((ROOT / "results").rglob("result.json"))
    assert files
    for file in files:
        result = json.loads(file.read_text())
        assert not result["synthetic"]
        assert '"/' not in json.dumps(result | {"test_outcomes": None})


def test_a_claim_about_a_small_target_reads_only_the_runs_of_that_size(cli):
    scored("ssd", 59, 60, 61), scored("multi", 59, 60, 61)
    scored("ssd", 54, 55, 56, target_fraction=0.2), scored("multi", 49, 50, 51, target_fraction=0.2)
    cli("report")
    error = stats.t.ppf(0.975, 8) * (2 / 3) ** 0.5
    assert verdict("ssd beats multi with 20% of R1") == (f"+5.00 ± {error:.2f}", "3 seeds", "held")
    assert verdict("ssd beats multi on ON→R1")[0] == f"+0.00 ± {error:.2f}"
    assert verdict("ssd beats ssd_rd with 20% of R1")[2] == "not run"
    table = Path("runs/report/cpu/small_target.md").read_text("utf-8")
    assert "| ON→R1 | multi | 50.00 ± 2.48 (3) | 49.00, 50.00, 51.00 | 5.00 |" in table
    assert "| ON→R1 | ssd_rd | not run |" in table


def test_only_runs_on_a_primed_encoder_make_its_table(cli):
    scored("ssd", 59, 60, 61), scored("multi", 58, 59, 60)
    overrides = {"encoder": "roberta-base", "primed": True}
    scored("ssd", 70, 71, 72, overrides=overrides), scored("multi", 68, 69, 70, overrides=overrides)
    cli("report")
    [table] = Path("runs/report").glob("*/primed.md")
    assert table.parent.name == "cpu-encoder=roberta-base-primed=True"
    assert "| multi | 69.00 ± 2.48 (3) | 68.00, 69.00, 70.00 | 2.00 |" in table.read_text("utf-8")
