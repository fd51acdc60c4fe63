"""JSON Lines of whole documents: each one's id, other fields, text and entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.formats.source import Source
from seqtag.text.document import documents_of
from seqtag.text.sentence import Entity, Sentence


def recognise(source: Source) -> Fit:
    """Whether the records have `entities` by offset, and are no other tool's."""
    sample = json_records.sample(source) if source.labelled else []
    lists = [r["entities"] for r in sample if isinstance(r.get("entities"), list)]
    others = any("tokens" in r or "relations" in r or "answer" in r for r in sample)
    others |= any(isinstance(e, dict) and "start" not in e for each in lists for e in each)
    return Fit.DIALECT if lists and not others else Fit.NO


def read(source: Source) -> Iterator[Sentence]:
    """The sentences of each text, tagged with its entities."""
    for number, record in json_records.objects(source):
        document = records.document(source, number, record, used=["entities"])
        if source.labelled and "entities" not in record:
            source.tally['text(s) without "entities" left out'] += 1
            continue
        spans = standoff.marks(source, number, record.get("entities"))
        yield from standoff.sentences(source, number, document, spans)


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes one object for each document."""
    for document in documents_of(sentences):
        own = {}
        if any(sentence.tags is not None for sentence in document.sentences):
            own["entities"] = [_entity(entity) for entity in document.entities]
        out.write(json_records.dumps(records.with_its_text(document, **own)) + "\n")


def _entity(entity: Entity) -> dict[str, Any]:
    values = {key: getattr(entity, key) for key in ("label", "text", "start", "end")}
    return values | (
        {} if entity.confidence is None else {"confidence": round(entity.confidence, 4)}
    )


FORMAT = Format("documents", (), recognise, read, write, of_documents=True)
