import csv
import json
from pathlib import Path
from statistics import mean, stdev

import pytest
from scipy.stats import ttest_1samp, ttest_ind

import seqtag
from experiments.papers import published
from experiments.reporting.tables import Table
from seqtag import Sentence
from seqtag.evaluation import significance
from tests.outcomes import correctness

pytestmark = pytest.mark.usefixtures("tables_only")

GOLD = [["B-person", "O", "B-movie"]] * 20


def by_sentence(gold, *systems):
    return significance.randomisation_of(*(correctness(gold, each).sentences for each in systems))


def predictions(people, films):
    return [
        ["B-person" if i < people else "O", "O", "B-movie" if i < films else "B-other"]
        for i in range(20)
    ]


def run(method, seed, people, films, source="ON", **changes):
    predicted = predictions(people, films)
    result = {
        **dict(format_version=1, command="cross_domain", method=method, source=source, target="R1"),
        **dict(seed=seed, preset="cpu", overrides={}, synthetic=False, target_fraction=1.0),
        **dict(config={"units": 100}, finished="2026-01-02T00:00:00Z"),
        "test": seqtag.score([Sentence(list("abc"), tags) for tags in GOLD], predicted, {"a"}),
        "test_outcomes": correctness(GOLD, predicted).to_json(),
    }
    folder = Path("runs", str(len(list(Path("runs").glob("*")))))
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(json.dumps(result | changes))
    return result["test"]["f1"]


def row(table, name="ON→R1", recipe="cpu"):
    rows = csv.DictReader(Path("runs/report", recipe, f"{table}.csv").read_text().splitlines())
    return next(each for each in rows if each[rows.fieldnames[0]] == name)


def test_a_row_has_the_mean_the_spread_the_paper_and_the_tests_against_the_best_baseline(cli):
    ssd = [run("ssd", 0, 18, 9), run("ssd", 1, 16, 10)]
    multi = [run("multi", 0, 12, 8), run("multi", 1, 14, 8)]
    alone = run("in_domain", 0, 5, 5, source="GUM")
    margin = ttest_1samp(ssd, 0).confidence_interval().high - mean(ssd)
    assert f"{mean(ssd):.2f} ± {margin:.2f} (2) [69.1]" in cli("report").out
    found = row("ssd_table5")
    assert float(found["ssd margin"]) == pytest.approx(margin)
    assert float(found["ssd sd"]) == pytest.approx(abs(ssd[0] - ssd[1]) / 2**0.5)
    assert (found["ssd seeds"], found["ssd paper"], found["best baseline"]) == (
        "2",
        "69.1",
        "multi",
    )
    assert float(found["in_domain mean"]) == alone
    assert float(found["p, seeds"]) == pytest.approx(ttest_ind(ssd, multi, equal_var=False).pvalue)
    assert row("ssd_table5", "average")["ssd seeds"] == "0"


def test_an_average_is_the_mean_of_its_cells_when_some_have_more_seeds(cli):
    cells = {}
    for i, (source, target) in enumerate(published.TABLE_5):
        where = dict(source=source, target=target, target_fraction=0.1 if target == "ON" else 1.0)
        cells[source, target] = [run("ssd", seed, i + 3 * seed, 5, **where) for seed in (0, 1)]
    by_seed = [mean(scores) for scores in zip(*cells.values(), strict=True)]
    cells["ON", "R1"].append(run("ssd", 2, 20, 20))
    cli("report")
    found = row("ssd_table5", "average")
    assert float(found["ssd mean"]) == pytest.approx(mean(map(mean, cells.values())))
    assert (float(found["ssd sd"]), found["ssd seeds"]) == (pytest.approx(stdev(by_seed)), "2")
    claim = row("ssd_claims", "ssd reaches the paper's average across domains")
    assert claim["here"].startswith(f"{float(found['ssd mean']):.2f} ± ")


def test_our_method_has_the_last_column_and_is_neither_a_baseline_nor_in_the_paper(cli):
    where = dict(command="cross_lingual", source="E", target="D", target_fraction=0.2)
    run("ssd", 0, 15, 9, **where), run("multi", 0, 12, 8, **where)
    ours = run("ssd_plus", 0, 20, 20, **where)
    cli("report")
    found = row("ssd_table8", "E→D")
    assert list(found)[-6:-4] == ["p, seeds", "ssd_plus (ours) mean"]
    assert (float(found["ssd_plus (ours) mean"]), found["ssd_plus (ours) paper"]) == (ours, "")
    assert found["best baseline"] == "multi"
    assert row("ssd_table8", "S→D")["ssd_plus (ours) seeds"] == "0"
    assert row("ssd_table8", "average")["ssd_plus (ours) mean"] == ""
    aim = row("ssd_claims", "ssd_plus passes the paper's average for ssd across languages")
    assert (aim["paper"], aim["verdict"]) == ("75.02", "not run in full")


def test_our_methods_average_is_set_against_the_papers_and_against_multi(cli):
    ours, multi = [], []
    for i, (source, target) in enumerate(published.TABLE_8):
        where = dict(command="cross_lingual", source=source, target=target, target_fraction=0.2)
        ours.append(run("ssd_plus", 0, 10 + i, 9, **where))
        multi.append(run("multi", 0, 8, i, **where))
    cli("report")
    assert float(row("ssd_table8", "average")["ssd_plus (ours) mean"]) == pytest.approx(mean(ours))
    aim = row("ssd_claims", "ssd_plus passes the paper's average for ssd across languages")
    assert (aim["paper"], aim["here"]) == ("75.02", f"{mean(ours):.2f}")
    gap = row("ssd_claims", "ssd_plus beats multi across languages")["here"]
    assert gap.endswith(f"{mean(ours) - mean(multi):+.2f}")


def test_the_paired_test_needs_no_text_and_is_the_same_as_with_it(cli):
    run("ssd", 0, 18, 9), run("multi", 0, 14, 8)
    cli("report")
    p = by_sentence(GOLD, predictions(18, 9), predictions(14, 8))
    assert float(row("ssd_table5")["p, sentences"]) == p


@pytest.mark.parametrize(("rival", "its_seed"), [("crf", 2), ("scl", 0), ("scl", 2)])
def test_a_rivals_only_run_is_paired_with_every_seed(cli, rival, its_seed):
    task = {"command": "chunking", "source_sentences": 9, "labelled_sentences": 9, "config": {}}
    plain = run(rival, its_seed, 8, 8, **task)
    ours = [run("ddn", seed, people, 8, **task) for seed, people in enumerate((20, 11))]
    cli("report")
    found = row("ddn_table5", f"ddn against {rival}")
    assert (float(found["gap mean"]), found["gap seeds"]) == (
        pytest.approx(sum(ours) / 2 - plain),
        "2",
    )
    weakest = significance.mcnemar(*(correctness(GOLD, predictions(n, 8)) for n in (11, 8)))
    assert float(found["p"]) == weakest.p_value
    pooled = [a + b for a, b in zip(predictions(20, 8), predictions(11, 8), strict=True)]
    twice = [[2 * tags for tags in each] for each in (GOLD, predictions(8, 8))]
    p = by_sentence(twice[0], pooled, twice[1])
    assert float(row("ddn_table4", "ddn")["p, sentences"]) == p


def test_table_7s_parts_add_up_and_follow_the_users_types(cli, write):
    total = run("ssd", 0, 15, 5)
    mine = write('{"film": {"ON": ["WORK_OF_ART"], "R1": ["movie"]}}', "types.json")
    for flags, share in (([], 0.75), ([f"--types={mine}"], 0.25)):
        cli("report", *flags)
        parts = [float(row("ssd_table7")[f"ssd, {kind} mean"]) for kind in ("common", "other")]
        assert parts == pytest.approx([share * total, (1 - share) * total])
    broken = write('{"film": 3}')
    assert "film must look like" in cli("report", f"--types={broken}", status=1).err


def test_the_summary_sets_a_method_beside_its_rivals(cli):
    scores = [run(method, 0, 5 * i, 9) for i, method in enumerate(("in_domain", "multi", "ssd"))]
    cli("report")
    found = row("summary", "Entities, OntoNotes to tweets (F1)")
    columns = ("baseline mean", "simple transfer mean", "the method mean", "in its paper")
    assert [float(found[column]) for column in columns] == [*scores, 69.1]


def test_figure_4_has_the_papers_panels_and_those_that_were_run_for_it(cli):
    def panels():
        cli("report")
        rows = Path("runs/report/cpu/ssd_figure4.csv").read_text("utf-8").splitlines()[1:]
        return list(dict.fromkeys(each.split(",")[0] for each in rows))

    run("ssd", 0, 9, 9, source="GUM"), run("in_domain", 0, 9, 9, target_fraction=0.4)
    dutch = {"command": "cross_lingual", "target": "D"}
    run("ssd", 0, 9, 9, "S", **dutch, target_fraction=0.2)
    run("in_domain", 0, 9, 9, "E", **dutch, target_fraction=0.4)
    papers = ["ON→R1", "ON→GUM", "ON→MM", "E→D", "E→S"]
    assert panels() == papers
    run("ssd", 0, 9, 9, "S", **dutch, target_fraction=0.4)
    assert panels() == [*papers, "S→D"]


def test_a_report_does_not_replace_its_types(cli, write):
    run("ssd", 0, 9, 9)
    types = write("{}", "runs/report/cpu/ssd_table5.csv")
    assert "is an input too" in cli("report", f"--types={types}", status=1).err
    assert types.read_text() == "{}"


def test_no_cell_mixes_recipes_or_old_settings(cli):
    wanted = run("ssd", 0, 18, 9)
    other = run("ssd", 1, 2, 2, overrides={"dropout": 0.9})
    run("ssd", 2, 1, 1, config={"units": 50}, finished="2026-01-01T00:00:00Z")
    run("ssd", 3, 1, 1, target_fraction=0.2)
    assert "older settings" in cli("report").err
    assert float(row("ssd_table5")["ssd mean"]) == wanted
    assert float(row("ssd_table5", recipe="cpu-dropout=0.9")["ssd mean"]) == other


def test_another_methods_setting_parts_no_runs(cli):
    run("ssd", 0, 18, 9, config={"source_rate": 0.1}), run("ssd", 1, 9, 9)
    cli("report")
    assert row("ssd_table5")["ssd seeds"] == "2"


def test_a_run_serves_each_recipe_that_changes_only_what_it_ignores(cli):
    multi = run("multi", 0, 9, 9)
    run("layer_adaptation", 0, 5, 5)
    tuned = run("layer_adaptation", 0, 18, 9, overrides={"source_rate": 0.1})
    cli("report")
    found = row("ssd_table5", recipe="cpu-source_rate=0.1")
    assert (float(found["multi mean"]), float(found["layer_adaptation mean"])) == (multi, tuned)
    assert float(row("ssd_table5")["layer_adaptation mean"]) < tuned


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"method', "result.json, line 2"),
        ('{"format_version": 1}', "has no 'command'"),
        ("[]", "not ours"),
        ('{"format_version": 99}', "newer release"),
    ],
)
def test_a_broken_result_is_one_message(cli, write, content, message):
    assert "no results" in cli("report", status=1).err
    write(content, "runs/a/result.json")
    assert message in cli("report", status=1).err


def test_a_users_text_stays_text():
    sheet = Table("t", ["name"], [["=1+1 | <b>\\input{x}_ 50%\n"]])
    assert r"| =1+1 \| \<b\>\\input{x}\_ 50% |" in sheet.markdown()
    assert r"$<$b$>$\textbackslash{}input\{x\}\_ 50\%" in sheet.latex()
    assert not sheet.csv().splitlines()[1].lstrip('"').startswith("=")
