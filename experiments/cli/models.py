"""Opening a saved model, or the general one, for a command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import ssd_tf
from experiments.cli import console
from flags.command import Command
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder, type_names
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.splitting import Splitting
from ssd_tf.config.methods import NEURAL_KIND
from ssd_tf.config.spans import GENERAL_TYPES, SPANS_KIND
from ssd_tf.loading import check_installed, needs_tensorflow


class Choice(NamedTuple):
    """A model as values that another process can open: a `folder`, or else a primed `encoder`."""

    folder: str | None
    types: tuple[str, ...] | None
    encoder: str | None = None
    language: Splitting | None = None

    @property
    def is_neural(self) -> bool:
        """Whether it needs TensorFlow."""
        if self.folder:
            return needs_tensorflow(self.folder)
        from ssd_tf.methods.spans import general

        return not general.ready(str(self.encoder))

    def check(self) -> None:
        """Raises if it cannot be opened here, and fetches what workers would each fetch."""
        if self.folder:
            check_installed(model_folder.read(self.folder).kind, self.folder)
        elif self.encoder:
            from ssd_tf.methods import default_encoder

            default_encoder.fetch(self.encoder, default_encoder.WITHOUT_GENERAL)

    def open(self) -> ssd_tf.Tagger:
        """The tagger. A general one is asked for the `types`; a trained one keeps its own."""
        if not self.folder:
            if self.is_neural:
                console.import_tensorflow()
            return ssd_tf.general(self.types or GENERAL_TYPES, self.language, encoder=self.encoder)
        tagger: Any = load(self.folder)
        asks = self.types and getattr(tagger, "is_general", False)
        return tagger.asking_for(self.types) if asks else tagger


def define(command: Command) -> None:
    """Adds the flags that choose a model and its labels."""
    command.input("model_dir", "The folder of a trained or exported model.")
    help = "Which label set to predict: the target's or the source's."
    command.choice("labels", (TARGET, SOURCE), help, TARGET)


def define_general(command: Command) -> None:
    """Adds --types to those flags, and lets --model_dir be left out."""
    command.values["model_dir"].help += " Without it, the general model is used."
    command.string(
        "types",
        "The types to find, with commas between: some of a trained model's own, or any names for "
        f"the general model. That finds {', '.join(GENERAL_TYPES)} by default.",
    )


def chosen(values: Any, texts: Sequence[str] = (), encoder: str | None = None) -> Choice:
    """The model that the flags ask for. The general one's `encoder` by default suits `texts`."""
    if values.model_dir == "":  # A script's variable is unset, and another model would pass unseen.
        raise UserError(
            "--model_dir is empty. Name a folder, or leave it out for the general model."
        )
    types = None if values.types is None else tuple(type_names.checked(values.types))
    if values.model_dir:
        return Choice(values.model_dir, types)
    from ssd_tf.methods import default_encoder

    rules, names = language(values.language, None), ", ".join(types or GENERAL_TYPES)
    console.logger.info("With no --model_dir, the general model looks for %s.", names)
    return Choice(None, types, encoder or default_encoder.chosen(rules, {"text": texts}), rules)


def language(given: str | None, folder: str | None) -> Splitting:
    """The rules for raw text: those of the model in `folder`, if any, in the --language given."""
    rules = Splitting.from_json(model_folder.description(folder)["splitting"]) if folder else None
    return (rules or Splitting()).with_language(given or None)


def is_neural(folder: str) -> bool:
    """Whether a saved model is a network, which only TensorFlow can train."""
    return model_folder.kind(folder) in (NEURAL_KIND, SPANS_KIND)


def load(folder: str) -> ssd_tf.Tagger:
    """Loads a model, with TensorFlow imported quietly if it needs that."""
    if needs_tensorflow(folder):
        check_installed(NEURAL_KIND, folder)
        console.import_tensorflow()
        from ssd_tf.ops import device

        device.warn_of_unusable_gpu()
    return ssd_tf.load(folder)
