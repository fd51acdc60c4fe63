"""JSON Lines: one object a line, with `tokens` and `tags`, or with raw `text`."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.registry import Fit, Format
from seqtag.formats.source import Source
from seqtag.system.errors import NoTags, excerpt
from seqtag.text import tokenising
from seqtag.text.sentence import Sentence

_TAG_KEYS = ("tags", "ner_tags", "labels")
_TAG_KEY = re.compile(f'"({"|".join(_TAG_KEYS)})"')
_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_SURROGATE = re.compile("[\ud800-\udfff]")


def recognise(source: Source) -> Fit:
    """Whether the file opens with a JSON object, or is named as JSON Lines."""
    named = source.extension in (".jsonl", ".ndjson")
    return Fit.HEADER if named or _OPENING.match("".join(source.head[:50])) else Fit.NO


def read(source: Source) -> Iterator[Sentence]:
    """One sentence for each record; a record of raw text is one sentence however long."""
    if source.labelled and not source.tag_column and not any(map(_TAG_KEY.search, source.head)):
        raise NoTags(f'{source.name} has no tags. Each object needs "tokens" and "tags".')
    if re.match(r"\s*\[\s*\{", "".join(source.head[:5])):
        raise source.error(1, "this opens a JSON array. Write one object a line, as JSON Lines.")
    for number, line in source.lines():
        if not line.strip().strip("\x1a"):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deeply nested")
            problem = f"not valid JSON ({cause}). Each line must hold one whole object."
            raise source.error(number, problem) from error
        if not isinstance(record, dict):
            raise source.error(number, 'each line must hold one object, such as {"tokens": []}.')
        if "tokens" not in record and not source.labelled and isinstance(record.get("text"), str):
            _check_unicode(source, number, [record["text"]])
            yield tokenising.as_one_sentence(record["text"], source.splitting, number)
        else:
            yield _sentence(source, number, record)


def _sentence(source: Source, number: int, record: dict[str, Any]) -> Sentence:
    tokens = _strings(source, number, record, "tokens")
    sentence = Sentence([], [] if source.labelled else None, line=number)
    tags: list[str] | list[None] = [None] * len(tokens)
    if source.labelled:
        key = source.tag_column or next((key for key in _TAG_KEYS if key in record), "tags")
        tags = [tag.strip() for tag in _strings(source, number, record, key)]
        if len(tags) != len(tokens):
            raise source.error(number, f"{len(tokens)} tokens but {len(tags)} tags.")
        if not all(tags):
            raise source.error(number, "one of the tags is empty.")
    for token, tag in zip(tokens, tags, strict=True):
        source.add(sentence, number, token, tag)
    pos = record.get("pos")
    if isinstance(pos, list) and len(pos) == len(tokens) and source.tag_column != "pos":
        sentence.columns["pos"] = [str(tag) for tag in pos]
    return sentence


def _strings(source: Source, number: int, record: dict[str, Any], key: str) -> list[str]:
    if key not in record:
        raise source.error(
            number, f'the object has no "{key}"; it has {excerpt(" ".join(record))}.'
        )
    values = record[key]
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        found = excerpt(json.dumps(values))
        raise source.error(number, f'"{key}" must be a list of strings, not {found}.')
    _check_unicode(source, number, values)
    return values


def _check_unicode(source: Source, number: int, values: list[str]) -> None:
    if _SURROGATE.search("".join(values)):
        raise source.error(number, "a \\u escape is half of a surrogate pair. Mend or remove it.")


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes one object for each sentence, without the keys that it has no value for."""
    for sentence in sentences:
        record: dict[str, Any] = {"tokens": sentence.tokens, "tags": sentence.tags}
        record["pos"] = sentence.columns.get("pos")
        if sentence.text is not None:
            record |= {"text": sentence.text, "text_start": sentence.text_start}
        if sentence.entities is not None:
            record["entities"] = [_filled(dataclasses.asdict(e)) for e in sentence.entities]
        out.write(json.dumps(_filled(record), ensure_ascii=False).translate(_LINE_BREAKS) + "\n")


# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _filled(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


FORMAT = Format("jsonl", (".jsonl", ".ndjson", ".json"), recognise, read, write)
