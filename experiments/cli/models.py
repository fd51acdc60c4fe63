"""Opening a saved model for a command."""

from __future__ import annotations

import ssd_tf
from experiments.cli import console
from flags.command import Command
from seqtag.tagging import model_folder
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.splitting import Splitting
from ssd_tf.config.methods import NEURAL_KIND
from ssd_tf.loading import check_installed


def define(command: Command) -> None:
    """Adds the flags that choose a model and its labels."""
    command.input("model_dir", "The folder of a trained or exported model.")
    help = "Which label set to predict: the target's or the source's."
    command.choice("labels", (TARGET, SOURCE), help, TARGET)


def language(given: str | None, folder: str | None) -> Splitting:
    """The rules for raw text: those of the model in `folder`, if any, in the --language given."""
    rules = Splitting.from_json(model_folder.description(folder)["splitting"]) if folder else None
    return (rules or Splitting()).with_language(given or None)


def is_neural(folder: str) -> bool:
    """Whether a saved model needs TensorFlow."""
    return model_folder.kind(folder) == NEURAL_KIND


def load(folder: str) -> ssd_tf.Tagger:
    """Loads a model, with TensorFlow imported quietly if it needs that."""
    if is_neural(folder):
        check_installed(NEURAL_KIND, folder)
        console.import_tensorflow()
        from ssd_tf.ops import device

        device.warn_of_unusable_gpu()
    return ssd_tf.load(folder)
