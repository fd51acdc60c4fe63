"""Train a tagger on your own files. If it is interrupted, the same command resumes it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags as absl_flags

import ssd_tf
from ddn.config import FEATURE_METHODS, FeatureConfig
from experiments.cli import console, models
from experiments.cli.score_tables import headline, print_by_type, print_search
from flags import files, resources, settings
from flags.command import Command
from seqtag.evaluation.scores import main_metric
from seqtag.formats.reading import read_all
from seqtag.system.checkpoint import discard
from seqtag.tagging import model_folder
from ssd_tf.api import METHODS, default_method
from ssd_tf.config.methods import AUTO
from ssd_tf.config.settings import NeuralConfig

_ROLES = ("source", "target", "dev")
_EXAMPLES = (
    "ssd-tf train --target=labelled.conll --model_dir=model",
    "ssd-tf train --source=news.conll --target=labelled.conll --method=auto --model_dir=model",
)


def _command() -> Command:
    command = Command("train", __doc__, examples=_EXAMPLES)
    help = "Labelled sentences of the domain that you want to tag. Repeat the flag for more files."
    command.files("target", help)
    command.files("source", "Labelled sentences of another domain. Their labels may differ.")
    command.files(
        "dev",
        "Labelled sentences on which the best model is chosen. By default a tenth of the training "
        "sentences is held out for this.",
    )
    command.files("unlabelled", "Unlabelled text of the target's domain, as a file or a folder.")
    command.string("model_dir", "The folder to write the model to.")
    command.boolean("overwrite", "Replace the model that is already in --model_dir.")
    command.choice(
        "method",
        (*METHODS, AUTO),
        "How to train. The default is ssd for a source and a target, in_domain for a target alone, "
        "ddn for a source and unlabelled text, and crf for a source alone. auto tries several "
        "methods and keeps the best.",
    )
    help = "How many minutes --method=auto may take. The default is 30."
    command.define(absl_flags.DEFINE_float, "time_budget", None, help)
    files.define_encoder(command)
    help = "The folder in which an encoder's features are kept. By default it is your cache."
    command.string("cache_dir", help)
    command.input(
        "embeddings", "A file of word vectors in GloVe, word2vec or fastText text format."
    )
    command.input("init_from", "A trained model to adapt to this data and its labels.")
    files.define_reading(command, "source")
    resources.define(command)
    settings.define(command, neural=NeuralConfig, feature=FeatureConfig)
    command.common("target", "source", "dev", "unlabelled", "model_dir", "overwrite")
    command.common("method", "preset", "encoder", "language")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("model_dir")
    model_folder.check_writable(values.model_dir, values.overwrite)
    language = models.language(values.language, values.init_from)
    corpora: dict[str, Any] = {
        role: read_all(values[role].value, **files.reading(values, role, language))
        for role in _ROLES
        if values[role].value
    }
    text = read_all(
        values.unlabelled or [],
        folders=True,
        labelled=False,
        encoding=values.encoding,
        language=language,
    )
    method = values.method or default_method(values.source, values.target, text)
    if models.is_neural(values.init_from) if values.init_from else method not in FEATURE_METHODS:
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
            init_from=values.init_from or None,
            language=language,
            checkpoint=checkpoint,
            log_dir=work / "tensorboard",
            progress=progress,
            **resources.given(values),
            **settings.overrides(values, NeuralConfig, FeatureConfig),
        )
    tagger.save(values.model_dir, overwrite=values.overwrite)
    discard(checkpoint)
    discard(checkpoint.with_suffix(".states"))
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
