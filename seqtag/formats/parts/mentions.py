"""What the tables of entities and names are made from: each document's entities, in context."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import IO, NamedTuple

from seqtag.system.errors import UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Entity

_CONTEXT = 50  # Characters on each side.


class Mention(NamedTuple):
    """An entity. Its offsets count from the start of its document, even if that came in parts."""

    start: int
    end: int
    label: str
    text: str
    confidence: float | None
    page: int | None
    context: str


class _Part(NamedTuple):
    document: int
    id: str
    mentions: list[Mention]

    @property
    def is_paged(self) -> bool:
        return any(mention.page is not None for mention in self.mentions)


Found = Iterator[tuple[str, Iterator[Mention]]]


def of(documents: Iterable[Document]) -> tuple[bool, Found]:
    """Whether any entity has a page, and each document's id with its mentions.

    A table's header comes first, so the mentions wait in a temporary file until one has a page or
    all are seen. Those of standard input do not wait, since it may never end.
    """
    documents = iter(documents)
    first = next(documents, None)
    parts = _parts(chain([] if first is None else [first], documents))
    if first is not None and first.file == "standard input":
        head = next(parts)
        return head.is_paged, _joined(chain([head], parts if head.is_paged else _unpaged(parts)))
    waiting = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
    for part in parts:
        waiting.write(json.dumps(part) + "\n")
        if part.is_paged:
            return True, _joined(chain(_read_back(waiting), parts))
    return False, _joined(_read_back(waiting))


def _parts(documents: Iterable[Document]) -> Iterator[_Part]:
    number, last = 0, None
    for document in documents:
        name = str(document.id)
        number += not (document.text_start and name == last)
        yield _Part(number, last := name, [_mention(document, e) for e in document.entities])


def _mention(document: Document, entity: Entity) -> Mention:
    label, start, end = entity.span
    confidence = None if entity.confidence is None else round(float(entity.confidence), 4)
    page = entity.page
    context, shift = _context(document.text, start, end), document.text_start
    return Mention(shift + start, shift + end, label, entity.text, confidence, page, context)


def _context(text: str, start: int, end: int) -> str:
    """The span and the words around it, on one line. Text with no spaces is cut anywhere."""
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if text[max(start - 2 * _CONTEXT, 0) : start - len(before)].strip():
        before = "…" + before[before.find(" ", 0, _CONTEXT // 2) + 1 :]
    if text[end + _CONTEXT : end + 2 * _CONTEXT].strip():
        cut = after.rfind(" ", _CONTEXT // 2)
        after = (after if cut < 0 else after[:cut]) + "…"
    return " ".join((before + text[start:end] + after).split())


def _unpaged(parts: Iterable[_Part]) -> Iterator[_Part]:
    for part in parts:
        if part.is_paged:
            raise UserError(
                f"{part.id} has pages, but the table was begun without a column for them. Give "
                "standard input after the files."
            )
        yield part


def _read_back(waiting: IO[str]) -> Iterator[_Part]:
    with waiting:
        waiting.seek(0)
        for number, name, mentions in map(json.loads, waiting):
            yield _Part(number, name, [Mention(*each) for each in mentions])


def _joined(parts: Iterable[_Part]) -> Found:
    for (_, name), own in groupby(parts, lambda part: (part.document, part.id)):
        yield name, chain.from_iterable(part.mentions for part in own)
