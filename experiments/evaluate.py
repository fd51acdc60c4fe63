"""Score a model, or a file of predictions, against gold labels."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from experiments.cli import console, models
from experiments.cli.score_tables import headline, print_by_type, print_trained_on, print_visible
from flags import files
from flags.command import Command
from seqtag.evaluation import (
    calibration,
    error_analysis,
    error_report,
    outcomes,
    significance,
    visibility,
)
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import Scores, main_metric, scores_of
from seqtag.formats import writing
from seqtag.formats.reading import read_all
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder
from seqtag.tagging.redaction import Redaction
from seqtag.tagging.tagger import Tagger
from seqtag.text.corpus import Corpus
from seqtag.text.document import Document

_EXAMPLES = (
    "ssd-tf evaluate --gold=test.conll --model_dir=model --report=errors.html",
    "ssd-tf evaluate --gold=test.conll --predicted=mine.conll --baseline=theirs.conll",
)


def _command() -> Command:
    command = Command("evaluate", __doc__, examples=_EXAMPLES)
    help = "The file with the right labels. Repeat the flag to score several files as one."
    command.files("gold", help, additive=False)
    models.define(command)
    models.define_repeats(command)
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
    systems: list[Tagger | list[str]] = [model or values.predicted]
    if values.baseline:
        is_model = model_folder.own_files(Path(values.baseline))
        systems.append(models.load(values.baseline) if is_model else [values.baseline])
    documents = gold.documents
    answers, hidden = zip(
        *(_answers(x, documents, gold.scheme, values) for x in systems), strict=True
    )
    compared, *others = outcomes.of_documents(documents, *answers)
    scores = _scores(systems[0], compared)
    scores["interval"] = significance.bootstrap_interval(compared)
    scores["mistakes"] = error_analysis.count_kinds(error_analysis.pair_up(compared))
    if model and "f1" in scores:
        scores |= calibration.confidence_scores(compared)
    if "f1" in scores:
        scores["visible"] = visibility.visible(documents, hidden[0])
    for other in others:
        scores["baseline"] = _scores(systems[1], other) | {
            "p_value": significance.randomisation_test(compared, other),
            "mcnemar": significance.mcnemar(*map(Correctness.of, (compared, other)))._asdict(),
        }
    if values.report:
        with writing.output(values.report) as out:
            error_report.write_report(compared, scores, out)
    if values.json:
        print(json.dumps(scores, indent=1))
    else:
        _print(scores)


def _read(paths: list[str], values: Any, role: str = "", **options: Any) -> Corpus:
    options |= files.reading(values, role, models.language(values.language, values.model_dir))
    corpus = read_all(paths, strict=values.mode == "strict", **options)
    corpus[:] = filter(len, corpus)
    return corpus


def _answers(
    system: Tagger | list[str], gold: list[Document], scheme: str | None, values: Any
) -> tuple[Sequence[Document], Iterable[Document]]:
    """The gold's texts as a model tags them and as it redacts them, or what is in the files."""
    if not isinstance(system, Tagger):
        # Beside gold in another scheme, spans that open with I- are mistakes, and not IOB1.
        read = _read(system, values, iob1=scheme in ("IOB1", None), predicted=True)
        found = outcomes.moved_onto(gold, read.documents)
        return found, found
    search = system.search(values.labels, repeats=values.repeats)
    redaction = None if search.names is None else Redaction(search)
    doubt = redaction and redaction.doubt
    guessed = list(system.guess(gold, labels=values.labels, language=values.language, doubt=doubt))
    return list(search.finished(guessed)), redaction.hidden(guessed) if redaction else ()


def _scores(system: Tagger | list[str], compared: list[Outcome]) -> Scores:
    return system.scores_of(compared) if isinstance(system, Tagger) else scores_of(compared)


def _print(scores: Scores) -> None:
    print_by_type(scores)
    print("{}; 95% interval {:.1f} to {:.1f}".format(headline(scores), *scores["interval"]))
    print_trained_on(scores)
    for kind, count in scores["mistakes"].items():
        print(f"  {error_analysis.KINDS[kind]}: {count:,}")
    if "visible" in scores:
        print_visible(scores["visible"])
    if baseline := scores.get("baseline"):
        gap = scores[main_metric(scores)] - baseline[main_metric(scores)]
        print(f"Baseline: {headline(baseline)}; the difference is {gap:+.2f}")
        print_trained_on(baseline)
        print(f"  Paired randomisation test: p = {baseline['p_value']:.2g}")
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
