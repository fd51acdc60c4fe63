"""How files are read and written."""

from __future__ import annotations

from typing import Any

from flags.command import Command
from seqtag.formats.reading import INPUT_FORMATS
from seqtag.formats.writing import OUTPUT_FORMATS


def define_reading(command: Command, role: str | None = None) -> None:
    """Adds the flags that override what a reader detects. Files of `role` get a column flag too."""
    command.choice("input_format", INPUT_FORMATS, "Detected if not given.")
    command.string("encoding", "Such as utf-8 or latin-1. Detected if not given.")
    command.string("tag_column", "A number from 1, or a name such as xpos or upos. Else the last.")
    if role:
        command.string(f"{role}_tag_column", f"The same, for --{role} alone.")


def reading(values: Any, role: str = "") -> dict[str, Any]:
    """Those flags as arguments of `seqtag.read`, for a file of `role`."""
    return {
        "format": values.input_format,
        "encoding": values.encoding,
        "tag_column": getattr(values, f"{role}_tag_column", None) or values.tag_column,
    }


def define_writing(command: Command) -> None:
    """Adds the flags that say where sentences go."""
    command.string("output", "The file to write; - is standard output.", "-")
    command.choice("output_format", OUTPUT_FORMATS, "By default, what --output ends in, or conll.")


def define_encoder(command: Command) -> None:
    """Adds --encoder."""
    command.string("encoder", "A pretrained encoder: its name on Hugging Face, or its folder.")
