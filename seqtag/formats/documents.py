"""JSON Lines of whole documents: each one's id, other fields, text and entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff, unchecked
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document, Gap
from seqtag.text.sentence import Entity


def recognise(file: InputFile) -> Fit:
    """Whether the records have `entities` by offset, and are no other tool's."""
    sample = json_records.sample(file) if file.labelled else []
    lists = [r["entities"] for r in sample if isinstance(r.get("entities"), list)]
    others = any("tokens" in r or "relations" in r or "answer" in r for r in sample)
    others |= any(isinstance(e, dict) and "start" not in e for each in lists for e in each)
    if file.predicted and len(lists) == len(sample) > 0 and not _are_others_guesses(sample):
        return Fit.WANTED  # Any other spans are the input's own, which were passed on as fields.
    return Fit.DIALECT if lists and not others else Fit.NO


def _are_others_guesses(sample: list[dict[str, Any]]) -> bool:
    marked = any("tokens" in record or "predicted_by" in record for record in sample)
    return marked or any(
        not isinstance(e, dict) or "start" not in e for r in sample for e in r["entities"]
    )


def read(file: InputFile) -> Iterator[Document]:
    """Each text with its entities."""
    for number, record in json_records.objects(file):
        document = records.document(
            file, number, record, used=["entities", "gaps", *unchecked.KEYS]
        )
        if file.labelled and "entities" not in record:
            file.tally['text(s) without "entities" left out'] += 1
            continue
        document.pages = _pages(document)
        spans = standoff.stated(file, number, record.get("entities"))
        document = standoff.completed(file, number, document, spans)
        if file.labelled:
            document.gaps = [_gap(file, number, gap) for gap in record.get("gaps") or ()]
            document.predicted = unchecked.have_confidences(record["entities"])
        yield document


def _pages(document: Document) -> list[tuple[int, int]]:
    """Takes them out of its fields. Another program's "pages", such as a count, stays a field."""
    given = document.fields.get("pages")
    if not isinstance(given, list) or not given:
        return []
    if not all(isinstance(each, list) and [*map(type, each)] == [int, int] for each in given):
        return []
    return sorted((offset, page) for offset, page in document.fields.pop("pages"))


def _gap(file: InputFile, number: int, given: Any) -> Gap:
    if isinstance(given, dict) and given.keys() <= set(Gap._fields):
        match gap := Gap(**given):
            case Gap(int(), int(), str() | None):
                return gap
    raise file.error(number, 'a gap has a "start" and an "end", a "label", or all three.')


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes one object for each document."""
    for document in documents:
        own: dict[str, Any] = {"pages": document.pages} if document.pages else {}
        if document.is_labelled:
            own["entities"] = [_entity(entity) for entity in document.entities]
        if gaps := document.partial_gaps:
            usual = Gap()._asdict().items()
            own["gaps"] = [dict(i for i in gap._asdict().items() if i not in usual) for gap in gaps]
        out.write(json_records.dumps(records.with_its_text(document, **own)) + "\n")


def _entity(entity: Entity) -> dict[str, Any]:
    values = {key: getattr(entity, key) for key in ("label", "text", "start", "end")}
    if entity.confidence is not None:
        values["confidence"] = round(entity.confidence, 4)
    return values if entity.page is None else values | {"page": entity.page}


FORMAT = Format("documents", (), recognise, read, write, of_documents=True, has_gaps=True)
