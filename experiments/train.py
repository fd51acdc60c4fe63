"""Train a tagger on your own files. If it is interrupted, the same command resumes it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags as absl_flags

import ssd_tf
from ddn.config import FeatureConfig
from experiments.cli import console, models
from experiments.cli.score_tables import headline, print_by_type, print_search
from flags import files, resources, settings
from flags.command import Command
from seqtag.evaluation.scores import main_metric
from seqtag.formats.reading import read_all
from seqtag.tagging import model_folder
from ssd_tf.api import METHODS, default_method
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig

_ROLES = ("source", "target", "dev")


def _command() -> Command:
    command = Command("train", __doc__)
    command.files("source", "Labelled sentences of another domain. Repeat it for more files.")
    command.files("target", "Labelled sentences of the domain that matters, likewise.")
    command.files("dev", "Labelled sentences to select on. Else a tenth is held out.")
    command.files("unlabelled", "Text of the target's domain: a file, or a folder of them.")
    command.string("model_dir", "The folder to write the model to.")
    command.boolean("overwrite", "Replace a model that is already there.")
    command.choice(
        "method",
        (*METHODS, AUTO),
        "By default ssd for a source and a target, in_domain for a target alone, ddn for a source "
        "and unlabelled text, and crf for a source alone. auto tries several.",
    )
    help = "The minutes that auto may take; by default 30."
    command.define(absl_flags.DEFINE_float, "time_budget", None, help)
    files.define_encoder(command)
    command.string("cache_dir", "Where to keep an encoder's features. Else the user's cache.")
    command.string("embeddings", "Word vectors in GloVe, word2vec or fastText text format.")
    command.string("init_from", "A saved model to adapt to this data and its labels.")
    files.define_reading(command, "source")
    resources.define(command)
    settings.define(command, neural=NeuralConfig, feature=FeatureConfig)
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("model_dir")
    model_folder.check_writable(values.model_dir, values.overwrite)
    corpora: dict[str, Any] = {
        role: read_all(values[role].value, **files.reading(values, role))
        for role in _ROLES
        if values[role].value
    }
    text = read_all(values.unlabelled or [], folders=True, labelled=False, encoding=values.encoding)
    start = models.load(values.init_from) if values.init_from else None
    if (values.method or default_method(values.source, values.target, text)) in (
        *NEURAL_METHODS,
        AUTO,
    ):
        console.import_tensorflow()

    work = Path(os.path.abspath(values.model_dir) + ".training")
    checkpoint = work / "checkpoint.safetensors"
    with console.progress_bars() as progress:
        tagger = ssd_tf.train(
            **corpora,
            unlabelled=text,
            method=values.method,
            preset=values.preset,
            seed=values.seed,
            embeddings=values.embeddings,
            encoder=values.encoder,
            time_budget=values.time_budget,
            cache_dir=values.cache_dir,
            init_from=start,
            checkpoint=checkpoint,
            log_dir=work / "tensorboard",
            progress=progress,
            **resources.given(values),
            **settings.overrides(values, NeuralConfig, FeatureConfig),
        )
    tagger.save(values.model_dir, overwrite=values.overwrite)
    checkpoint.unlink(missing_ok=True)
    checkpoint.with_suffix(".states").unlink(missing_ok=True)
    if work.exists() and not any(work.iterdir()):
        work.rmdir()
    dev = tagger.summary["dev"]
    if "f1" in dev:
        print_by_type(dev)
    if "auto" in tagger.summary:
        print_search(tagger.summary["auto"], main_metric(dev))
    held_out = "" if values.dev else f", held out of the {'target' if values.target else 'source'}"
    print(f"{tagger.method}: {headline(dev)} on dev{held_out}. Saved in {values.model_dir}")


if __name__ == "__main__":
    console.run(main)
