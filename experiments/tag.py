"""Tag raw text, tokenised lines, a column file or JSON Lines. It streams, in flat memory."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Sequence

from absl import flags as absl_flags

import seqtag
from experiments.cli import console, models
from flags import files
from flags.command import Command
from seqtag.formats.reading import stream
from seqtag.system.errors import UserError


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("tag", __doc__)
    models.define(command)
    command.string("input", "The file to tag; - is standard input.", "-")
    files.define_reading(command)
    files.define_writing(command)
    help = "Leave out entities that are less probable than this."
    command.define(absl_flags.DEFINE_float, "min_confidence", 0.0, help)
    values = command.parse(argv)
    command.require("model_dir")
    if values.output_format in ("text", "tokens"):
        raise UserError(f"The {values.output_format} format has no place for tags. Choose another.")
    paths = values.input, values.output
    if all(map(os.path.isfile, paths)) and os.path.samefile(*paths):
        raise UserError(f"{values.output} is the input too. Write to another file.")
    if values.input == "-" and sys.stdin.isatty():
        console.logger.info("Type the text, then Ctrl-D")
    sentences = stream(values.input, **files.reading(values))
    first = list(itertools.islice(sentences, 1))  # A bad file is refused before the model loads.
    tagged = models.load(values.model_dir).annotate(
        itertools.chain(first, sentences),
        labels=values.labels,
        min_confidence=values.min_confidence,
    )
    on_screen = values.output == "-" and sys.stdout.isatty()
    seqtag.write(
        tagged, values.output, format=values.output_format or ("terminal" if on_screen else None)
    )


if __name__ == "__main__":
    console.run(main)
