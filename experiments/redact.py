"""Copy a text, a sheet or a folder with its names and account numbers hidden.

A model misses some, so a person must check the copy."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence

from experiments.cli import console, models, redacted_files, tagging
from flags import files, resources
from flags.command import Command
from seqtag.formats.files import Files
from seqtag.rules.masks import MASK, STYLES
from seqtag.rules.patterns import IDENTIFYING
from seqtag.tagging.redaction import Redaction
from seqtag.text.document import Document

_EXAMPLES = (
    "ssd-tf redact --input=letters --output=letters-redacted",
    "ssd-tf redact --model_dir=model --input=notes.csv --output=safe.csv --style=pseudonym",
)


def _command() -> Command:
    command = Command("redact", __doc__, examples=_EXAMPLES)
    models.define(command)
    models.define_general(command)
    command.values["types"].help += f" Whatever you name, it also hides {', '.join(IDENTIFYING)}."
    models.define_rules(command)
    command.input("input", "The file or folder to redact, or - for standard input.", "-")
    command.output("output", "The file or the new folder to write, or - for standard output.", "-")
    help = "mask gives [person]. pseudonym gives [person 3], the same for the same name."
    command.choice("style", STYLES, help, MASK)
    help = "A record's other columns or keys to redact and keep, with commas between."
    command.string("keep_fields", f"{help} The rest are left out.")
    files.define_reading(command)
    tagging.define(command)
    command.common("input", "output", "style", "model_dir", "types", "rules", "language")
    command.common("text_column", "id_column", "keep_fields", "jobs")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("input", "output")
    if is_folder := os.path.isdir(values.input):
        redacted_files.check_folder(values.output)
    splitting = models.language(values.language, values.model_dir)
    inputs = Files([values.input], documents=True, **files.reading(values, language=splitting))
    model, documents = models.chosen_for(values, inputs)
    kept = [name.strip() for name in (values.keep_fields or "").split(",") if name.strip()]
    redaction = Redaction(model.search(values.labels), values.style, kept)
    headings = redacted_files.Headings(values.id_column or "id", values.text_column or "text", kept)
    with contextlib.ExitStack() as stack:

        def guess(texts: Iterable[Document]) -> Iterator[Document]:
            options = {"language": splitting, "labels": values.labels, "doubt": redaction.doubt}
            running = tagging.guessed(texts, model, **resources.given(values), **options)
            return stack.enter_context(running)

        if is_folder:
            inputs.progress = stack.enter_context(console.progress_bars(resumes=False))
            places = values.input, values.output
            redacted_files.write_folder(redaction, documents, guess, *places, headings)
        else:
            copies = redaction.copies(redacted_files.with_own_ids(documents), guess)
            redacted_files.write_file(copies, values.output, headings)
    counts = ", ".join(f"{n:,} {label}" for label, n in redaction.masks.counts.most_common())
    console.logger.info("Hidden: %s. Check the copy before you share it.", counts or "nothing")
    console.exit_if_skipped(inputs.skipped, "They are not in the copy.")


if __name__ == "__main__":
    console.run(main)
