"""Writing redacted copies in the kind of file that they came from. Every file is made anew."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from experiments.cli import console
from seqtag.formats import output_names, registry, table_text, writing
from seqtag.formats.input_file import extension_of
from seqtag.formats.parts import json_records, workbook
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.tagging.redaction import Guess, Redaction
from seqtag.text.document import Document

Copies = Iterator[tuple[Document, Document]]  # Each original with its copy.

_OF_RECORDS = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json")
_OF_TEXT = (".txt", ".text", ".md", "")


class Headings(NamedTuple):
    """The names of a record's `id` and `text`, and of the `fields` that are kept."""

    id: str
    text: str
    fields: Sequence[str]


def check_folder(output: str) -> None:
    """Raises unless a folder can be written there. What else it held would pass for redacted."""
    if output == "-":
        raise UserError("The copy of a folder is a folder. Name a new one with --output.")
    if os.path.exists(output) and not (os.path.isdir(output) and not os.listdir(output)):
        raise UserError(
            f"{output} exists, and redact never writes into a folder that has files or in place "
            "of one. Name a new folder, or delete that yourself."
        )


def write_folder(
    redaction: Redaction,
    documents: Iterable[Document],
    guess: Guess,
    folder: str,
    output: str,
    headings: Headings,
) -> None:
    """Writes a file for each one that is read. They get their names once all names are known."""

    def stem(file: str) -> str:
        name = Path(os.path.relpath(file, folder)).as_posix()
        name = os.fsencode(name).decode(errors="replace")
        return name[: len(name) - len(_ending(name))]

    copies = redaction.copies(with_own_ids(documents, folder), guess, stem)
    written: dict[str, tuple[Path, str]] = {}
    with atomic.replacing(output) as draft:
        (waiting := draft.with_name("waiting")).mkdir()
        for file, own in itertools.groupby(copies, key=lambda pair: pair[0].file):
            first = next(own)
            ending = _ending_of_copy(first[0])
            written[file] = waiting / f"{len(written)}{extension_of(f'x{ending}')}", ending
            write_file(itertools.chain([first], own), str(written[file][0]), headings)  # noqa: B031
        for file, name in redaction.file_names(stem).items():
            path, ending = written[file]
            free = (draft / f"{name}{f' ({n})' * (n > 1)}{ending}" for n in itertools.count(1))
            place = next(each for each in free if not each.exists())
            place.parent.mkdir(parents=True, exist_ok=True)
            path.rename(place)
            if name != stem(file):
                console.logger.info("%s is copied as %s", file, place.relative_to(draft))
        if os.path.isdir(output):
            os.rmdir(os.path.realpath(output))  # It is empty, but Windows would not replace it.


def write_file(copies: Copies, output: str, headings: Headings) -> None:
    """Writes records as the ending of `output` says, or else as they were; and the rest as text."""
    if (first := next(copies, None)) is None:
        raise UserError("The input has no text to redact.")
    copies, ending = itertools.chain([first], copies), extension_of(output)
    is_plain = _is_plain(output)
    if is_plain and _is_record(first[0]):
        ending = extension_of(f"x{_ending_of_copy(first[0])}").replace(".xlsx", ".csv")
    elif not is_plain and not (_is_record(first[0]) and ending in _OF_RECORDS):
        wanted = ".csv, .xlsx or .jsonl" if _is_record(first[0]) else ".txt"
        raise UserError(f"This copy cannot be a {ending} file. End the name in {wanted}.")
    if _is_record(first[0]):
        _write_records((copy for _, copy in copies), output, ending, headings)
    else:
        _write_text(copies, output)


def _is_record(document: Document) -> bool:
    """A record of tokens is one too, and its copy has them as a text."""
    of_objects = extension_of(document.file) in (".jsonl", ".ndjson", ".json", ".parquet")
    return document.is_record or of_objects


def _is_plain(output: str) -> bool:
    """Whether a file's name promises no format."""
    try:
        output_names.output_format(output, None)
    except UserError:
        return False
    return extension_of(output) in _OF_TEXT or extension_of(output) not in _known_endings()


def _write_text(copies: Copies, output: str) -> None:
    """A blank line parts the messages of a mailbox, and a column file has a sentence a line."""
    with writing.output(output) as out:
        for number, (original, copy) in enumerate(copies):
            if original.tokens_given and not original.text.endswith("\n"):
                out.write(copy.text + "\n")
            else:
                out.write("\n\n" * bool(number and not original.text_start) + copy.text)


def _write_records(copies: Iterable[Document], output: str, ending: str, names: Headings) -> None:
    records = ({names.id: each.id, names.text: each.text, **each.fields} for each in copies)
    header = list(dict.fromkeys([names.id, names.text, *names.fields]))
    rows = itertools.chain([header], ([_cell(x.get(key)) for key in header] for x in records))
    if ending == ".xlsx":
        workbook.save(rows, output, "redacted")
        return
    with writing.output(output) as out:
        if ending in (".csv", ".tsv"):
            table_text.write(rows, out, tabs=ending == ".tsv")
        elif ending == ".json":
            for number, record in enumerate(records):
                out.write((",\n" if number else "[") + json_records.dumps(record))
            out.write("]\n")
        else:
            out.writelines(json_records.dumps(record) + "\n" for record in records)


def _cell(value: Any) -> str:
    return "" if value is None else str(value)


def _ending(name: str) -> str:
    """A file's extension with any .gz. What follows the dot in to.Ada Lee is none."""
    plain = name[:-3] if name.lower().endswith(".gz") else name
    suffix = PurePosixPath(plain).suffix
    is_known = suffix.lower() in {*_OF_TEXT, *_OF_RECORDS, *_known_endings()}
    return name[len(plain) - len(suffix) * is_known :]


def _known_endings() -> Iterator[str]:
    return (ending for format in registry.formats() for ending in format.extensions)


def _ending_of_copy(original: Document) -> str:
    """report.pdf becomes report.pdf.txt, so that it cannot be taken for report.docx."""
    ending = _ending(original.file).removesuffix(".gz")
    if _is_record(original):
        other = ".xlsx" if ending.lower() == ".xlsm" else ".jsonl"
        return ending if ending.lower() in _OF_RECORDS else ending + other
    return ending if ending.lower() in _OF_TEXT else f"{ending}.txt"


def with_own_ids(documents: Iterable[Document], folder: str | None = None) -> Iterator[Document]:
    """Without the file's name that a reader puts in an id. The copy's own file says that."""
    for document in documents:
        own = document.id if _is_record(document) else None
        if folder and isinstance(own, str):
            own = own.removeprefix(f"{Path(os.path.relpath(document.file, folder)).as_posix()}:")
        yield document.changed(id=own)
