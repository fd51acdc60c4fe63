"""How files are read and written."""

from __future__ import annotations

from typing import Any

from flags.command import Command
from seqtag.formats import registry
from seqtag.formats.parts import unchecked
from seqtag.text.schemes import OVERLAPS
from seqtag.text.splitting import Language


def define_reading(command: Command, role: str | None = None) -> None:
    """Adds the flags that override what a reader detects. Files of `role` get a column flag too."""
    command.choice(
        "input_format", tuple(registry.readable()), "The files' format. By default it is detected."
    )
    help = "The files' encoding, such as utf-8 or latin-1. By default it is detected."
    command.string("encoding", help)
    command.string(
        "tag_column",
        "Which column holds the tags: its number, counted from 1, or a name such as xpos or upos. "
        "By default it is the last.",
    )
    command.string(
        "language",
        "The language whose rules split raw text, such as de or zh. A model keeps the rules that "
        "it was trained with, and uses them by default.",
    )
    help = "The column or key that holds each record's raw text. By default it is text."
    command.string("text_column", help)
    command.string("id_column", "The column or key that holds its id. By default it is id.")
    help = "The tags that class numbers stand for, in order from 0, such as O,B-PER,I-PER."
    command.string("label_names", help)
    command.choice(
        "unchecked",
        unchecked.CHOICES,
        "Whether to keep as labelled, or to skip, the texts that nothing shows a person to have "
        "checked: a model's unchanged guesses, and an export's texts with no span.",
    )
    if role:
        command.string(f"{role}_tag_column", f"Which column holds the tags in --{role} alone.")


def reading(values: Any, role: str = "", language: Language = None) -> dict[str, Any]:
    """Those flags as arguments of `seqtag.read`, for a file of `role` and a model's `language`."""
    return {
        "format": values.input_format,
        "encoding": values.encoding,
        "tag_column": getattr(values, f"{role}_tag_column", None) or values.tag_column,
        "language": language or values.language or None,
        "text_column": values.text_column or None,
        "id_column": values.id_column or None,
        "label_names": values.label_names or None,
        "unchecked": values.unchecked,
    }


def define_writing(command: Command) -> None:
    """Adds the flags that say where sentences go."""
    command.output("output", "The file to write, or - for standard output.", "-")
    help = "The format to write. By default it follows the ending of --output, or else is conll."
    command.choice("output_format", tuple(registry.writable()), help)
    help = "Of entities that overlap, which to keep, for a format that cannot hold them all."
    command.choice("overlaps", OVERLAPS, help)


def define_encoder(command: Command, more: str = "") -> None:
    """Adds --encoder, with any `more` help."""
    help = "A pretrained encoder to build on: its name on Hugging Face, its folder, or none."
    command.input("encoder", f"{help} {more}")
