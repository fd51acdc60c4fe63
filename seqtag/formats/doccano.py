"""doccano's JSON Lines for sequence labelling, with or without relations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, offset_units, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document

_LISTS = ("label", "labels", "entities", "annotations")  # It depends on the version and project.
_KEYS = ("start_offset", "end_offset", "label")


def _lists(record: dict[str, Any]) -> list[str]:
    """The keys that hold spans. A list of a text's classes holds strings instead."""
    return [
        key
        for key in _LISTS
        if isinstance(record.get(key), list)
        and (key != "entities" or "relations" in record or record[key])
        and all(
            _KEYS[0] in span
            if isinstance(span, dict)
            else isinstance(span, list) and key in _LISTS[:2]
            for span in record[key]
        )
    ]


def _text_key(record: dict[str, Any]) -> str:
    return "data" if "text" not in record and "data" in record else "text"


def recognise(file: InputFile) -> Fit:
    """Whether the records have a text and spans as doccano writes them."""
    # With no labels wanted, a record with a "text" is plain JSON Lines.
    sample = [r for r in json_records.sample(file) if file.labelled or _text_key(r) == "data"]
    others = any({"tokens", "spans", "annotation_id"} & record.keys() for record in sample)
    others |= any(isinstance(record.get("data"), dict) for record in sample)
    classes = any(record.get("label") and not _lists(record) for record in sample)
    return Fit.TOOL if any(map(_lists, sample)) and not others and not classes else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """Each text with its spans."""
    for number, record in json_records.objects(file):
        lists = [name for name in _LISTS if isinstance(record.get(name), list)]
        used = [*lists, "relations", "Comments"]
        document = records.document(file, number, record, _text_key(record), used)
        if file.labelled and not lists:
            file.tally["text(s) with no list of spans left out"] += 1
            continue
        # Beside our guesses, any other list is the input's own, which was passed on as a field.
        guessed = file.predicted and "predicted_by" in record and "label" in lists
        lists = ["label"] if guessed else _lists(record) or lists
        spans = [span for k in lists for span in standoff.stated(file, number, record[k], _KEYS)]
        if file.labelled and not spans:
            file.tally["text(s) with no span taken to have no entity"] += 1
        yield standoff.completed(file, number, document, spans, utf16=True)


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes one object for each document. doccano has no predictions, so metadata marks them."""
    for document in documents:
        edges = [edge for entity in document.entities for edge in entity.span[1:]]
        units = iter(offset_units.to_utf16(document.text, edges))
        own: dict[str, Any] = {}
        if document.is_labelled:
            own["label"] = [[next(units), next(units), e.label] for e in document.entities]
        if document.predicted:
            own["predicted_by"] = standoff.PREDICTOR
        out.write(json_records.dumps(records.with_its_text(document, **own)) + "\n")


FORMAT = Format("doccano", (), recognise, read, write, of_documents=True)
