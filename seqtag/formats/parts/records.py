"""Records of named fields, whichever file holds them: tokens with their tags, or a raw text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import unchecked, unread_spans
from seqtag.system.errors import NoTags, excerpt
from seqtag.text import alignment, schemes
from seqtag.text.document import Document
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, with_text

Record = Mapping[str, Any]

TAG_KEYS = ("tags", "ner_tags", "labels")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(file: InputFile, records: Iterable[tuple[int, Record]]) -> Iterator[Sentence | Document]:
    """A sentence for each numbered record of tokens, and a document for each of raw text."""
    for i, (number, record) in enumerate(records):
        has_tokens = _has_tokens(record) and file.text_column is None
        if has_tokens or (file.labelled and i):
            yield _tokenised(file, number, record)
        elif file.labelled:
            raise NoTags(f'{file.name} has no tags. Each record needs "tokens" and "tags".')
        else:
            yield document(file, number, record)


def _has_tokens(record: Record) -> bool:
    """Beside a text, "tokens" may be another program's count of them."""
    return "tokens" in record and (isinstance(record["tokens"], list) or "text" not in record)


def key_of(record: Collection[str], name: str) -> str | None:
    """The key that is `name`, or else that differs from it only in case and blanks."""
    alike = (key for key in record if key.strip().lower() == name.strip().lower())
    return name if name in record else next(alike, None)


def _required(file: InputFile, number: int, record: Record, name: str, setting: str) -> str:
    key = key_of(record, name)
    if key is None:
        keys = excerpt(", ".join(record), 200)
        problem = f"the record has no {excerpt(name)}; it has {keys}. Name one with `{setting}`."
        raise file.error(number, problem)
    return key


def document(
    file: InputFile, number: int, record: Record, text_key: str = "text", used: Collection[str] = ()
) -> Document:
    """The record's text, with its id and its other fields but those `used`."""
    key = _required(file, number, record, file.text_column or text_key, "text_column")
    text = "" if record[key] is None else record[key]
    if not isinstance(text, str):
        raise file.error(number, f"{excerpt(key)} must be text, not {_shown(text)}.")
    _check_unicode(file, number, [text])
    unread_spans.refuse(file, number, record, key)
    found = _named(file, number, record, text, {key, *used})
    found.is_record = True
    return found


def _named(file: InputFile, number: int, record: Record, text: str, used: set[str]) -> Document:
    key = key_of(record, "id")
    if file.id_column is not None:
        key = _required(file, number, record, file.id_column, "id_column")
    own, fallback = None if key is None else record[key], file.next_id()
    fields = {name: value for name, value in record.items() if name != key and name not in used}
    found = Document(text, fallback if own in (None, "") else own, fields)
    if type(fields.get("text_start")) is int:  # As `with_its_text` writes it.
        found.text_start = fields.pop("text_start")
    found.line = number
    return found


def attached(sentence: Sentence, document: Document) -> Sentence:
    """`sentence` as the given tokens of `document`, which has no others."""
    document.tokenised, document.tokens_given, document.line = [sentence], True, sentence.line
    return sentence.changed(document=document)


def _tokenised(file: InputFile, number: int, record: Record) -> Sentence:
    tokens = strings(file, number, record, "tokens")
    unread_spans.refuse(file, number, record, "text")
    sentence = Sentence([], [] if file.labelled else None, line=number)
    tags: list[str] | list[None] = [None] * len(tokens)
    used = {"tokens", "text", "entities"}
    if file.labelled:
        key = tag_key(file, record)
        tags = _tags(file, number, record, key)
        if len(tags) != len(tokens):
            raise file.error(number, f"{len(tokens)} tokens but {len(tags)} tags.")
        used |= {key, *unchecked.KEYS}
    for token, tag in zip(tokens, tags, strict=True):
        file.add(sentence, number, token, tag)
    sentence.predicted = file.labelled and _is_guessed(sentence, record)
    pos = record.get("pos")
    if isinstance(pos, list) and len(pos) == len(tokens) and file.tag_column != "pos":
        sentence.columns["pos"] = [str(tag) for tag in pos]
        used.add("pos")
    if not file.documents and used >= record.keys() and "text" not in record:
        return _with_overlaps(sentence, record)
    if isinstance(text := record.get("text"), str):
        sentence.text, sentence.offsets = text, alignment.offsets_of(tokens, text)
    sentence = with_text(sentence)
    origin = _named(file, number, record, sentence.text or "", used)
    sentence.text_start = origin.text_start
    return attached(_with_overlaps(sentence, record), origin)


def _listed_spans(sentence: Sentence, record: Record) -> list[Span]:
    spans = []
    listed = record.get("entities")
    for entity in listed if sentence.tags and isinstance(listed, list) else ():
        match entity:
            case {"label": str(label), "token_start": int(first), "token_end": int(end)}:
                spans += [Span(label, first, end)] if 0 <= first < end <= len(sentence) else []
    return spans


def _is_guessed(sentence: Sentence, record: Record) -> bool:
    """Whether the tags are a model's. If they differ from its entities, someone changed them."""
    if not unchecked.have_confidences(record.get("entities")):
        return record.get(unchecked.BY) == unchecked.PREDICTOR and "entities" not in record
    spans, tags = _listed_spans(sentence, record), sentence.tags
    return tags in (schemes.tags_for(spans, len(sentence)), [span.label for span in spans])


def _with_overlaps(sentence: Sentence, record: Record) -> Sentence:
    """Beside tags, which cannot hold entities that overlap, we write a list of them all."""
    if schemes.overlap(spans := _listed_spans(sentence, record)):
        sentence.entities = [sentence.entity(*span) for span in spans]
    return sentence


def tag_key(file: InputFile, keys: Collection[str]) -> str:
    """Which of `keys` holds the tags."""
    return file.tag_column or next((key for key in TAG_KEYS if key in keys), "tags")


def _tags(file: InputFile, number: int, record: Record, key: str) -> list[str]:
    """Names or class numbers, any of which may be null."""
    values = record.get(key)
    if not isinstance(values, list):
        return strings(file, number, record, key)
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int}:
        return file.class_numbers(number, values, _not_strings(key, values))
    if kinds - {str}:
        raise file.error(number, _not_strings(key, values))
    if any(value is not None and not value.strip() for value in values):
        raise file.error(number, "one of the tags is empty.")
    tags = [schemes.NO_TAG if value is None else value.strip() for value in values]
    _check_unicode(file, number, tags)
    return tags


def strings(file: InputFile, number: int, record: Record, key: str) -> list[str]:
    """The list of strings under `key`."""
    if key not in record:
        raise file.error(number, f'the object has no "{key}"; it has {excerpt(" ".join(record))}.')
    values = record[key]
    if isinstance(values, list) and all(isinstance(value, str) for value in values):
        _check_unicode(file, number, values)
        return values
    raise file.error(number, _not_strings(key, values))


def _not_strings(key: str, values: object) -> str:
    return f'"{key}" must be a list of strings, not {_shown(values)}.'


def _shown(value: object) -> str:
    return excerpt(json.dumps(value, default=str))


def _check_unicode(file: InputFile, number: int, values: list[str]) -> None:
    if _SURROGATE.search("".join(values)):
        raise file.error(number, "a \\u escape is half of a surrogate pair. Mend or remove it.")


def of(origin: Document, own: Record) -> dict[str, Any]:
    """A record to write: the id, the fields, and `own`. A field makes way as "input_NAME"."""
    record: dict[str, Any] = {"id": origin.id}
    for name, value in origin.fields.items():
        while name in own or name in record:
            name = f"input_{name}"
        record[name] = value
    return record | dict(own)


def with_its_text(origin: Document, **own: Any) -> dict[str, Any]:
    """`of` with the text, and with where that starts if it is a part of its document."""
    return of(origin, {"text": origin.text, **start_of(origin), **own})


def start_of(origin: Document) -> dict[str, int]:
    """The field that says where a text starts, if it is a later part of its document."""
    return {"text_start": origin.text_start} if origin.text_start else {}
