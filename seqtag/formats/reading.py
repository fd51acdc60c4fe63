"""Reading a file in any format, whole or as a stream."""

from __future__ import annotations

import contextlib
import functools
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from seqtag.formats import registry
from seqtag.formats.parts import folders
from seqtag.formats.source import Source
from seqtag.system import limits
from seqtag.system.errors import NoTags, UserError, unknown
from seqtag.system.textfile import PathLike, TextFile
from seqtag.text import iob2, tokenising
from seqtag.text.document import Document, with_text
from seqtag.text.sentence import Corpus, Sentence
from seqtag.text.splitting import Language, Splitting

logger = logging.getLogger(__name__)

INPUT_FORMATS = tuple(registry.readable())
_NOT_DATA = re.compile(r"README|LICEN[CS]E|CONTENTS")


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    labelled: bool | None = True,
    strict: bool = False,
    iob1: bool = True,
    language: Language = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_names: Sequence[str] | None = None,
    documents: bool = False,
) -> Corpus:
    """Reads a whole file. Span tags come back as IOB2.

    Args:
        path: A file, gzipped or not; "-" is standard input. brat's folder is one file, and
            so is that of a saved Hugging Face dataset.
        format: A name from docs/formats.md, such as "conll" or "label_studio". Detected if None.
        encoding: Detected if None.
        tag_column: A number from 1, or a column's name such as "upos". By default the last.
        labelled: True needs tags, False reads the tokens alone, None takes any tags there are.
        strict: Drop ill-formed spans instead of repairing them.
        iob1: Take a file whose spans mostly open with I- for IOB1, and not for ill-formed IOB2.
        language: How raw text is split: a code such as "de", or a tagger's `splitting`.
        text_column: The column or key that holds each record's raw text. By default "text".
        id_column: The one that holds its id. By default "id".
        label_names: The tags that class numbers stand for, from 0.
        documents: Give every sentence its `document`, so that ids and fields are written out.

    Raises:
        UserError: Naming the file, the line and the cause.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("tiny.conll").write_text("Ada S-PER\\nleft O\\n")
        >>> seqtag.read("tiny.conll")
        [Sentence(tokens=['Ada', 'left'], tags=['B-PER', 'O'])]
    """
    file = TextFile(path, encoding, limits.CORPUS_CHARACTERS)
    splitting = Splitting.of(language)
    if isinstance(label_names, str):
        label_names = label_names.split(",")
    names = label_names and [name.strip() for name in label_names]
    if names and not all(names):
        raise UserError("One of the `label_names` is empty.")
    records: dict[str, Any] = {"text_column": text_column, "id_column": id_column}
    records |= {"label_names": names, "documents": documents}
    corpus = None
    with contextlib.suppress(MemoryError):  # Its traceback would hold on to all that was read.
        corpus = _load(
            Source(file, labelled, tag_column, splitting, **records), format, strict, iob1
        )
    if corpus is None:
        raise UserError(
            f"{file.name} is too large to read whole in the memory that is free. Use a part of it."
        )
    corpus.encoding = file.encoding or "utf-8"
    _log(corpus.name, corpus.notes)
    return corpus


def _load(source: Source, format: str | None, strict: bool, iob1: bool) -> Corpus:
    try:
        corpus = _parse(source, format)
    except NoTags:
        if source.must_have_tags:
            raise
        source.labelled = False
        source.notes += source.counts()
        source.restart()
        corpus = _parse(source, format)
    corpus.notes = source.notes + source.counts()
    if source.labelled:
        iob2.normalise(corpus, source.line_of_tag, strict, iob1)
    return corpus


def _parse(source: Source, given: str | None) -> Corpus:
    format = _format(source, given)
    corpus = Corpus(_sentences(source, format), source.name)
    if not any(corpus) and source.labelled and source.counts():
        raise NoTags(f"{source.name} has no finished annotation: {'; '.join(source.counts())}.")
    if not any(corpus):
        raise UserError(f"{source.name} holds no sentences.")
    corpus.format, corpus.unit = format.name, source.unit
    return corpus


def _format(source: Source, given: str | None) -> registry.Format:
    formats = registry.readable()
    if given is not None and given not in formats:
        raise unknown("input format", given, formats)
    format = formats[given] if given else registry.detect(source)
    if source.labelled and not format.has_tags:
        raise NoTags(
            f"{source.name} reads as plain text, with no tags. A labelled file has a token and "
            'its tag on each line. `format="conll"` reads it as one.'
        )
    return format


def _sentences(source: Source, format: registry.Format) -> Iterator[Sentence]:
    assert format.read is not None
    source.documents |= format.of_documents
    for sentence in tokenising.warn_of_unsplit(format.read(source), source.splitting):
        if source.documents and sentence.document is None:
            sentence = with_text(sentence)
            sentence.document = Document(sentence.text or "", source.next_id())
        yield sentence


def stream(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    language: Language = None,
    quiet: bool = False,
    **records: Any,
) -> Iterator[Sentence]:
    """Yields a file's sentences without tags, in flat memory.

    The arguments are `read`'s, and `Source`'s `file_id`. If `quiet`, no note names the format.
    """
    file = TextFile(path, encoding)
    source = Source(file, False, tag_column, Splitting.of(language), streamed=True, **records)
    found = _format(source, format)
    if format is None and not quiet:
        source.notes.append(f"read as {found.name}. `format` overrides this.")
    _log(source.name, source.notes)
    source.notes.clear()
    yield from _sentences(source, found)
    _log(source.name, source.notes + source.counts())


def read_all(paths: Iterable[PathLike], folders: bool = False, **options: Any) -> Corpus:
    """Several files as one corpus, with `read`'s options. With `folders`, those of a folder too."""
    names = [os.fspath(path) for path in paths]
    corpus = Corpus(name=", ".join(names))
    kinds = {}
    for file in (file for name in names for file in (_files(name) if folders else [name])):
        part = read(file, **options)
        kinds[part.scheme is None] = part.name
        if len(kinds) > 1:
            raise UserError(f"{kinds[False]} has span tags, but {kinds[True]} does not.")
        corpus += part
    return corpus


def read_texts(path: PathLike, language: Language, text_column: str | None = None) -> Corpus:
    """Every text of a file or folder, even one that a tool's export has as skipped or rejected.

    `text_column` is for the files that have it: a tool's export may call the text otherwise.
    """
    formats = registry.readable().values()
    is_one = os.path.isdir(path) and any(f.holds and f.holds(Path(path)) for f in formats)
    corpus = Corpus(name=os.fspath(path))
    for file in [path] if is_one else _files(os.fspath(path)):
        if text_column:
            with contextlib.suppress(UserError):
                corpus += read(file, labelled=False, language=language, text_column=text_column)
                continue
        corpus += read(file, labelled=False, language=language)
    return corpus


def read_kept(paths: Iterable[PathLike], labelled: bool = True) -> Corpus:
    """`read_all` of files and folders, kept in memory while they stay unchanged. Do not edit it."""
    files = [os.path.abspath(file) for path in paths for file in _files(os.fspath(path))]
    stamps = [(s.st_mtime_ns, s.st_size) for s in map(os.stat, filter(os.path.exists, files))]
    return _read_kept(tuple(files), tuple(stamps), labelled)


@functools.lru_cache(maxsize=32)
def _read_kept(files: tuple[str, ...], stamps: object, labelled: bool) -> Corpus:
    return read_all(files, labelled=labelled)


def _files(name: str) -> list[PathLike]:
    if not os.path.isdir(name):
        return [name]
    files: list[PathLike] = [
        path
        for path in sorted(Path(name).rglob("*"))
        if path.is_file()
        and not _NOT_DATA.match(path.name)
        and not folders.is_companion(path)
        and not any(part.startswith(".") for part in path.relative_to(name).parts)
    ]
    if not files:
        raise UserError(f"{name} is a folder with no files in it.")
    return files


def _log(name: str, notes: Iterable[str]) -> None:
    for note in notes:
        logger.info("%s: %s", name, note)
