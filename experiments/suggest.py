"""Pick the texts most worth labelling next, and write them with the model's guesses filled in.

With no model and nothing to --exclude, or with --types, the guesses are the general model's."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import seqtag
from experiments.cli import console, models
from flags import files
from flags.command import Command
from seqtag.formats import brat, output_names, registry
from seqtag.formats.files import Files
from seqtag.formats.parts import folders, unchecked
from seqtag.formats.writing import output_format
from seqtag.system.errors import UserError
from seqtag.tagging import type_names
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting
from ssd_tf.config.methods import NO_ENCODER
from ssd_tf.labelling.suggest import COUNT, MAX_TOKENS, SAMPLE, suggest

_EXAMPLES = (
    "ssd-tf suggest --input=letters --output=first.json --output_format=label_studio",
    "ssd-tf suggest --model_dir=model --input=letters --exclude=export.json --output=next.jsonl",
)


def _command() -> Command:
    command = Command("suggest", __doc__, examples=_EXAMPLES)
    models.define(command)
    help = "The types that the general model guesses, with commas between, such as person,ship."
    command.string("types", help)
    help = (
        "The general model's primed encoder, or none for no guesses. By default it suits the text."
    )
    command.input("encoder", help)
    help = "The file or folder to pick from, or - for standard input. Repeat the flag for more."
    command.files("input", help, "-", additive=False)
    command.integer("count", "How many texts to pick.", COUNT, lower_bound=1)
    help = "An export, corpus or earlier batch whose texts are not to be picked. Repeat for more."
    command.files("exclude", help)
    help = "A longer document is offered by the sentence, and a shorter one whole."
    command.integer("max_tokens", help, MAX_TOKENS, lower_bound=1)
    help = "The most texts to choose among. It bounds time and memory."
    command.integer("sample", help, SAMPLE, lower_bound=1)
    help = "The random seed, which draws that sample and breaks ties."
    command.integer("seed", help, 0, lower_bound=0)
    files.define_reading(command)
    files.define_writing(command)
    command.common("model_dir", "input", "count", "exclude", "output", "output_format")
    command.common("types", "max_tokens", "language", "text_column", "id_column")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("input")
    values.exclude = [path for path in values.exclude or () if path]
    command.reads(*brat.texts_of([*values.input, *values.exclude]))
    values.output_format = output_names.reading_back(values.output, values.output_format)
    if (name := values.output_format) in ("entities", "names", "xlsx"):
        raise UserError(f"The {name} format has no place for the texts to label. Choose another.")
    if values.model_dir and (values.types is not None or values.encoder):
        raise UserError("--types and --encoder are for the general model, and not for --model_dir.")
    if values.types is not None:
        type_names.checked(values.types)
    if "-" in values.input and sys.stdin.isatty():
        raise UserError("suggest needs --input, the texts to pick from. See --help.")
    language = models.language(values.language, values.model_dir)
    inputs = Files(values.input, documents=True, **files.reading(values, language=language))
    on_screen = values.output == "-" and sys.stdout.isatty()
    format = values.output_format or ("terminal" if on_screen else None)
    picks = _picks(values, inputs, language)
    if output_format(values.output, format).name == "conll":  # Unlike `tag`'s, it is for a person.
        picks = (pick.changed(fields={unchecked.BY: unchecked.PREDICTOR}) for pick in picks)
    seqtag.write(picks, values.output, format=format, overlaps=values.overlaps)
    console.exit_if_skipped(inputs.skipped, "The rest were used.")


def _picks(values: Any, inputs: Files, language: Splitting) -> Iterator[Document]:
    """A generator, so that an output that cannot be written is refused before the work is done."""
    done = [s for path in values.exclude for s in _texts_of(path, language, values.text_column)]
    tagger = models.load(values.model_dir) if values.model_dir else None
    names = "count", "max_tokens", "sample", "seed", "labels"
    options = {name: values[name].value for name in names}
    with console.progress_bars(resumes=False) as inputs.progress:
        picks = suggest(
            inputs, tagger, exclude=done, language=language, progress=inputs.progress, **options
        )
    if not picks:
        raise UserError("No text is left to pick. Give more --input.")
    tokens = sum(len(sentence) for pick in picks for sentence in pick.tokenised)
    rest = ", which is all that are left" if len(picks) < values.count else ""
    console.logger.info(f"Picked {len(picks):,} text(s) of {tokens:,} tokens in all{rest}.")
    # Texts to exclude mean that there are labels, whose types the general model does not know.
    guesses = not tagger and values.encoder != NO_ENCODER and (values.types or not values.exclude)
    yield from _guessed(picks, values, language) if guesses else picks


def _guessed(picks: list[Document], values: Any, language: Splitting) -> Iterator[Document]:
    """The general model reads only the picks: weighing the whole sample would take it hours."""
    from ssd_tf.methods import default_encoder

    model = models.chosen(values, [pick.text for pick in picks], values.encoder)
    if model.encoder:
        default_encoder.fetch(model.encoder, "To pick with no guesses, give --encoder=none.")
    return model.open().predict(picks, language=language)


def _texts_of(path: str, language: Splitting, text_column: str | None) -> Iterator[Sentence]:
    """Every text of a file or folder, even one that a tool's export has as skipped or rejected.

    `text_column` is for the files that have it: a tool's export may call the text otherwise.
    """
    formats = registry.readable().values()
    is_one = not Path(path).is_dir() or any(f.holds and f.holds(Path(path)) for f in formats)
    # Our own outputs count here: an earlier batch is one.
    for file in [path] if is_one else [str(Path(path, name)) for name in folders.names(path)]:
        if text_column:
            with contextlib.suppress(UserError):
                yield from seqtag.read(
                    file, labelled=False, language=language, text_column=text_column
                )
                continue
        yield from seqtag.read(file, labelled=False, language=language)


if __name__ == "__main__":
    console.run(main)
