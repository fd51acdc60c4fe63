"""doccano's export as it is downloaded: a ZIP with a file for the project or for each member."""

from __future__ import annotations

import contextlib
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from seqtag.formats import doccano
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.registry import Format
from seqtag.system import limits
from seqtag.system.errors import UserError, excerpt, unknown
from seqtag.text.document import Document

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, RuntimeError, OSError)


def read(file: InputFile) -> Iterator[Document]:
    """Each text once, with the labels of whoever labelled it. `tag_column` names one member."""
    versions: dict[object, dict[str, Document]] = {}
    try:
        with zipfile.ZipFile(file.on_disk()) as archive:
            for name, member in _members(file, archive).items():
                seen: Counter[object] = Counter()
                for document in _documents(file, archive, member):
                    key = str(document.id), document.text_start, document.text
                    seen[key] += 1
                    versions.setdefault((key, seen[key]), {})[name] = document
    except _DAMAGED as error:
        raise UserError(f"{file.name} cannot be unpacked ({error}). Export it again.") from error
    return (_chosen(file, each) for each in versions.values())


def _members(file: InputFile, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    paths = ((PurePosixPath(member.filename), member) for member in archive.infolist())
    files = [(path, each) for path, each in paths if not each.is_dir() and path.name[:1] != "."]
    members = {path.stem: each for path, each in files if path.suffix == ".jsonl"}
    if not members or len(members) < len(files):
        raise UserError(f"{file.name} is a ZIP, but not of doccano's JSONL files. Unpack it.")
    if sum(member.file_size for member in members.values()) > limits.EXPORT_BYTES:
        raise UserError(
            f"{file.name} unpacks to over the limit of {limits.EXPORT_BYTES:,} bytes. "
            "Unpack it, and name a file in it."
        )
    if file.tag_column is None:
        return members
    if file.tag_column not in members:
        raise unknown("annotator", file.tag_column, members)
    return {file.tag_column: members[file.tag_column]}


def _documents(
    file: InputFile, archive: zipfile.ZipFile, member: zipfile.ZipInfo
) -> Iterator[Document]:
    """A member who has approved nothing has an empty file."""
    name = file.name
    with archive.open(member) as packed, contextlib.suppress(Empty):
        file.take(io.TextIOWrapper(packed, "utf-8-sig"))
        file.name = f"{name}, {excerpt(member.filename)}"
        file.restart()
        try:
            yield from doccano.read(file)
        finally:
            file.name = name


def _chosen(file: InputFile, versions: dict[str, Document]) -> Document:
    """Every member's file has every text, whether or not they have worked on it."""
    own = {name: each for name, each in versions.items() if each.entities and not each.predicted}
    if len({frozenset(entity.span for entity in each.entities) for each in own.values()}) > 1:
        raise file.error(
            next(iter(own.values())).line,
            f"{' and '.join(map(excerpt, own))} have labelled this text differently. "
            "Name the one whose labels count with `tag_column`.",
        )
    return max((own or versions).values(), key=lambda each: len(each.entities))


FORMAT = Format("doccano_zip", (".zip",), read=read)
