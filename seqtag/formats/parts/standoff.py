"""What the formats share that keep spans by offset, apart from their text."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import offset_units
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.system.errors import excerpt
from seqtag.text import alignment, tokenising
from seqtag.text.document import Document, located
from seqtag.text.sentence import Offsets, Sentence, part_of, with_text

SPAN_KEYS = ("start", "end", "label")


def stated(
    file: InputFile,
    number: int,
    spans: Any,
    keys: Sequence[str] = SPAN_KEYS,
    quote_key: str = "text",
) -> list[StatedSpan]:
    """The checked spans of a record. Each is [start, end, label], or an object with `keys`."""
    found = []
    for span in spans if isinstance(spans, list) else [spans] if spans else []:
        parts: Any = [span.get(key) for key in keys] if isinstance(span, dict) else span
        match parts:
            case [start, end, str(label), *_] if _whole(start) and _whole(end) and label.strip():
                quote = span.get(quote_key) if isinstance(span, dict) else None
                quote = quote if isinstance(quote, str) else None
                found.append(
                    StatedSpan(int(float(start)), int(float(end)), " ".join(label.split()), quote)
                )
            case _:
                shown = excerpt(json.dumps(span, ensure_ascii=False, default=str), 100)
                problem = f"the span {shown} needs two whole numbers and a label's name."
                raise file.error(number, problem)
    return found


def _whole(value: object) -> bool:
    """Whether this is a whole number, which a table's export may have written as 3.0 or "3"."""
    return re.fullmatch(r"-?[0-9]{1,12}", str(value).removesuffix(".0")) is not None


def completed(
    file: InputFile,
    number: int,
    document: Document,
    spans: Iterable[StatedSpan],
    *,
    utf16: bool | None = None,
    words: Iterable[str] | None = None,
    sentence_starts: Iterable[int] | None = None,
) -> Document:
    """The `document` of a record, with `spans` as its entities if labels are wanted.

    Args:
        utf16: For a tool whose offsets vary, whether they usually count UTF-16 units.
        words: The tool's own tokens, and `sentence_starts` the offsets of its own sentences.
    """
    text, document.line = document.text, number
    document.is_record = not file.labelled and words is None
    if file.labelled:
        spans = list(spans)
        if utf16 is not None:
            spans = offset_units.recounted(text, spans, utf16, file.tally)
        for span in spans:
            if not offset_units.fits(text, span):
                raise file.error(number, misfit(text, span))
            blank = not text[span.start : span.end].strip()
            file.tally["span(s) of white space alone left out"] += blank
        document.entities, document.gaps = located(document, (span[:3] for span in spans)), ()
    if offsets := alignment.offsets_of([word for word in words or () if word.strip()], text):
        if sentence_starts is None:
            ours = tokenising.sentences_in(text, file.splitting)
            sentence_starts = [sentence.text_start for sentence in ours]
        whole = Sentence([text[a:b] for a, b in offsets], None, {}, number, text, offsets)
        whole.text_start, starts = document.text_start, [start for start, _ in offsets]
        firsts = {0, len(offsets), *(bisect_left(starts, start) for start in sentence_starts)}
        document.tokenised = [part_of(whole, *edges) for edges in pairwise(sorted(firsts))]
        document.tokens_given = True
    return document


def misfit(text: str, span: StatedSpan) -> str:
    """What is wrong with a span that is not where its offsets say."""
    where = f"the {span.label} span at offsets {span.start} to {span.end}"
    if not 0 <= span.start <= span.end <= len(text):
        return f"{where} is not inside its text of {len(text)} characters. Mend or remove it."
    there = excerpt(text[span.start : span.end])
    return (
        f"{where} should be {excerpt(span.quote or '')}, but the text has {there} there. "
        "Use the text as it was when it was labelled."
    )


def place_of(document: Document) -> str:
    """What follows the name of a document's later part, in a format that has only names."""
    return f"-at-{document.text_start}" if document.text_start else ""


def token_offsets(document: Document, view: Sequence[Sentence]) -> Offsets:
    """Where each token of a document's `view` is in its text."""
    return [
        (shift + start, shift + end)
        for sentence in map(with_text, view)
        for shift in [sentence.text_start - document.text_start]
        for start, end in sentence.offsets or []
    ]


def spaced_tokens(document: Document, view: Sequence[Sentence]) -> Iterator[tuple[int, int, bool]]:
    """Tokens as spaCy and Prodigy have them: offsets, and whether one space follows.

    All other white space is in tokens of its own, so that the tokens spell the text.
    """
    text, position = document.text, 0
    tokens = [(start, end) for start, end in token_offsets(document, view) if start < end]
    for i, (start, end) in enumerate([*tokens, (len(text), len(text))]):
        following = tokens[i + 1][0] if i + 1 < len(tokens) else len(text)
        spaced = text.startswith(" ", end) and end < following
        yield from (t for t in [(position, start, False), (start, end, spaced)] if t[0] < t[1])
        position = end + spaced
