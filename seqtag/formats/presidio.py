"""The samples of Presidio's data generator and evaluator."""

from __future__ import annotations

from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document

_KEYS = ("start_position", "end_position", "entity_type")


def recognise(file: InputFile) -> Fit:
    """Whether the records have a `full_text` and `spans`."""
    found = any({"full_text", "spans"} <= r.keys() for r in json_records.sample(file))
    return Fit.TOOL if found else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """Each text with its spans."""
    for number, record in json_records.objects(file):
        document = records.document(file, number, record, "full_text", ["spans"])
        if file.labelled and record.get("spans") is None:
            file.tally["text(s) with no list of spans left out"] += 1
            continue
        given = record["spans"] if file.labelled else []
        spans = standoff.stated(file, number, given, _KEYS, quote_key="entity_value")
        yield standoff.completed(file, number, document, spans)


FORMAT = Format("presidio", recognise=recognise, read=read)
