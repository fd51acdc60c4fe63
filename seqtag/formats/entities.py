"""A table with one row for each entity."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seqtag.formats.parts import mentions
from seqtag.formats.parts.mentions import Mention
from seqtag.formats.registry import Format, Row
from seqtag.text.document import Document


def header(paged: bool) -> Row:
    """The headings."""
    return ["id", "start", "end", "label", "text", "confidence"] + ["page"] * paged


def row(id: str, each: Mention, paged: bool) -> Row:
    """The row of an entity in the document `id`."""
    return [id, each.start, each.end, each.label, each.text, each.confidence, *[each.page] * paged]


def rows(documents: Iterable[Document]) -> Iterator[Row]:
    """The header, and then the entities in order."""
    paged, found = mentions.of(documents)
    yield header(paged)
    yield from (row(id, each, paged) for id, own in found for each in own)


FORMAT = Format("entities", rows=rows, of_documents=True)
