"""doccano's JSON Lines for sequence labelling, with relations or intents or alone."""

from __future__ import annotations

import json
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, offset_units, records, standoff, unchecked
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document

_LISTS = ("label", "labels", "entities", "annotations")  # It depends on the version and project.
_KEYS = ("start_offset", "end_offset", "label")
# doccano takes these for its own, and would lose a field of that name, or the text itself.
_RESERVED = {*_LISTS, "data", "relations", "cats", "Comments", "cls", "#line_number"}
_RESERVED |= {"filename", "upload_name", "example_uuid"}


def _lists(record: dict[str, Any]) -> list[str]:
    """The keys that hold spans. A list of a text's classes holds strings instead."""
    has_slots = "cats" in record
    return [
        key
        for key in _LISTS
        if isinstance(record.get(key), list)
        and (key != "entities" or "relations" in record or has_slots or record[key])
        and all(
            _KEYS[0] in span
            if isinstance(span, dict)
            else isinstance(span, list) and (key in _LISTS[:2] or has_slots)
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
        used = [*lists, "relations", "Comments", *unchecked.KEYS]
        document = records.document(file, number, record, _text_key(record), used)
        if file.labelled and not lists:
            file.tally["text(s) with no list of spans left out"] += 1
            continue
        # Beside our guesses, any other list is the input's own, which was passed on as a field.
        guessed = file.predicted and unchecked.BY in record and "label" in lists
        lists = ["label"] if guessed else _lists(record) or lists
        spans = [span for k in lists for span in standoff.stated(file, number, record[k], _KEYS)]
        unchanged = unchecked.are_in_record(record, _apart(span[:3] for span in spans))
        document = standoff.completed(file, number, document, spans, utf16=True)
        yield unchecked.exported(document, unchanged)


def _order(span: Sequence[Any]) -> tuple[int, int, str]:
    return span[0], -span[1], span[2]


def _apart(spans: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    """Those that doccano's import keeps in a project that allows no overlap."""
    kept: list[Sequence[Any]] = []
    for start, end, label in sorted(spans, key=_order):
        if not kept or kept[-1][1] <= start:
            kept.append((start, end, " ".join(label.split())))
    return kept


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes one object for each document. doccano has no predictions, so metadata marks them.

    doccano imports nothing if a row lacks another's key, so the rows wait until all are known.
    """
    blanks: dict[str, Any] = {}
    any_labelled = False
    with tempfile.TemporaryFile("w+", encoding="utf-8") as rows:
        for document in documents:
            row = _row(document)
            blanks |= dict.fromkeys(row, "")
            any_labelled |= document.is_labelled
            rows.write(json_records.dumps(row) + "\n")
        blanks["label"] = None if any_labelled else []
        if "text_start" in blanks:
            blanks["text_start"] = 0
        rows.seek(0)
        out.writelines(json_records.dumps(blanks | json.loads(row)) + "\n" for row in rows)


def _row(document: Document) -> dict[str, Any]:
    edges = [edge for entity in document.entities for edge in entity.span[1:]]
    units = iter(offset_units.to_utf16(document.text, edges))
    spans = sorted(([next(units), next(units), e.label] for e in document.entities), key=_order)
    own: dict[str, Any] = {"label": spans} if document.is_labelled else {}
    if document.predicted:
        own |= unchecked.fields(_apart(spans))
    fields = {}
    for name, value in document.fields.items():
        while name in _RESERVED or name in fields:
            name = f"input_{name}"
        # Among numbers, doccano makes a null into NaN, which its database refuses.
        missing = value is None or (isinstance(value, float) and not math.isfinite(value))
        fields[name] = "" if missing else value
    return records.with_its_text(document.changed(fields=fields), **own)


FORMAT = Format("doccano", (), recognise, read, write, of_documents=True, marks_guesses=True)
