"""JSON Lines: one object a line, with `tokens` and `tags`, or with raw `text`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import NoTags
from seqtag.text import schemes
from seqtag.text.document import Document
from seqtag.text.sentence import Entity, Sentence, entities_of
from seqtag.text.unknown_tags import with_markers

_TAG_KEY = re.compile(f'"({"|".join(records.TAG_KEYS)})"')


def recognise(file: InputFile) -> Fit:
    """Whether the file opens with a JSON object, or is named as JSON Lines."""
    named = file.extension in (".jsonl", ".ndjson")
    return Fit.HEADER if named or json_records.opens(file) else Fit.NO


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """A sentence or a document for each record."""
    if file.labelled and not file.tag_column and not any(map(_TAG_KEY.search, file.head)):
        raise NoTags(f'{file.name} has no tags. Each object needs "tokens" and "tags".')
    return records.read(file, json_records.objects(file))


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes one object for each sentence, without the keys that it has no value for."""
    for sentence in sentences:
        record: dict[str, Any] = {"tokens": sentence.tokens, "tags": with_markers(sentence)}
        record["pos"] = sentence.columns.get("pos")
        if sentence.text is not None:
            record |= {"text": sentence.text, "text_start": sentence.text_start}
        entities = entities_of(sentence) if sentence.entities else sentence.entities
        if sentence.predicted or (entities and schemes.overlap([e.token_span for e in entities])):
            record["entities"] = [_entity(e, sentence.text_start) for e in entities or ()]
        record = _filled(record)
        if sentence.document is not None and sentence.document.id is not None:
            record = records.of(sentence.document, record)
        out.write(json_records.dumps(record) + "\n")


def _entity(entity: Entity, text_start: int) -> dict[str, Any]:
    """Its offsets are in the record's own text."""
    return _filled(vars(entity.moved(-text_start)))


def _filled(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


FORMAT = Format("jsonl", (".jsonl", ".ndjson", ".json"), recognise, read, write, has_unknown=True)
