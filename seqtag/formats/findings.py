"""The workbook of what a tagger found: a sheet each of names, entities and documents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seqtag.formats import entities, names
from seqtag.formats.parts import mentions, workbook
from seqtag.formats.parts.mentions import Mention
from seqtag.formats.registry import Format
from seqtag.text.document import Document


def save(documents: Iterable[Document], path: str) -> None:
    """Writes the three sheets in one pass. The last also lists documents with nothing in them."""
    with workbook.sheets(path) as add:
        paged, found = mentions.of(documents)
        name_sheet = add("names", names.header(paged))
        entity_sheet = add("entities", entities.header(paged))
        document_sheet = add("documents", ["id", "names", "entities"])

        def listed(id: str, own: Iterable[Mention]) -> Iterator[Mention]:
            for each in own:
                entity_sheet.add(entities.row(id, each, paged))
                yield each

        for id, own in found:
            before = entity_sheet.count
            rows = names.rows_of(id, listed(id, own), paged)
            for row in rows:
                name_sheet.add(row)
            document_sheet.add([id, len(rows), entity_sheet.count - before])


FORMAT = Format("xlsx", (".xlsx",), save=save, of_documents=True, has_unknown=True)
