"""Which format a file's name asks for. No name is filled with what it does not promise."""

from __future__ import annotations

import os
import re

from seqtag.formats import registry
from seqtag.formats.input_file import extension_of
from seqtag.formats.registry import Format
from seqtag.system.errors import UserError, unknown
from seqtag.system.textfile import PathLike

WORKBOOK = "xlsx"
_DEFAULT = "conll"
# Endings that promise a format for which there is no writer. Others, such as .txt, promise none.
_UNWRITABLE = re.compile(
    r"\.(xls[bm]?|xltx?|od[pst]|doc[mx]?|pptx?|rtf|pdf|epub|pages|numbers|eml|mbox|msg|mhtml?"
    r"|png|jpe?g|gif|svg|tiff?|arrow|feather|orc|avro|pkl|pickle|np[yz]|h5|db|sqlite3?|xmi|xml"
    r"|ya?ml|toml|conllup?|cupt|mrg|zip|tar|tgz|bz2|xz|zst|7z|rar)"
)


def output_format(path: PathLike, given: str | None) -> Format:
    """The format that is `given`, or else that `path` ends in."""
    formats, ending = registry.writable(), extension_of(path)
    promised = next((each for each in formats.values() if ending in each.extensions), None)
    name = given or (promised.name if promised else _DEFAULT)
    if name not in formats:
        raise unknown("output format", name, formats)
    chosen = formats[name]
    if promised is None and _UNWRITABLE.fullmatch(ending):
        raise UserError(
            f"Cannot write {path}: there is no writer of {ending} files. End the name in .xlsx or "
            ".csv for a table, .html for a page, or .jsonl or .conll for a program."
        )
    fits = promised in (None, chosen) or (chosen.rows and is_workbook(path, chosen))
    if promised and not fits and (promised.save or chosen.save):
        raise UserError(
            f"Cannot write {path} as {name}, since {ending} means {promised.name}. Give the file "
            "another ending."
        )
    if (chosen.save or is_workbook(path, chosen)) and os.fspath(path).lower().endswith(".gz"):
        raise UserError(
            f"The {(promised or chosen).name} format cannot be gzipped. Take .gz off the name."
        )
    if chosen.save and os.fspath(path) == "-":
        raise UserError(f"The {name} format cannot go to standard output. Name a file.")
    return chosen


def reading_back(path: PathLike, given: str | None) -> str | None:
    """The format to give for texts that will be labelled or trained on: a workbook has tokens."""
    return "csv" if given in (None, WORKBOOK) and extension_of(path) == f".{WORKBOOK}" else given


def is_workbook(path: PathLike, format: Format) -> bool:
    """Whether a table goes into a workbook, and not into text."""
    return format.name == WORKBOOK or extension_of(path) == f".{WORKBOOK}"
