"""Reading a file in any format, whole or as a stream."""

from __future__ import annotations

import functools
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from seqtag.formats import conll, jsonl, sheet, tagged_text, text, tokens
from seqtag.formats.normalise import normalise
from seqtag.formats.source import Source
from seqtag.system import limits
from seqtag.system.errors import NoTags, UserError, unknown
from seqtag.system.textfile import PathLike, TextFile
from seqtag.text.sentence import Corpus, Sentence
from seqtag.text.splitting import Language, Splitting

logger = logging.getLogger(__name__)

_READERS = {
    "conll": conll.read,
    "jsonl": jsonl.read,
    "csv": sheet.read,
    "text": text.read,
    "tokens": tokens.read,
    "trees": tagged_text.read_trees,
    "slashes": tagged_text.read_slashes,
}
INPUT_FORMATS = tuple(_READERS)
_UNLABELLED = ("text", "tokens")
_NOT_DATA = re.compile(r"\.|README|LICEN[CS]E|CONTENTS")
_READING_FLAG = re.compile(r"--(tag_column|encoding|input_format)\b")
_HEAD_CHARACTERS = 64_000  # What a stream's format and layout are judged on.


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    labelled: bool | None = True,
    strict: bool = False,
    language: Language = None,
) -> Corpus:
    """Reads a whole file. Span tags come back as IOB2.

    Args:
        path: A file, gzipped or not; "-" is standard input.
        format: "conll", "jsonl", "csv", "text", "tokens", "trees" or "slashes". Detected if None.
        encoding: Detected if None.
        tag_column: A number from 1, or a column's name such as "upos". By default the last.
        labelled: True needs tags, False reads the tokens alone, None takes any tags there are.
        strict: Drop ill-formed spans instead of repairing them.

    Raises:
        UserError: Naming the file, the line and the cause.
    """
    corpus = _load(path, format, encoding, tag_column, labelled, strict, language)
    _log(corpus.name, corpus.notes)
    return corpus


def _load(
    path: PathLike,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    labelled: bool | None = True,
    strict: bool = False,
    language: Language = None,
) -> Corpus:
    file = TextFile(path, encoding, limits.CORPUS_CHARACTERS)
    column = None if tag_column is None else str(tag_column)
    source = Source(file.name, list(file), iter(()), labelled is not False, column, file.notes)
    source.splitting = Splitting.of(language)
    if not any(line.strip() for line in source.head):
        raise UserError(f"{file.name} is empty.")
    try:
        corpus = _parse(source, format)
    except NoTags:
        if labelled or tag_column is not None:
            raise
        source.labelled = False
        corpus = _parse(source, format)
    if source.labelled:
        normalise(corpus, source, strict)
    corpus.encoding, corpus.notes = file.encoding or "utf-8", source.notes
    return corpus


def read_all(paths: Iterable[PathLike], folders: bool = False, **options: Any) -> Corpus:
    """Several files as one corpus, with `read`'s options. With `folders`, those of a folder too."""
    names = [os.fspath(path) for path in paths]
    files = (file for name in names for file in (_files(name) if folders else [name]))
    return _joined(names, (read(file, **options) for file in files))


def _joined(names: Iterable[str], parts: Iterable[Corpus]) -> Corpus:
    corpus = Corpus(name=", ".join(names))
    kinds = {}
    for part in parts:
        kinds[part.scheme is None] = part.name
        if len(kinds) > 1:
            raise UserError(f"{kinds[False]} has span tags, but {kinds[True]} does not.")
        corpus += part
    return corpus


def read_kept(paths: Iterable[PathLike], labelled: bool = True) -> Corpus:
    """`read_all` of files and folders, kept in memory while they stay unchanged. Do not edit it."""
    files = [os.path.abspath(file) for path in paths for file in _files(os.fspath(path))]
    stamps = [(s.st_mtime_ns, s.st_size) for s in map(os.stat, filter(os.path.exists, files))]
    return _read_kept(tuple(files), tuple(stamps), labelled)


@functools.lru_cache(maxsize=32)
def _read_kept(files: tuple[str, ...], stamps: object, labelled: bool) -> Corpus:
    """The experiments have no flags for reading, so notes offer none and errors say who has."""
    try:
        parts = [_load(file, labelled=labelled) for file in files]
    except UserError as error:
        if not _READING_FLAG.search(str(error)):
            raise
        raise type(error)(
            f"{error} That is a flag of `ssd-tf data convert`: convert the file, and use the copy."
        ) from None
    for part in parts:
        _log(part.name, (note.partition("; --")[0] for note in part.notes))
    return _joined(files, parts)


def _files(name: str) -> list[PathLike]:
    if not os.path.isdir(name):
        return [name]
    found = (path for path in sorted(Path(name).rglob("*")) if path.is_file())
    files: list[PathLike] = [path for path in found if not _NOT_DATA.match(path.name)]
    if not files:
        raise UserError(f"{name} is a folder with no files in it.")
    return files


def _parse(source: Source, format: str | None) -> Corpus:
    format = _format(source, format)
    corpus = Corpus(_READERS[format](source), source.name)
    if not any(corpus):
        raise UserError(f"{source.name} holds no sentences.")
    corpus.format = format
    return corpus


def stream(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    language: Language = None,
) -> Iterator[Sentence]:
    """Yields a file's sentences without tags, in flat memory. The arguments are `read`'s."""
    file = TextFile(path, encoding)
    lines, head, size = iter(file), [], 0
    for line in lines:
        head.append(line)
        size += len(line.strip())
        if size > _HEAD_CHARACTERS:
            break
    if size == 0:
        raise UserError(f"{file.name} is empty.")
    column = None if tag_column is None else str(tag_column)
    source = Source(file.name, head, lines, False, column, file.notes)
    source.splitting = Splitting.of(language)
    detected = _format(source, format)
    if format is None:
        source.notes.append(f"read as {detected}; --input_format overrides")
    _log(source.name, source.notes)
    source.notes.clear()
    yield from _READERS[detected](source)
    _log(source.name, source.notes)


def _log(name: str, notes: Iterable[str]) -> None:
    for note in notes:
        logger.info("%s: %s", name, note)


def _format(source: Source, given: str | None) -> str:
    if given is not None and given not in _READERS:
        raise unknown("input format", given, _READERS)
    format = given or _detect(source)
    if source.labelled and format in _UNLABELLED:
        raise NoTags(
            f"{source.name} reads as plain text, with no tags. A labelled file has a token and "
            "its tag on each line; --input_format=conll reads it as one."
        )
    return format


def _detect(source: Source) -> str:
    name = source.name.lower().removesuffix(".gz")
    if jsonl.looks_like(source.head) or name.endswith((".jsonl", ".ndjson")):
        return "jsonl"
    if sheet.looks_like(source.head):
        return "csv"
    if tagged_text.looks_like_trees(source.head):
        return "trees"
    if tagged_text.looks_like_slashes(source.head):
        return "slashes"
    if conll.looks_like(source.head):
        lone_cells = not any(" " in line.strip() or "\t" in line for line in source.head[:100])
        return "csv" if name.endswith(".csv") and lone_cells else "conll"
    if name.endswith(".csv"):
        return "csv"
    if source.labelled:
        # A column file with faults should be told its faults, so only prose counts as prose.
        widths = sorted(len(line.split()) for line in source.head[:2000] if line.strip())
        if widths[len(widths) // 2] <= 4 or source.tag_column is not None:
            return "conll"
    return "tokens" if tokens.looks_like(source.head) else "text"
