"""Tag raw text, tokenised lines, a column file or JSON Lines. Files of any size are streamed."""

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

_EXAMPLES = (
    "ssd-tf tag --model_dir=model --input=notes.txt",
    "ssd-tf tag --model_dir=model --input=may.txt --input=june.txt --output=tagged.jsonl",
)


def _command() -> Command:
    command = Command("tag", __doc__, examples=_EXAMPLES)
    models.define(command)
    help = "The file to tag, or - for standard input. Repeat the flag for more files."
    command.files("input", help, "-", additive=False)
    files.define_reading(command)
    files.define_writing(command)
    help = "Leave out the entities whose probability is below this, from 0 to 1."
    command.define(absl_flags.DEFINE_float, "min_confidence", 0.0, help)
    command.common("model_dir", "input", "output", "output_format", "min_confidence", "language")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("model_dir", "input")
    if values.output_format in ("text", "tokens"):
        raise UserError(f"The {values.output_format} format has no place for tags. Choose another.")
    for path in values.input[1:]:
        if path != "-":
            os.stat(path)  # A misspelt name is refused now, and not after hours of tagging.
    if "-" in values.input and sys.stdin.isatty():
        console.logger.info("Type the text, then Ctrl-D")
    options = files.reading(values, language=models.language(values.language, values.model_dir))
    sentences = itertools.chain.from_iterable(stream(path, **options) for path in values.input)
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
