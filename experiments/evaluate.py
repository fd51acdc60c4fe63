"""Score a model, or a file of predictions, against gold tags."""

from __future__ import annotations

import json
import os
from collections.abc import Container, Sequence
from typing import Any

import seqtag
from experiments.cli import console, models
from experiments.cli.score_tables import headline, print_by_type
from flags import files
from flags.command import Command
from seqtag.evaluation import calibration, error_analysis, error_report, significance
from seqtag.evaluation.scores import Scores, main_metric
from seqtag.formats import writing
from seqtag.formats.reading import read_all
from seqtag.system.errors import UserError
from seqtag.tagging.tagger import Tagger
from seqtag.text.sentence import Corpus, Sentence, tags_of

_EXAMPLES = (
    "ssd-tf evaluate --gold=test.conll --model_dir=model --report=errors.html",
    "ssd-tf evaluate --gold=test.conll --predicted=mine.conll --baseline=theirs.conll",
)


def _command() -> Command:
    command = Command("evaluate", __doc__, examples=_EXAMPLES)
    help = "The file with the right tags. Repeat the flag to score several files as one."
    command.files("gold", help, additive=False)
    models.define(command)
    help = "A file of predictions to score in place of a model. Repeat it in the order of --gold."
    command.files("predicted", help, additive=False)
    command.input("baseline", "A second model or file of predictions, to compare by a paired test.")
    help = "What to do with an ill-formed span: conlleval repairs it, and strict drops it."
    command.choice("mode", ("conlleval", "strict"), help, "conlleval")
    command.boolean("json", "Print the scores as JSON.")
    command.output("report", "Write a report of the errors to this HTML file.")
    files.define_reading(command, "gold")
    command.common("gold", "model_dir", "predicted", "baseline", "report", "json")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("gold")
    if bool(values.model_dir) == bool(values.predicted):
        raise UserError("evaluate needs either --model_dir or --predicted. See --help.")
    gold = _read(values.gold, values, "gold")
    model = models.load(values.model_dir) if values.model_dir else None
    answers, known = _answers(model or values.predicted, gold, values)
    truth, predicted = tags_of(gold), tags_of(answers)
    scores = seqtag.score(gold, predicted, known)
    scores["interval"] = significance.bootstrap_interval(truth, predicted)
    scores["mistakes"] = error_analysis.count_kinds(error_analysis.pair_up(gold, predicted))
    if model and "f1" in scores:
        scores |= calibration.confidence_scores(gold, answers)
    if values.baseline:
        is_model = os.path.isdir(values.baseline)
        baseline = models.load(values.baseline) if is_model else [values.baseline]
        answers, known = _answers(baseline, gold, values)
        other = tags_of(answers)
        scores["baseline"] = seqtag.score(gold, other, known) | {
            "p_value": significance.randomisation_test(truth, predicted, other),
            "mcnemar": significance.mcnemar(truth, predicted, other)._asdict(),
        }
    if values.report:
        with writing.output(values.report) as out:
            error_report.write_report(gold, predicted, scores, out)
    if values.json:
        print(json.dumps(scores, indent=1))
    else:
        _print(scores)


def _read(paths: list[str], values: Any, role: str = "", iob1: bool = True) -> Corpus:
    language = models.language(values.language, values.model_dir)
    options = {
        "strict": values.mode == "strict",
        "iob1": iob1,
        **files.reading(values, role, language),
    }
    corpus = read_all(paths, **options) if paths[1:] else seqtag.read(paths[0], **options)
    corpus[:] = filter(len, corpus)  # A column file cannot hold an empty sentence.
    return corpus


def _answers(
    system: Tagger | list[str], gold: Corpus, values: Any
) -> tuple[list[Sentence], Container[str] | None]:
    """`gold` as a model or files tag it, and the words that a model knows."""
    if isinstance(system, Tagger):
        return list(system.annotate(gold, labels=values.labels)), system.known_words
    # Beside gold in another scheme, spans that open with I- are a system's mistakes, and not IOB1.
    predicted = _read(system, values, iob1=gold.scheme in ("IOB1", None))
    error_analysis.check_aligned(gold, predicted)
    return predicted, None


def _print(scores: Scores) -> None:
    print_by_type(scores)
    print("{}; 95% interval {:.1f} to {:.1f}".format(headline(scores), *scores["interval"]))
    for kind, count in scores["mistakes"].items():
        print(f"  {error_analysis.KINDS[kind]}: {count:,}")
    if baseline := scores.get("baseline"):
        gap = scores[main_metric(scores)] - baseline[main_metric(scores)]
        print(f"Baseline: {headline(baseline)}; the difference is {gap:+.2f}")
        print(f"  Paired randomisation test over sentences: p = {baseline['p_value']:.2g}")
        print(f"  McNemar's test over tokens: p = {baseline['mcnemar']['p_value']:.2g}")
    if scores.get("reliability"):
        _print_confidence(scores)


def _print_confidence(scores: Scores) -> None:
    print(f"\nCalibration error {scores['calibration_error']:.2f} points\n")
    keys = ("min_confidence", "precision", "recall", "f1", "entities")
    console.print_table(
        ["min_confidence", "precision", "recall", "F1", "entities"],
        [[row[key] for key in keys] for row in scores["thresholds"]],
    )


if __name__ == "__main__":
    console.run(main)
