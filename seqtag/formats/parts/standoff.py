"""What the formats share that keep spans by offset, apart from their text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from seqtag.formats.parts import records
from seqtag.formats.source import Source
from seqtag.system.errors import excerpt
from seqtag.text import alignment, offset_units, tokenising
from seqtag.text.alignment import Mark
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.word_boundaries import Offsets

PREDICTOR = "ssd-tf"  # The name that a model's guesses go under.
SPAN_KEYS = ("start", "end", "label")


def marks(source: Source, number: int, spans: Any, keys: Sequence[str] = SPAN_KEYS) -> list[Mark]:
    """The checked spans of a record. Each is [start, end, label], or an object with `keys`."""
    found = []
    for span in spans if isinstance(spans, list) else [spans] if spans else []:
        parts: Any = [span.get(key) for key in keys] if isinstance(span, dict) else span
        match parts:
            case [start, end, str(label), *_] if _whole(start) and _whole(end) and label.strip():
                quote = span.get("text") if isinstance(span, dict) else None
                quote = quote if isinstance(quote, str) else None
                found.append(
                    Mark(int(float(start)), int(float(end)), " ".join(label.split()), quote)
                )
            case _:
                shown = excerpt(json.dumps(span, ensure_ascii=False, default=str), 100)
                problem = f"the span {shown} needs two whole numbers and a label's name."
                raise source.error(number, problem)
    return found


def _whole(value: object) -> bool:
    """Whether this is a whole number, which a table's export may have written as 3.0 or "3"."""
    return re.fullmatch(r"-?[0-9]{1,12}", str(value).removesuffix(".0")) is not None


def sentences(
    source: Source,
    number: int,
    document: Document,
    spans: Iterable[Mark],
    *,
    utf16: bool | None = None,
    words: Iterable[str] | None = None,
    sentence_starts: Iterable[int] | None = None,
) -> list[Sentence]:
    """The sentences of a record's `document`, tagged with `spans` if tags are wanted.

    Args:
        utf16: For a tool whose offsets vary, whether they usually count UTF-16 units.
        words: The tool's own tokens, and `sentence_starts` the offsets of its own sentences.
    """
    text, spans = document.text, list(spans) if source.labelled else []
    if not source.labelled and words is None:
        return [records.unlabelled(source, number, document)]
    if utf16 is not None:
        spans = offset_units.recounted(text, spans, utf16, source.tally)
    for span in spans:
        if not offset_units.fits(text, span):
            raise source.error(number, misfit(text, span))
    ours = tokenising.as_one_sentence(text, source.splitting)
    offsets = ours.offsets or []
    if sentence_starts is None:
        sentence_starts = [offsets[first][0] for first in ours.breaks]
    theirs = None if words is None else alignment.offsets_of(words, text)
    found = alignment.tagged(document, theirs or offsets, sentence_starts, spans, source.tally)
    for sentence in found:
        sentence.line = number
        sentence.tags = sentence.tags if source.labelled else None
    return found or ([] if source.labelled else [records.unlabelled(source, number, document)])


def misfit(text: str, span: Mark) -> str:
    """What is wrong with a span that is not where its offsets say."""
    where = f"the {span.label} span at offsets {span.start} to {span.end}"
    if not 0 <= span.start <= span.end <= len(text):
        return f"{where} is not inside its text of {len(text)} characters. Mend or remove it."
    there = excerpt(text[span.start : span.end])
    return (
        f"{where} should be {excerpt(span.quote or '')}, but the text has {there} there. "
        "Use the text as it was when it was labelled."
    )


def is_predicted(document: Document) -> bool:
    """Whether a model gave the entities."""
    return any(sentence.entities is not None for sentence in document.sentences)


def is_labelled(document: Document) -> bool:
    """Whether the entities, even if there are none, were read from labelled data."""
    return not is_predicted(document) and any(s.tags is not None for s in document.sentences)


def place_of(document: Document) -> str:
    """What follows the name of a document's later part, in a format that has only names."""
    return f"-at-{document.text_start}" if document.text_start else ""


def token_offsets(document: Document) -> Offsets:
    """Where each of a document's tokens is in its text."""
    return [
        (shift + start, shift + end)
        for sentence in document.sentences
        for shift in [sentence.text_start - document.text_start]
        for start, end in sentence.offsets or []
    ]
