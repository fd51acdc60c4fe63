"""Reading a file in any format, whole or as a stream."""

from __future__ import annotations

import contextlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from seqtag.formats import registry
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import folders, offset_units, records
from seqtag.formats.parts.unchecked import settled
from seqtag.system import limits
from seqtag.system.errors import NoTags, UserError, unknown
from seqtag.system.skipping import Skips
from seqtag.system.textfile import PathLike, TextFile
from seqtag.text import iob2
from seqtag.text.corpus import Corpus, documents_of
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, with_text
from seqtag.text.splitting import Language, Splitting

logger = logging.getLogger(__name__)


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
    predicted: bool = False,
    unchecked: str | None = None,
) -> Corpus:
    """Reads a whole file as sentences, whose span tags are IOB2. Its `documents` are the texts.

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
        documents: Give a `document` with an id even to a sentence that is only tokens.
        predicted: Take a model's guesses, from a file that may hold a person's labels too.
        unchecked: Whether to "keep" or "skip" the texts that nothing shows a person to have
            checked: a model's unchanged guesses, and an export's texts with no span.

    Raises:
        UserError: Naming the file, the line and the cause.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("tiny.conll").write_text("Ada S-PER\\nleft O\\n")
        >>> seqtag.read("tiny.conll")
        [Sentence(tokens=['Ada', 'left'], tags=['B-PER', 'O'])]
    """
    text = TextFile(path, encoding)
    splitting = Splitting().with_language(language)
    if isinstance(label_names, str):
        label_names = label_names.split(",")
    names = label_names and [name.strip() for name in label_names]
    if names and not all(names):
        raise UserError("One of the `label_names` is empty.")
    options: dict[str, Any] = {"text_column": text_column, "id_column": id_column}
    options |= {"label_names": names, "documents": documents, "predicted": predicted}
    options["unchecked"] = unchecked
    corpus = None
    with contextlib.suppress(MemoryError):  # Its traceback would hold on to all that was read.
        corpus = _load(
            InputFile(text, labelled, tag_column, splitting, **options), format, strict, iob1
        )
    if corpus is None:
        raise UserError(
            f"{text.name} is too large to read whole in the memory that is free. Use a part of it."
        )
    corpus.encoding = text.encoding or "utf-8"
    _log(corpus.name, corpus.notes)
    return corpus


def _load(file: InputFile, format: str | None, strict: bool, iob1: bool) -> Corpus:
    try:
        corpus = _parse(file, format)
    except NoTags:
        if file.must_have_tags:
            raise
        file.labelled, file.lacks_labels = False, not file.counts()
        file.notes += file.counts()
        file.restart()
        corpus = _parse(file, format)
    corpus.notes = file.notes + file.counts()
    if file.labelled:
        iob2.normalise(corpus, file.line_of_tag, strict, iob1)
    return corpus


def _parse(file: InputFile, given: str | None) -> Corpus:
    format = _format(file, given)
    items = settled(file, _items(file, format))
    corpus = Corpus((s for item in items for s in _view(file, item)), file.name)
    if not any(corpus) and file.labelled and file.counts():
        raise NoTags(f"{file.name} has no finished annotation: {'; '.join(file.counts())}.")
    if not any(corpus):
        raise UserError(f"{file.name} holds no sentences.")
    documents = {id(s.document): s.document for s in corpus if s.document}.values()
    if not file.predicted and offset_units.have_inclusive_ends(documents):
        raise UserError(
            f"{file.name}: nearly every span stops one character short of its word's end, so the "
            "ends seem to be inclusive. Add 1 to each end."
        )
    corpus.format, corpus.unit = format.name, file.unit
    return corpus


def _format(file: InputFile, given: str | None) -> registry.Format:
    formats = registry.readable()
    if given is not None and given not in formats:
        raise unknown("input format", given, formats)
    format = formats[given] if given else registry.detect(file)
    if file.labelled and not format.has_tags and format.recognise is None:
        raise NoTags(f"{file.name} is read as {format.name}, which has text but no labels.")
    if file.labelled and not format.has_tags:
        raise NoTags(
            f"{file.name} reads as plain text, with no tags. A labelled file has a token and "
            'its tag on each line. `format="conll"` reads it as one.'
        )
    return format


def _items(file: InputFile, format: registry.Format) -> Iterator[Sentence | Document]:
    assert format.read is not None
    for item in format.read(file):
        item.file = file.name
        if len(item.text or "") > limits.TEXT_CHARACTERS:
            problem = f"this text has over {limits.TEXT_CHARACTERS:,} characters. Split it."
            raise file.error(item.line, problem)
        if isinstance(item, Sentence):
            if file.documents and item.document is None:
                item = with_text(item)
                item = records.attached(item, Document(item.text or "", file.next_id()))
            if item.document is not None:
                item.document.file = file.name
        yield item


def _view(file: InputFile, item: Sentence | Document) -> list[Sentence]:
    view = [item] if isinstance(item, Sentence) else _sentences(file, item)
    file.hold(len(view), sum(map(len, view)))
    return view


def _sentences(file: InputFile, item: Document) -> list[Sentence]:
    document = item.split(file.splitting)
    view, split = document.sentences, document.tokenised
    if not document.tokens_given and not document.is_record and not document.is_labelled:
        document.tokenised = view  # A long text's sentences are held once.
    if not document.is_labelled:
        return view
    for sentence in view:
        sentence.line = document.line
    cuts = sum(map(len, view)) - sum(map(len, split))
    file.tally["token(s) cut where a span starts or ends"] += cuts
    file.tally["pair(s) of sentences joined, as a span crosses them"] += max(
        len(split) - len(view), 0
    )
    return [sentence for sentence in view if sentence.tokens]


def stream(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    tag_column: int | str | None = None,
    language: Language = None,
    quiet: bool = False,
    **options: Any,
) -> Iterator[Document]:
    """Yields a file's documents without their labels, in flat memory. Raw text is not yet split.

    The arguments are `read`'s, and `InputFile`'s `file_id` and `skip`. If `quiet`, no note names
    the format.
    """
    text, splitting = TextFile(path, encoding), Splitting().with_language(language)
    file = InputFile(text, False, tag_column, splitting, streamed=True, **options)
    found = _format(file, format)
    if format is None and not quiet:
        file.notes.append(f"read as {found.name}. `format` overrides this.")
    _log(file.name, file.notes)
    file.notes.clear()
    yield from documents_of(_items(file, found))
    _log(file.name, file.notes + file.counts())


def read_all(paths: Iterable[PathLike], **options: Any) -> Corpus:
    """Several files as one corpus, with `read`'s options. Unlabelled text may be in folders."""
    names = [os.fspath(path) for path in paths]
    parts: list[Corpus] = []
    for name in names:
        is_folder = options.get("labelled") is False and os.path.isdir(name)
        parts += _read_folder(name, options) if is_folder else [read(name, **options)]
    kinds = {part.scheme is None: part.name for part in parts}
    if len(kinds) > 1:
        raise UserError(f"{kinds[False]} has span tags, but {kinds[True]} does not.")
    if len(parts) == 1:
        return parts[0]
    corpus = Corpus((sentence for part in parts for sentence in part), ", ".join(names))
    if parts:
        corpus.format, corpus.unit, corpus.scheme = parts[0].format, parts[0].unit, parts[0].scheme
    return corpus


def _read_folder(folder: str, options: dict[str, Any]) -> list[Corpus]:
    parts, skip = [], Skips()
    for name in folders.documents(folder, skip):
        path = os.path.join(folder, name)
        with skip.of(path), contextlib.suppress(Empty):
            parts.append(read(path, **options))
    if not parts:
        raise folders.nothing_in(folder)
    return parts


def files_in(path: str) -> list[str]:
    """The files of a folder, or else the file itself."""
    if not os.path.isdir(path):
        return [path]
    if files := [os.path.join(path, name) for name in folders.names(path)]:
        return files
    raise folders.nothing_in(path)


def _log(name: str, notes: Iterable[str]) -> None:
    for note in notes:
        logger.info("%s: %s", name, note)
