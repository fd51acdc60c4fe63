"""Writing sentences or documents in any format, as they come."""

from __future__ import annotations

import contextlib
import gzip
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import IO, Any, cast

from seqtag.formats import headings, output_names, registry, table_text
from seqtag.formats.input_file import extension_of
from seqtag.formats.output_names import output_format
from seqtag.formats.parts import workbook
from seqtag.formats.registry import Row
from seqtag.system import atomic
from seqtag.system.errors import UserError, excerpt, unknown
from seqtag.system.textfile import PathLike
from seqtag.text import schemes
from seqtag.text.arguments import as_document, as_strings, as_tokens, each_sentence, numbered
from seqtag.text.corpus import documents_of
from seqtag.text.document import Document
from seqtag.text.gaps import token_gaps
from seqtag.text.schemes import Span
from seqtag.text.sentence import Entity, Sentence, entities_of

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write(
    sentences: Iterable[Sentence | Document],
    path: PathLike,
    *,
    format: str | None = None,
    overlaps: str | None = None,
) -> None:
    """Writes sentences or documents. A file is replaced only when all of it is written.

    Args:
        path: A file, gzipped if it ends in ".gz"; "-" is standard output. Text is UTF-8.
        format: A name from docs/formats.md, such as "jsonl" or "names". By default the one that
            `path` ends in, or else "conll". A table becomes a workbook if `path` ends in ".xlsx".
        overlaps: Of entities that overlap, keep only the "outer" or the "inner" ones. Without it,
            a format that cannot hold them all is refused.

    Example:
        >>> seqtag.write([seqtag.Sentence(["Ada", "left"], ["B-PER", "O"])], "-", format="jsonl")
        {"tokens": ["Ada", "left"], "tags": ["B-PER", "O"]}
    """
    checked = (_checked(item, number) for number, item in enumerate(each_sentence(sentences), 1))
    write_checked(checked, path, format, overlaps)


def write_checked(
    items: Iterable[Sentence | Document],
    path: PathLike,
    format: str | None,
    overlaps: str | None,
    inputs: Sequence[str] = (),
) -> None:
    """`write`, of what a reader or a tagger has just made.

    Given the `inputs` that were tagged, it names each document even in a format with no ids.
    """
    chosen = output_format(path, format)
    in_workbook = output_names.is_workbook(path, chosen)
    if overlaps not in (None, *schemes.OVERLAPS):
        raise unknown("choice of overlaps", str(overlaps), schemes.OVERLAPS)
    if in_workbook:
        registry.library("xlsxwriter", "tables")  # Refused now, and not after the work.
    if chosen.name == output_names.WORKBOOK:
        items = iter(items)
        first = list(islice(items, 1))
        items = chain(first, items)
        if first and not first[0].predicted:  # A person's labels are written so as to read back.
            chosen = registry.writable()["csv"]
    checked: Iterator[Any]
    if chosen.of_documents:
        checked = (numbered(each, n) for n, each in enumerate(documents_of(items), 1))
    else:
        checked = (s for x in items for s in (x.sentences if isinstance(x, Document) else [x]))
    if chosen.has_tags:
        checked = (_fitting(item, chosen, overlaps) for item in checked)
    try:
        if chosen.rows and in_workbook:
            name = chosen.name if chosen.of_documents else "tokens"
            workbook.save(chosen.rows(checked), os.fspath(path), name)
        elif chosen.rows:
            _write_table(chosen.rows(checked), path, reads_back=not chosen.of_documents)
        elif chosen.save:
            chosen.save(checked, os.fspath(path))
        elif chosen.write:
            with output(path, escape_codes=chosen.drives_terminal) as out:
                if chosen.heading and inputs:
                    checked = headings.headed(checked, chosen.heading, out, inputs)
                chosen.write(checked, out)
    except UnicodeEncodeError as error:
        bad = excerpt(error.object[error.start : error.end])
        raise UserError(f"Cannot write {path}: {error.encoding} cannot hold {bad}.") from error


def wants_documents(path: PathLike, format: str | None) -> bool:
    """Whether what is to be written so should be read with `documents`."""
    return output_format(path, format).of_documents


def _write_table(rows: Iterable[Row], path: PathLike, reads_back: bool) -> None:
    """A file that a spreadsheet opens has a byte-order mark, by which Excel knows it for UTF-8."""
    for_sheet = os.fspath(path).lower().endswith((".csv", ".tsv"))
    with output(path) as out:
        out.write("\ufeff" * for_sheet)
        tabs = extension_of(path) == ".tsv"
        table_text.write(rows, out, tabs=tabs, as_text=for_sheet and not reads_back)


def _fitting(
    item: Sentence | Document, format: registry.Format, keep: str | None
) -> Sentence | Document:
    """`item` with the entities to `keep`. What `format` would lose or invent is refused."""
    _check_gaps(item, format)
    if (format.has_overlaps and not keep) or len(item.entities or ()) < 2:
        return item
    if isinstance(item, Document):
        return item.changed(entities=_flat({e.span: e for e in item.entities}, keep))
    spans = {entity.token_span: entity for entity in entities_of(item)}
    if not schemes.overlap(list(spans)):
        return item
    if not keep:
        both = next((a, b) for a, b in pairwise(spans) if a.end > b.start)
        raise UserError(
            f"{item.file and f'{item.file}, line {item.line}: '}"
            f"{' overlaps '.join(excerpt(spans[span].text) for span in both)}, and the "
            f"{format.name} format cannot hold both. Choose which to keep with "
            '`overlaps="outer"` or `overlaps="inner"`. Or write `format="jsonl"`, which holds all.'
        )
    kept = _flat(spans, keep)
    return item.changed(entities=kept, tags=schemes.encode([e.token_span for e in kept], len(item)))


def _check_gaps(item: Sentence | Document, format: registry.Format) -> None:
    document = item if isinstance(item, Document) else item.document
    if document is None or format.has_gaps or not document.partial_gaps:
        return
    gaps = document.partial_gaps if isinstance(item, Document) else token_gaps(item)
    if gaps and not (format.has_unknown and document.has_spans and not any(g.label for g in gaps)):
        name = "A text" if document.id is None else f"Document {document.id}"
        raise UserError(
            f"{item.file and f'{item.file}, line {item.line}: '}{name} is only partly labelled, "
            f'which the {format.name} format cannot say. Write it with `format="documents"`.'
        )


def _flat(entities: dict[Span, Entity], keep: str | None) -> list[Entity]:
    return [entities[span] for span in schemes.flat(list(entities), keep or "outer")]


def _checked(item: Sentence | Document, number: int) -> Sentence | Document:
    if isinstance(item, Document):
        return as_document(item, number)
    if not isinstance(item, Sentence):
        raise UserError(f"Item {number} must be a Sentence, not {excerpt(str(item))}.")
    tokens = as_tokens(item)
    for kind, tags in (("tags", item.tags), ("POS tags", item.columns.get("pos"))):
        rule = f"Sentence {number} must have a list of {kind}"
        if tags is not None and len(as_strings(tags, rule)) != len(tokens):
            raise UserError(
                f"Sentence {number}, {excerpt(' '.join(tokens))}, has {len(tokens)} tokens but "
                f"{len(tags)} {kind}. Give one for each token, or None."
            )
    return item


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
