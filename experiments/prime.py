"""Remake the primed weights from open corpora. The same command resumes an interrupted run."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console, training
from flags import folders, settings
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.tagging import model_folder
from seqtag.tagging.places import Places
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.encoders import primed

_EXAMPLES = (
    "ssd-tf prime --model_dir=english",
    "ssd-tf prime --languages=all --model_dir=multilingual",
)


def _command() -> Command:
    command = Command("prime", __doc__, examples=_EXAMPLES)
    command.string("model_dir", "The folder to write the general model to.")
    command.boolean("overwrite", "Replace the model that is already in --model_dir.")
    command.input("encoder", "The encoder to prime; by default the one that --languages implies.")
    command.input(
        "guesser", "The RoBERTa model that guesses nouns; by default the English encoder."
    )
    folders.define_data_dir(command)
    settings.define(command, priming=PrimingConfig)
    command.common("model_dir", "overwrite", "languages", "encoder", "data_dir")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("model_dir")
    model_folder.check_writable(values.model_dir, values.overwrite)
    config = PrimingConfig.from_preset(values.preset, **settings.overrides(values, PrimingConfig))
    usual = primed.MULTILINGUAL if config.languages == "all" else primed.ENGLISH
    encoders = values.encoder or usual, values.guesser or primed.ENGLISH
    console.import_tensorflow(large_operations=True)
    from seqtag.system.checkpoint import discard_folder
    from ssd_tf.priming.run import primed_model

    work = training.work_dir(values.model_dir)
    with console.progress_bars() as progress:
        places = Places(work / "priming.safetensors", progress=progress)
        tagger = primed_model(*encoders, data_folder(values.data_dir), config, values.seed, places)
    tagger.save(values.model_dir, overwrite=values.overwrite)
    discard_folder(work)
    print(f"The general model is in {values.model_dir}. Use it as --model_dir or --init_from.")


if __name__ == "__main__":
    console.run(main)
