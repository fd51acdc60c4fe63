import json
from pathlib import Path

import pytest

import seqtag
from seqtag.corpora import demo


def test_a_model_and_its_predictions_score_the_same(cli, crf_model):
    seqtag.write(demo.entities("demo_news", "test"), "gold.conll")
    cli("tag", f"--model_dir={crf_model}", "--input=gold.conll", "--output=mine.csv")
    by_model, by_file = (
        json.loads(cli("evaluate", "--gold=gold.conll", "--json", flag).out)
        for flag in (f"--model_dir={crf_model}", "--predicted=mine.csv")
    )
    of_confidence = {"calibration_error", "reliability", "thresholds"}
    assert by_model.keys() - by_file.keys() == {
        "oov_accuracy",
        "oov_tokens",
        "trained_on",
        *of_confidence,
    }
    assert by_file.items() <= by_model.items()
    assert by_file["interval"][0] <= by_file["f1"] <= by_file["interval"][1]


def test_a_threshold_scores_what_tag_keeps_with_that_min_confidence(cli, crf_model):
    seqtag.write(demo.entities("demo_social", "dev")[:60], "gold.conll")
    model, evaluate = f"--model_dir={crf_model}", ["evaluate", "--gold=gold.conll"]
    scores = json.loads(cli(*evaluate, model, "--json").out)
    everything, row = scores["thresholds"][0], scores["thresholds"][2]
    assert 0 < row["entities"] < everything["entities"]

    least = f"--min_confidence={row['min_confidence']}"
    cli("tag", model, "--input=gold.conll", least, "--output=sure.conll")
    kept = json.loads(cli(*evaluate, "--predicted=sure.conll", "--json").out)
    for key in ("precision", "recall", "f1"):
        assert (everything[key], row[key]) == (scores[key], kept[key])

    printed = " ".join(cli(*evaluate, model).out.split())
    assert f"Calibration error {scores['calibration_error']:.2f} points" in printed
    assert "0.70 {precision:.2f} {recall:.2f} {f1:.2f} {entities}".format(**row) in printed


def test_a_model_that_finds_nothing_has_no_calibration_error(cli, crf_model, write):
    command = ["evaluate", f"--model_dir={crf_model}", f"--gold={write('the B-PER')}"]
    assert json.loads(cli(*command, "--json").out)["calibration_error"] is None
    assert "Calibration" not in cli(*command).out


def test_modes_paired_test_and_report(cli, write):
    write("".join(f"<b> B-X\nb{i} O\nc B-X\nd I-X\n\n" for i in range(12)), "gold")
    write("".join(f"<b> B-Y\nb{i} O\nc I-X\nd I-X\n\n" for i in range(12)), "guess")
    command = ["evaluate", "--gold=gold", "--predicted=guess"]
    scores = json.loads(cli(*command, "--json", "--baseline=gold").out)
    assert (scores["f1"], scores["mistakes"], scores["baseline"]["f1"]) == (50, {"type": 12}, 100)
    assert scores["baseline"]["p_value"] < 0.01
    assert "F1 0.00" in cli(*command, "--mode=strict").out
    cli(*command, "--report=report.html")
    page = Path("report.html").read_text("utf-8")
    assert "X → Y: 12" in page
    assert page.count("&lt;b&gt;</mark>") == 24


@pytest.mark.parametrize(
    ("guess", "message"),
    [
        (
            "a O\nb O\n\nc O\nx O\n",
            "guess, line 4: from here on the text has 'x' where the gold has 'd' (gold, line 4)",
        ),
        ("a O\nb B-X\nc I-X\nd O\n", "'b c' goes on after its gold text has ended"),
        ("a O\nb O\n", "has the end of the file"),
    ],
)
def test_files_whose_texts_differ_are_refused(cli, write, guess, message):
    write("a O\nb O\n\nc O\nd B-X\n", "gold")
    assert (
        message
        in cli("evaluate", "--gold=gold", f"--predicted={write(guess, 'guess')}", status=1).err
    )


def test_repeated_files_are_scored_as_one(cli, write):
    write("a B-X\nb O\n", "gold1"), write("c B-X\nd B-Y\ne B-Y\n", "gold2")
    write("c O\nd O\ne O\n", "guess2")
    flags = ["--gold=gold1", "--gold=gold2", "--predicted=gold1", "--predicted=guess2"]
    scores = json.loads(cli("evaluate", "--json", *flags).out)
    assert (scores["tokens"], scores["precision"], scores["recall"]) == (5, 100, 25)


@pytest.mark.parametrize(("opening", "f1"), [("B", 0), ("I", 100)])
def test_strict_takes_predictions_for_iob1_only_beside_iob1_gold(cli, write, opening, f1):
    write(f"a {opening}-X\nb I-X\nc O\n\n" * 12, "gold")
    write("a I-X\nb I-X\nc O\n\n" * 12, "guess")
    out = cli("evaluate", "--gold=gold", "--predicted=guess", "--mode=strict", "--json").out
    assert json.loads(out)["f1"] == f1
