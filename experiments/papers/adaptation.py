"""The DDN paper's experiment, which `pos_tagging` and `chunking` each set up."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from absl import flags as absl_flags

from ddn.config import FEATURE_METHODS, FeatureConfig
from experiments.cli import console
from experiments.cli.console import logger
from experiments.cli.score_tables import print_by_type
from experiments.papers import runs, state_report
from flags import folders, resources, settings
from flags.command import Command
from seqtag.corpora import demo, splits
from seqtag.corpora.datasets import data_folder, find
from seqtag.evaluation import significance
from seqtag.evaluation.scores import is_span_task, main_metric
from seqtag.formats.reading import read_kept
from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence, tags_of

METHODS = FEATURE_METHODS
_ROLES = {
    "source": "Labelled source sentences, such as the WSJ's",
    "dev": "Labelled target sentences to tune on",
    "test": "Labelled target sentences to score",
    "unlabelled_source": "Text of the source domain",
    "unlabelled_target": "Text of the target domain",
}
_SOURCE_FILES = {
    "source": ["conll2000/train.txt", "ptb-sample/wsj_0001-0199.txt"],
    "unlabelled_source": ["reuters-unlabelled"],
}

Corpora = dict[str, list[Sentence]]


class Setting(NamedTuple):
    """One of the paper's two tasks.

    Attributes:
        spans: Whether the tags are chunks, and not parts of speech.
        target: The folder of the labelled target, in the data folder.
        unlabelled: The folder of the target's unlabelled text.
        published: The paper's score for each method.
    """

    command: str
    description: str
    spans: bool
    target: str
    unlabelled: str
    published: Mapping[str, float]


def main(setting: Setting, argv: Sequence[str]) -> None:
    """Runs each method that the flags ask for, and prints the scores and paired tests."""
    values, finished = _command(setting).parse(argv), {}
    for order in _orders(setting, values):
        task = order.task
        run = finished[order.method] = runs.execute(order, **resources.given(values))
        state_report.write(run, task.source, task.unlabelled or task.dev, values.show_states)
        if setting.spans:
            print(f"{order.method}, test set\n")
            print_by_type(run.result["test"])
    _print_summary(task, finished)


def plan(setting: Setting, argv: Sequence[str]) -> list[runs.Order]:
    """The runs that `main` would make."""
    return _orders(setting, _command(setting).parse(argv))


def _orders(setting: Setting, values: Any) -> list[runs.Order]:
    methods = runs.chosen("method", values.method, METHODS)
    config = FeatureConfig.from_preset(values.preset, **settings.overrides(values, FeatureConfig))
    task = _task(setting, values)
    # Self-training is transductive, as in the paper: it sees the test set's words.
    texts = {"crf": [], "self_crf": [Sentence(sentence.tokens) for sentence in task.test]}
    own = {
        m: dataclasses.replace(task, unlabelled=t, unlabelled_source=()) for m, t in texts.items()
    }
    paper = {} if task.facts["synthetic"] else setting.published
    common = config, values.preset, values.seed, Path(values.output_dir)
    return [runs.Order(own.get(m, task), m, *common, paper.get(m)) for m in methods]


def _command(setting: Setting) -> Command:
    command = Command(setting.command, setting.description)
    command.string("method", f"Any of {', '.join(FEATURE_METHODS)}, with commas between.", "ddn")
    help = "Use only this many of the labelled source sentences."
    command.define(absl_flags.DEFINE_integer, "labelled_sentences", None, help, lower_bound=1)
    command.boolean("show_states", "Print each state's words, tags and share of each domain.")
    folders.define_data_dir(command)
    folders.define_output_dir(command)
    resources.define(command)
    command.section(
        "Your own files or folders, in place of the data folder's; each can be repeated"
    )
    for role, help in _ROLES.items():
        command.files(role, f"{help}.")
    settings.define(command, feature=FeatureConfig)
    return command


def _paths(setting: Setting, values: Any, data_dir: Path) -> dict[str, list[str]] | None:
    """Each role's files: the user's, else the data folder's. None means that there are none."""
    given = {role: [os.path.abspath(path) for path in values[role].value or []] for role in _ROLES}
    usual = _SOURCE_FILES | {
        "dev": [f"{setting.target}/dev.txt"],
        "test": [f"{setting.target}/test.txt"],
        "unlabelled_target": [setting.unlabelled],
    }
    if given["test"]:  # Another target's dev set and text would say nothing of this one.
        usual |= {"dev": [], "unlabelled_target": []}
    paths = {}
    for role, names in usual.items():
        found = (data_dir / n if (data_dir / n).is_dir() else find(data_dir, n) for n in names)
        paths[role] = given[role] or [os.path.abspath(path) for path in found if path]
    lacking = [role for role in ("source", "test") if not paths[role]]
    if lacking and any(given.values()):
        raise UserError(f"Give --{lacking[0]} too: {data_dir} has no {usual[lacking[0]][0]}.")
    if lacking:
        logger.warning("Taking SYNTHETIC data: %s has no %s", data_dir, usual[lacking[0]][0])
    return None if lacking else paths


def _demo() -> Corpora:
    sizes = {"source": 300, "dev": 100, "test": 200}
    return {
        role: demo.syntax("source" if "source" in role else "target", role, sizes.get(role, 3000))
        for role in _ROLES
    }


def _for_task(setting: Setting, sentences: Sequence[Sentence], role: str) -> list[Sentence]:
    """The sentences with this task's tags."""
    if setting.spans and not is_span_task(tags_of(sentences)):
        raise UserError(
            f"The {role} files have no chunk tags. They need columns: word, POS, chunk."
        )
    if setting.spans or not is_span_task(tags_of(sentences)):
        return list(sentences)
    if not all("pos" in sentence.columns for sentence in sentences):
        raise UserError(f"The {role} files have span tags, but no column of parts of speech.")
    logger.info("The %s files' parts of speech are used, and not their spans", role)
    return [Sentence(sentence.tokens, sentence.columns["pos"]) for sentence in sentences]


def _task(setting: Setting, values: Any) -> runs.Task:
    data_dir = data_folder(values.data_dir)
    paths = _paths(setting, values, data_dir)
    corpora = _demo() if paths is None else {}
    for role, files in (paths or {}).items():
        corpora[role] = read_kept(files, labelled="unlabelled" not in role)
    source, dev, test = (_for_task(setting, corpora[r], r) for r in ("source", "dev", "test"))
    if not dev:
        logger.info("With no dev set, a tenth of the source is held out")
        source, dev = splits.hold_out(source)
    wanted = values.labelled_sentences or len(source)
    if wanted > len(source):
        raise UserError(f"--labelled_sentences is {wanted}, but the source has {len(source)}.")
    available, source = len(source), splits.subset(source, wanted / len(source))
    text = corpora["unlabelled_source"] + corpora["unlabelled_target"]
    tokens = sum(map(len, source)) + sum(map(len, text))
    logger.info("%d labelled and %d unlabelled sentences, %d tokens", wanted, len(text), tokens)
    names = ["demo_source", "demo_target"]
    if paths is not None:
        names = [Path(values.source[0]).name if values.source else "wsj"]
        names += [Path(values.test[0]).name if values.test else setting.target]
    flags = {role: (paths or {}).get(role) if values[role].value else None for role in _ROLES}
    return runs.Task(
        command=setting.command,
        source_name=names[0],
        target_name=names[1],
        source=source,
        target=(),
        dev=dev,
        test=test,
        flags={**flags, "labelled_sentences": wanted, "data_dir": os.path.abspath(data_dir)},
        facts={
            "labelled_sentences": wanted,
            "source_sentences": available,
            "training_tokens": tokens,
            "synthetic": paths is None,
        },
        unusual={role: [Path(f).name for f in files] for role, files in flags.items() if files},
        unlabelled=corpora["unlabelled_target"],
        unlabelled_source=corpora["unlabelled_source"],
    )


def _print_summary(task: runs.Task, finished: Mapping[str, runs.Run]) -> None:
    print(f"{task.source_name} → {task.target_name}{task.caveat}\n")
    results = {method: run.result for method, run in finished.items()}
    metric = main_metric(next(iter(results.values()))["test"])
    console.print_table(
        [
            "method",
            f"dev {metric}",
            f"test {metric}",
            "OOV accuracy",
            "paper, on its data",
            "run folder",
        ],
        [
            [
                m,
                r["dev"][metric],
                r["test"][metric],
                r["test"]["oov_accuracy"],
                r["paper"],
                finished[m].folder,
            ]
            for m, r in results.items()
        ],
    )
    rows = []
    for (a, first), (b, second) in itertools.combinations(finished.items(), 2):
        gap = results[b]["test"][metric] - results[a]["test"][metric]
        test = significance.mcnemar(tags_of(task.test), first.predicted, second.predicted)
        rows.append([f"{b} against {a}", gap, f"{test.p_value:.2g}"])
    if rows:
        console.print_table(["on test", "difference", "McNemar's p"], rows)
