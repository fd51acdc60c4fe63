"""A table with one row for each entity, which is safe to open in a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from seqtag.formats.registry import Format
from seqtag.formats.sheet import csv_line, guard
from seqtag.text.document import documents_of, span_of
from seqtag.text.sentence import Sentence


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes CSV. The offsets count from the start of the document that the id names."""
    out.write("id,start,end,label,text,confidence\n")
    for document in documents_of(sentences):
        name = guard(str(document.id))
        for entity in document.entities:
            offsets = (document.text_start + offset for offset in span_of(entity))
            confidence = "" if entity.confidence is None else f"{entity.confidence:.4f}"
            cells = name, *offsets, guard(entity.label), guard(entity.text), confidence
            out.write(csv_line(cells))


FORMAT = Format("entities", write=write, of_documents=True)
