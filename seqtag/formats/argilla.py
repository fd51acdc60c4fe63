"""Argilla 1's records for token classification: a text, its tokens, and spans by offset."""

from __future__ import annotations

from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document

_UNFINISHED = ("default", "edited", "discarded")


def recognise(file: InputFile) -> Fit:
    """Whether the records have an `annotation` beside a text and its tokens, and no tags."""
    for record in json_records.sample(file) if file.labelled else ():
        if {"text", "tokens", "annotation"} <= record.keys():
            return Fit.NO if records.tag_key(file, record) in record else Fit.TOOL
    return Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """Each text whose annotation is finished. Predictions are no labels."""
    for number, record in json_records.objects(file):
        words = records.strings(file, number, record, "tokens")
        document = records.document(file, number, record, used=["tokens", "annotation"])
        given = record.get("prediction") if file.predicted else None
        if given is None and str(record.get("status")).lower() not in _UNFINISHED:
            given = record.get("annotation")
        if file.labelled and given is None:
            file.tally["discarded, unfinished or unannotated record(s) left out"] += 1
            continue
        spans = standoff.stated(file, number, given if file.labelled else [])
        yield standoff.completed(file, number, document, spans, words=words)


FORMAT = Format("argilla", recognise=recognise, read=read)
