"""A table with one row for each entity, which is safe to open in a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from seqtag.formats.registry import Format
from seqtag.formats.sheet import csv_line, guard
from seqtag.text.document import Document


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes CSV. The offsets count from the start of the document that the id names."""
    out.write("id,start,end,label,text,confidence\n")
    for document in documents:
        name = guard(str(document.id))
        for entity in document.entities:
            offsets = (document.text_start + offset for offset in entity.span[1:])
            confidence = "" if entity.confidence is None else f"{entity.confidence:.4f}"
            cells = name, *offsets, guard(entity.label), guard(entity.text), confidence
            out.write(csv_line(cells))


FORMAT = Format("entities", write=write, of_documents=True)
