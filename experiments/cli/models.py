"""Opening a saved model, or the general one, for a command."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import ssd_tf
from experiments.cli import console
from flags.command import Command
from seqtag.rules import rule_set
from seqtag.rules.patterns import PATTERNS
from seqtag.rules.rule_set import Rules
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder, type_names
from seqtag.tagging.rules_alone import RulesAlone
from seqtag.tagging.search import Search
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.document import Document
from seqtag.text.splitting import Splitting
from ssd_tf.config.methods import NEURAL_KIND
from ssd_tf.config.spans import GENERAL_TYPES, SPANS_KIND
from ssd_tf.loading import check_installed, needs_tensorflow

_SAMPLE_CHARACTERS = 20_000  # Of the input's start, from which its language is told.


class Choice(NamedTuple):
    """A model as values that another process can open: a `folder`, or else a primed `encoder`.

    With neither, no model is needed.

    Attributes:
        types: Those that the user has named, if any.
        asked: Those that a general model looks for, if they are not the ones in its folder.
        rules: Those that the model keeps, and those that were given.
    """

    folder: str | None
    types: tuple[str, ...] | None
    encoder: str | None = None
    language: Splitting | None = None
    asked: tuple[str, ...] = ()
    rules: Rules = Rules()

    @property
    def is_neural(self) -> bool:
        """Whether it needs TensorFlow."""
        if self.folder:
            return needs_tensorflow(self.folder)
        if not self.encoder:
            return False
        from ssd_tf.methods.spans import general

        return not general.ready(self.encoder)

    @property
    def is_light(self) -> bool:
        """Whether it opens quickly and works mostly in Python, so that processes speed it up."""
        if not self.folder or model_folder.description(self.folder).get("encoder"):
            return False
        return not self.is_neural

    def check(self) -> None:
        """Raises if it cannot be opened here, and fetches what workers would each fetch."""
        if self.folder:
            check_installed(model_folder.read(self.folder).kind, self.folder)
        elif self.encoder:
            from ssd_tf.methods import default_encoder

            default_encoder.fetch(self.encoder, default_encoder.WITHOUT_GENERAL)

    def open(self) -> ssd_tf.Tagger:
        """The tagger, with the `rules`."""
        tagger: Any
        if self.folder:
            tagger = load(self.folder)
            tagger = tagger.asking_for(self.asked) if self.asked else tagger
        elif self.encoder:
            if self.is_neural:
                console.import_tensorflow()
            tagger = ssd_tf.general(self.asked, self.language, encoder=self.encoder)
        else:
            tagger = RulesAlone()
            tagger.splitting = self.language or tagger.splitting
        tagger.rules = self.rules
        return tagger

    def search(self, labels: str = TARGET, **options: Any) -> Search:
        """`Tagger.search` for the `types`, without the cost of opening the model."""
        tags = _tag_set(self.folder, labels) if self.folder else []
        tags = [f"B-{name}" for name in self.asked] or tags
        return Search.of(tags, self.rules, self.types, **options)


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
        f"the general model, which finds {', '.join(GENERAL_TYPES)} by default. These are built "
        f"in, and need no model: {', '.join(PATTERNS)}.",
    )


def define_repeats(command: Command) -> None:
    """Adds --norepeats."""
    help = "Find a name wherever it recurs in a document, once the model is sure of it there."
    command.boolean("repeats", help, True)


def define_rules(command: Command) -> None:
    """Adds --rules."""
    help = "A file of names and regular expressions that are always or never entities."
    command.input("rules", help)


def chosen(values: Any, texts: Sequence[str] = (), encoder: str | None = None) -> Choice:
    """The model that the flags ask for. The general one's `encoder` by default suits `texts`.

    The labels of --rules are wanted beside any --types.
    """
    if values.model_dir == "":  # A script's variable is unset, and another model would pass unseen.
        raise UserError(
            "--model_dir is empty. Name a folder, or leave it out for the general model."
        )
    given = Rules.of(getattr(values, "rules", None))
    named = () if values.types is None else tuple(type_names.checked(values.types))
    given, types = dataclasses.replace(given, wanted=tuple(given.labels)), named or None
    asked, built_in = type_names.for_general(named)
    splitting = language(values.language, values.model_dir)
    if folder := values.model_dir:
        rules = Rules.from_files(model_folder.read(folder, only=rule_set.FILE).files) + given
        if model_folder.description(folder).get("spans", {}).get("is_general"):
            choice = Choice(folder, types, None, splitting, asked, rules)
            return choice._replace(folder=None) if named and not asked else choice
        choice = Choice(folder, types, None, splitting, (), rules)
        return choice if choice.search(values.labels).needs_model else choice._replace(folder=None)
    given += built_in
    if named and not asked:
        return Choice(None, types, None, splitting, (), given)
    from ssd_tf.methods import default_encoder

    asked = asked or GENERAL_TYPES
    console.logger.info("With no --model_dir, the general model looks for %s.", ", ".join(asked))
    encoder = encoder or default_encoder.chosen(splitting, {"text": texts})
    return Choice(None, types, encoder, splitting, asked, given)


def chosen_for(values: Any, inputs: Iterable[Document]) -> tuple[Choice, Iterator[Document]]:
    """`chosen`, and all of `inputs`. Their start is read first, so a bad file is refused early."""
    documents, first = iter(inputs), []
    left = 0 if values.model_dir else _SAMPLE_CHARACTERS
    for document in documents:
        first.append(document)
        if (left := left - len(document.text) - 1) < 0:
            break
    return chosen(values, [document.text for document in first]), itertools.chain(first, documents)


def _tag_set(folder: str, labels: str) -> list[str]:
    description = model_folder.description(folder)
    sets = description.get("tag_sets") or {TARGET: description.get("tags")}  # A feature model's.
    return list(sets.get(labels) or load(folder).tag_set(labels))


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
