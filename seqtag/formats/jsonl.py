"""JSON Lines: one object a line, with `tokens` and `tags`, or with raw `text`."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.parts import json_records, records
from seqtag.formats.registry import Fit, Format
from seqtag.formats.source import Source
from seqtag.system.errors import NoTags
from seqtag.text.sentence import Sentence

_TAG_KEY = re.compile(f'"({"|".join(records.TAG_KEYS)})"')


def recognise(source: Source) -> Fit:
    """Whether the file opens with a JSON object, or is named as JSON Lines."""
    named = source.extension in (".jsonl", ".ndjson")
    return Fit.HEADER if named or json_records.opens(source) else Fit.NO


def read(source: Source) -> Iterator[Sentence]:
    """One sentence for each record; a record of raw text is one sentence however long."""
    if source.labelled and not source.tag_column and not any(map(_TAG_KEY.search, source.head)):
        raise NoTags(f'{source.name} has no tags. Each object needs "tokens" and "tags".')
    if source.streamed and not source.documents and "id" in "".join(source.head[:1]).split('"'):
        advice = 'Writing `format="documents"` keeps them, as does naming the `id_column`.'
        source.notes.append(f"the ids and other keys were left out. {advice}")
    return records.read(source, json_records.objects(source))


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes one object for each sentence, without the keys that it has no value for."""
    for sentence in sentences:
        record: dict[str, Any] = {"tokens": sentence.tokens, "tags": sentence.tags}
        record["pos"] = sentence.columns.get("pos")
        if sentence.text is not None:
            record |= {"text": sentence.text, "text_start": sentence.text_start}
        if sentence.entities is not None:
            record["entities"] = [_filled(dataclasses.asdict(e)) for e in sentence.entities]
        record = _filled(record)
        if sentence.document is not None:
            record = records.of(sentence.document, record)
        out.write(json_records.dumps(record) + "\n")


def _filled(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


FORMAT = Format("jsonl", (".jsonl", ".ndjson", ".json"), recognise, read, write)
