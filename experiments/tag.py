"""Tag text files, folders, JSON Lines, sheets or column files. Input of any size is streamed."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence

from experiments.cli import console, models, tagging
from flags import files, resources
from flags.command import Command
from seqtag.formats import brat
from seqtag.formats.files import Files
from seqtag.formats.writing import wants_documents, write_checked
from seqtag.system.errors import UserError

_EXAMPLES = (
    "ssd-tf tag --input=notes.txt --types=person,ship",
    "ssd-tf tag --model_dir=model --input=letters --output=found.xlsx",
)


def _command() -> Command:
    command = Command("tag", __doc__, examples=_EXAMPLES)
    models.define(command)
    models.define_general(command)
    models.define_rules(command)
    models.define_repeats(command)
    help = "The file or folder to tag, or - for standard input. Repeat the flag for more."
    command.files("input", help, "-", additive=False)
    files.define_reading(command)
    files.define_writing(command)
    help = "Leave out the entities whose probability is below this, from 0 to 1."
    command.real("min_confidence", help, 0.0)
    tagging.define(command)
    command.common(
        "model_dir",
        "types",
        "rules",
        "input",
        "output",
        "output_format",
        "min_confidence",
        "language",
        "text_column",
        "id_column",
        "jobs",
    )
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("input")
    command.reads(*brat.texts_of(values.input))
    if values.output_format in ("text", "tokens"):
        raise UserError(f"The {values.output_format} format has no place for tags. Choose another.")
    if "-" in values.input and sys.stdin.isatty():
        console.logger.info("Type the text, then Ctrl-D")
    splitting = models.language(values.language, values.model_dir)
    options = files.reading(values, language=splitting)
    options["documents"] = wants_documents(values.output, values.output_format)
    on_screen = values.output == "-" and sys.stdout.isatty()
    with contextlib.ExitStack() as stack:
        inputs = Files(values.input, **options)
        model, documents = models.chosen_for(values, inputs)
        search = model.search(
            values.labels, min_confidence=values.min_confidence, repeats=values.repeats
        )
        running = tagging.guessed(
            documents,
            model,
            **resources.given(values),
            language=splitting,
            labels=values.labels,
        )
        tagged = search.finished(stack.enter_context(running))
        if not on_screen and any(map(os.path.isdir, values.input)):
            inputs.progress = stack.enter_context(console.progress_bars(resumes=False))
        format = values.output_format or ("terminal" if on_screen else None)
        write_checked(tagged, values.output, format, values.overlaps, values.input)
    console.exit_if_skipped(inputs.skipped, "The rest are tagged.")


if __name__ == "__main__":
    console.run(main)
