"""Train a tagger on your own files. If it is interrupted, the same command resumes it.

With --types and no labelled file, it saves the general model for those types."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ssd_tf
from experiments.cli import console, training
from experiments.cli.score_tables import (
    headline,
    print_by_type,
    print_matching,
    print_search,
    print_trained_on,
)
from flags.command import Command
from seqtag.evaluation.scores import main_metric
from seqtag.rules.rule_set import Rules
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder, type_names
from seqtag.tagging.places import Places
from seqtag.text.sentence import Sentence
from ssd_tf.config.spans import PRIMING

_EXAMPLES = (
    "ssd-tf train --target=labelled.conll --model_dir=model",
    "ssd-tf train --source=news.conll --target=labelled.conll --model_dir=model",
)
_FOR_LABELS = (
    *("target", "source", "dev", "unlabelled", "init_from", "method"),
    *("embeddings", "gazetteer", "label_map", "folds", "time_budget"),
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("train", __doc__, examples=_EXAMPLES)
    help = "With no labelled file, the types to find by name, such as person,ship."
    command.string("types", help)
    help = "A file of names and regular expressions that are always or never entities, to keep."
    command.input("rules", help)
    training.define(command)
    command.common("target", "source", "dev", "unlabelled", "model_dir", "overwrite")
    command.common("types", "method", "encoder", "language", "label_map", "rules")

    values = command.parse(argv)
    command.require("model_dir")
    model_folder.check_writable(values.model_dir, values.overwrite)
    rules = Rules.of(values.rules)
    if values.types is not None:
        _save_general(values, rules)
        return
    if not (values.target or values.source):
        raise UserError(
            "Training needs labelled sentences: give --target, --source or both. With none, "
            "--types saves the general model for the types that you name."
        )
    arguments = training.arguments(values)
    if values.init_from and Path(values.init_from).resolve() == Path(values.model_dir).resolve():
        _check_in_place(values.model_dir, arguments.get("target") or arguments["source"])
    work = training.work_dir(values.model_dir)
    checkpoint = work / "checkpoint.safetensors"
    with console.progress_bars() as progress:
        tagger = ssd_tf.train(
            **arguments,
            rules=rules,
            checkpoint=checkpoint,
            log_dir=work / "tensorboard",
            progress=progress,
        )
    tagger.save(values.model_dir, overwrite=values.overwrite)
    places = Places(checkpoint)
    places.discard()
    places.part("states").discard()
    if work.exists() and not any(work.iterdir()):
        work.rmdir()
    _report(tagger, values)


def _check_in_place(folder: str, labelled: Sequence[Sentence]) -> None:
    """A model of another task must not take the place of the one that it starts from."""
    from ssd_tf.methods import adapting

    start = ssd_tf.load(folder)
    if PRIMING in start.summary:
        raise UserError(
            f"{folder} holds primed weights, which the trained model would replace. "
            "Save it in another --model_dir."
        )
    if not adapting.goes_on(start, labelled):
        raise UserError(
            f"The new sentences have none of the labels of {folder}, so the adapted model would "
            "not give them. Save it in another --model_dir."
        )


def _save_general(values: Any, rules: Rules) -> None:
    for name in (name for name in _FOR_LABELS if values[name].value):
        raise UserError(
            f"--types saves the general model, which is not trained, so it takes no --{name}. "
            "Leave one of them out: a trained model has the types of its labelled files."
        )
    types = type_names.checked(values.types)
    if type_names.for_general(types)[0]:
        console.import_tensorflow()
    tagger = ssd_tf.general(
        types, values.language or None, encoder=values.encoder or None, rules=rules
    )
    tagger.save(values.model_dir, overwrite=values.overwrite)
    print(f"The general model for {', '.join(types)}: not scored. Saved in {values.model_dir}")


def _report(tagger: ssd_tf.Tagger, values: Any) -> None:
    summary, said = tagger.summary, []
    dev, folds = summary["dev"], summary.get("cross_validation")
    if "label_matching" in summary:
        print_matching(summary["label_matching"], tagger.tag_sets["source"])
    if dev and "f1" in dev:
        print_by_type(dev)
    if "auto" in summary:
        print_search(summary["auto"], main_metric(dev))
    if dev and not (folds and dev is folds["scores"]):
        role = "target" if values.target else "source"
        said.append(f"{headline(dev)} on dev" + ("" if values.dev else f", held out of the {role}"))
    if folds:
        interval = "95% interval {:.1f} to {:.1f}".format(*folds["interval"])
        said.append(f"{headline(folds['scores'])} over {folds['folds']} folds ({interval})")
    if said and tagger.rules:
        said[-1] += ", without the rules"
    print(f"{tagger.method}: {'; '.join(said) or 'not scored'}. Saved in {values.model_dir}")
    print_trained_on(dev or {})


if __name__ == "__main__":
    console.run(main)
