"""Writing sentences in any format, as they come."""

from __future__ import annotations

import contextlib
import dataclasses
import gzip
import io
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO, cast

from seqtag.formats import registry
from seqtag.formats.source import extension_of
from seqtag.system import atomic
from seqtag.system.errors import UserError, excerpt, unknown
from seqtag.system.textfile import PathLike
from seqtag.text.arguments import as_strings, as_tokens, each_sentence
from seqtag.text.document import Document, documents_of, sentences_of
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting

logger = logging.getLogger(__name__)

OUTPUT_FORMATS = tuple(registry.writable())
_DEFAULT = "conll"
# Endings that promise a format, whether or not there is a writer for it.
_PROMISING = re.compile(
    r"\.(xlsx?|ods|docx?|pdf|arrow|feather|pkl|pickle|npz|db|sqlite|xmi|xml"
    r"|ya?ml|conllup?|cupt|mrg|zip|tar|tgz|bz2|xz|zst|7z)"
)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write(
    sentences: Iterable[Sentence | Document], path: PathLike, *, format: str | None = None
) -> None:
    """Writes sentences or documents. A file is replaced only when all of it is written.

    Args:
        path: A file, gzipped if it ends in ".gz"; "-" is standard output. Text is UTF-8.
        format: A name from docs/formats.md, such as "jsonl" or "entities". By default the one
            that `path` ends in, or else "conll".

    Example:
        >>> seqtag.write([seqtag.Sentence(["Ada", "left"], ["B-PER", "O"])], "-", format="jsonl")
        {"tokens": ["Ada", "left"], "tags": ["B-PER", "O"]}
    """
    chosen = _format(path, format)
    checked = _checked(s for item in each_sentence(sentences) for s in _sentences(item))
    try:
        if chosen.write is not None:
            with output(path, escape_codes=chosen.drives_terminal) as out:
                chosen.write(checked, out)
        elif chosen.save is not None and os.fspath(path) != "-":
            chosen.save(checked, os.fspath(path))
        else:
            raise UserError(f"The {chosen.name} format cannot go to standard output. Name a file.")
    except UnicodeEncodeError as error:
        bad = excerpt(error.object[error.start : error.end])
        raise UserError(f"Cannot write {path}: {error.encoding} cannot hold {bad}.") from error


def wants_documents(path: PathLike, format: str | None) -> bool:
    """Whether what is to be written so should be read with `documents`."""
    return registry.writable()[format or _promised(path) or _DEFAULT].of_documents


def _promised(path: PathLike) -> str | None:
    formats = registry.writable().values()
    return next((each.name for each in formats if extension_of(path) in each.extensions), None)


def _format(path: PathLike, given: str | None) -> registry.Format:
    formats, extension, promised = registry.writable(), extension_of(path), _promised(path)
    name = given or promised or _DEFAULT
    if name not in formats:
        raise unknown("output format", name, formats)
    if promised and formats[promised].save and formats[name].write:
        logger.warning("%s is written as plain %s, and not as %s.", path, name, promised)
    if formats[name].save and os.fspath(path).lower().endswith(".gz"):
        raise UserError(f"The {name} format cannot be gzipped. Take .gz off the name.")
    if promised is None and _PROMISING.fullmatch(extension):
        logger.warning("%s is written as plain %s: there is no %s writer.", path, name, extension)
    return formats[name]


def _sentences(item: Sentence | Document) -> list[Sentence]:
    """A document's sentences, under its id and fields and with its entities as they are now."""
    if not isinstance(item, Document):
        return [item]
    origin = dataclasses.replace(item, entities=[], sentences=[])
    if not item.sentences and not item.entities:
        return sentences_of(origin, Splitting())
    own = [dataclasses.replace(sentence, document=origin) for sentence in item.sentences]
    if [(d.text, d.entities) for d in documents_of(own)] != [(item.text, item.entities)]:
        raise UserError(
            f"The text or entities of document {item.id} are not those of its sentences, which are "
            "what is written. Write a Document as `extract` gave it, or one with no entities."
        )
    return own


def _checked(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(sentence, Sentence):
            raise UserError(f"Item {number} must be a Sentence, not {excerpt(str(sentence))}.")
        tokens = as_tokens(sentence)
        for kind, tags in (("tags", sentence.tags), ("POS tags", sentence.columns.get("pos"))):
            rule = f"Sentence {number} must have a list of {kind}"
            if tags is not None and len(as_strings(tags, rule)) != len(tokens):
                raise UserError(
                    f"Sentence {number}, {excerpt(' '.join(tokens))}, has {len(tokens)} tokens but "
                    f"{len(tags)} {kind}. Give one for each token, or None."
                )
        yield sentence


@contextlib.contextmanager
def output(path: PathLike, escape_codes: bool = False) -> Iterator[IO[str]]:
    """A text stream to `path`. Control characters reach a terminal only with `escape_codes`."""
    with contextlib.ExitStack() as stack:
        if os.fspath(path) == "-":
            out: IO[str] = sys.stdout
        elif os.path.isdir(path):
            raise UserError(f"{path} is a folder. Name a file to write.")
        else:
            special = os.path.exists(path) and not os.path.isfile(path)  # A pipe or a device.
            place = path if special else stack.enter_context(atomic.replacing(path))
            opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
            out = stack.enter_context(opener(place, "wt", encoding="utf-8", newline=""))
        yield cast(IO[str], _Harmless(out)) if out.isatty() and not escape_codes else out


class _Harmless(io.TextIOBase):
    """A terminal that is shown U+FFFD in place of each character that it would obey."""

    def __init__(self, terminal: IO[str]) -> None:
        self._terminal = terminal

    def write(self, text: str) -> int:
        return self._terminal.write(_CONTROL.sub("\ufffd", text))
