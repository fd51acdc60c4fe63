"""Train a tagger on your own files. If it is interrupted, the same command resumes it."""

from __future__ import annotations

from collections.abc import Sequence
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
from seqtag.tagging import model_folder
from seqtag.tagging.places import Places

_EXAMPLES = (
    "ssd-tf train --target=labelled.conll --model_dir=model",
    "ssd-tf train --source=news.conll --target=labelled.conll --model_dir=model",
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("train", __doc__, examples=_EXAMPLES)
    training.define(command)
    command.common("target", "source", "dev", "unlabelled", "model_dir", "overwrite")
    command.common("method", "preset", "encoder", "language", "label_map", "gazetteer")

    values = command.parse(argv)
    command.require("model_dir")
    model_folder.check_writable(values.model_dir, values.overwrite)
    arguments = training.arguments(values)
    work = training.work_dir(values.model_dir)
    checkpoint = work / "checkpoint.safetensors"
    with console.progress_bars() as progress:
        tagger = ssd_tf.train(
            **arguments, checkpoint=checkpoint, log_dir=work / "tensorboard", progress=progress
        )
    tagger.save(values.model_dir, overwrite=values.overwrite)
    places = Places(checkpoint)
    places.discard()
    places.part("states").discard()
    if work.exists() and not any(work.iterdir()):
        work.rmdir()
    _report(tagger, values)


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
    print(f"{tagger.method}: {'; '.join(said) or 'not scored'}. Saved in {values.model_dir}")
    print_trained_on(dev or {})


if __name__ == "__main__":
    console.run(main)
