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
from seqtag.evaluation import error_analysis, error_report, significance
from seqtag.evaluation.scores import Scores, Tags, main_metric
from seqtag.formats import writing
from seqtag.system.errors import UserError
from seqtag.text.sentence import Corpus, tags_of


def _command() -> Command:
    command = Command("evaluate", __doc__)
    command.string("gold", "The file with the right tags.")
    models.define(command)
    command.string("predicted", "A file of predictions, in place of --model_dir.")
    command.string("baseline", "A second model or file of predictions, for a paired test.")
    help = "conlleval repairs a span that is ill-formed in its file's scheme; strict drops it."
    command.choice("mode", ("conlleval", "strict"), help, "conlleval")
    command.boolean("json", "Print the scores as JSON.")
    command.string("report", "Write an HTML error report to this file.")
    files.define_reading(command, "gold")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("gold")
    if bool(values.model_dir) == bool(values.predicted):
        raise UserError("evaluate needs either --model_dir or --predicted. See --help.")
    gold = _read(values.gold, values, "gold")
    predicted, known = _answers(
        values.model_dir or values.predicted, bool(values.model_dir), gold, values
    )
    truth = tags_of(gold)
    scores = seqtag.score(gold, predicted, known)
    scores["interval"] = significance.bootstrap_interval(truth, predicted)
    scores["mistakes"] = error_analysis.count_kinds(error_analysis.pair_up(gold, predicted))
    if values.baseline:
        other, known = _answers(values.baseline, os.path.isdir(values.baseline), gold, values)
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


def _read(path: str, values: Any, role: str = "") -> Corpus:
    corpus = seqtag.read(path, strict=values.mode == "strict", **files.reading(values, role))
    corpus[:] = filter(len, corpus)  # A column file cannot hold an empty sentence.
    return corpus


def _answers(
    path: str, is_model: bool, gold: Corpus, values: Any
) -> tuple[Tags, Container[str] | None]:
    """A system's tags for `gold`, and the words that it knows if it is a model."""
    if is_model:
        tagger = models.load(path)
        return tagger.tag(gold, labels=values.labels), tagger.known_words
    predicted = _read(path, values)
    error_analysis.check_aligned(gold, predicted)
    return tags_of(predicted), None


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


if __name__ == "__main__":
    console.run(main)
