"""The flags and the output that `pos_tagging` and `chunking` share."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from ddn.config import FEATURE_METHODS, FeatureConfig
from experiments.cli import console
from experiments.cli.score_tables import print_by_type
from experiments.papers import adaptation, runs, state_report
from experiments.papers.adaptation import ROLES
from experiments.papers.tasks import Task
from flags import folders, lists, resources, settings
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.evaluation import significance
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.scores import main_metric


def run(name: str, description: str, examples: Sequence[str], argv: Sequence[str]) -> None:
    """Runs each method that `argv` asks for in the experiment `name`, and prints the scores."""
    command = Command(name, description, examples=examples)
    _define(command)
    values, finished = command.parse(argv), {}
    methods = lists.names("method", values.method, FEATURE_METHODS)
    changed, output_dir = settings.overrides(values, FeatureConfig), Path(values.output_dir)
    config = FeatureConfig.from_preset(values.preset, **changed)
    files = {role: values[role].value for role in ROLES if values[role].value}
    data = adaptation.AdaptationData(
        name, data_folder(values.data_dir), values.labelled_sentences, files
    )
    for method in methods:
        spec = runs.RunSpec(data, method, config, values.preset, values.seed, output_dir)
        made = finished[method] = runs.execute(spec, command.inputs, **resources.given(values))
        if values.show_states and made.states:
            console.print_table(state_report.HEADER, made.states)
        if adaptation.EXPERIMENTS[name].spans:
            print(f"{method}, test set\n")
            print_by_type(made.result["test"])
    _print_scores(spec.task, finished)
    _print_paired_tests(spec.task, finished)


def _define(command: Command) -> None:
    command.string("method", f"Any of {', '.join(FEATURE_METHODS)}, with commas between.", "ddn")
    help = "Use only this many of the labelled source sentences."
    command.integer("labelled_sentences", help, lower_bound=1)
    command.boolean("show_states", "Print each state's words, tags and share of each domain.")
    folders.define_data_dir(command)
    folders.define_output_dir(command)
    resources.define(command)
    command.section(
        "Your own files or folders, in place of the data folder's; each can be repeated"
    )
    for role, help in ROLES.items():
        command.files(role, f"{help}.")
    settings.define(command, feature=FeatureConfig)
    command.common(
        "method", "labelled_sentences", "show_states", "source", "test", "unlabelled_target"
    )
    command.common("preset", "seed", "data_dir", "output_dir")


def _print_scores(task: Task, finished: Mapping[str, runs.FinishedRun]) -> None:
    print(f"{task.source_name} → {task.target_name}{task.caveat}\n")
    rows = []
    for method, made in finished.items():
        dev, test, paper = (made.result[key] for key in ("dev", "test", "paper"))
        metric = main_metric(test)
        rows.append([method, dev[metric], test[metric], test["oov_accuracy"], paper, made.folder])
    scores = [f"dev {metric}", f"test {metric}", "OOV accuracy", "paper, on its data"]
    console.print_table(["method", *scores, "run folder"], rows)


def _print_paired_tests(task: Task, finished: Mapping[str, runs.FinishedRun]) -> None:
    rows = []
    for (a, first), (b, second) in itertools.combinations(finished.items(), 2):
        metric = main_metric(first.result["test"])
        gap = second.result["test"][metric] - first.result["test"][metric]
        test = significance.mcnemar(
            *(Correctness.from_json(r.result["test_outcomes"]) for r in (first, second))
        )
        rows.append([f"{b} against {a}", gap, f"{test.p_value:.2g}"])
    if rows:
        console.print_table(["on test", "difference", "McNemar's p"], rows)
