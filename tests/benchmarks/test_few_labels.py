from benchmarks.few_labels import grid, report
from experiments.reporting import plots
from tests.conftest import ROOT


def test_the_page_shows_the_committed_results():
    scores = report.read(ROOT / "results/few_labels")
    for part in report.parts(scores).values():
        assert part in (ROOT / "docs/benchmarks.md").read_text("utf-8")
    assert plots.shows(ROOT / "docs" / report.PLOT, report.curves(scores).table())


def test_a_lead_is_over_the_best_baseline_and_needs_every_sample(tmp_path):
    scores = report.read(tmp_path)
    for system, f1 in (("default", 80), ("alone", 50), ("joined", 78), ("multi", 60)):
        scores["D", 30, system] = {i: {"test": {"f1": f1 + i}} for i in range(grid.SAMPLES)}
        scores["D", 100, system] = {0: {"test": {"f1": f1}}}
    rows = [line for line in report.parts(scores)["few_labels"].splitlines() if "+2.0" in line]
    assert [row.split("|")[1].strip() for row in rows] == ["Dutch", "Mean of 1 leads"]
    assert "81.0 (80.0, 81.0, 82.0)" in rows[0]
