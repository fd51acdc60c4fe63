"""The training data of spaCy's scripts: pairs of a text and {"entities": [[start, end, type]]}."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document

_OPENING = re.compile(r'\s*(\[\s*){1,2}"(?:[^"\\]|\\.)*"\s*,\s*\{\s*"entities"')


def recognise(file: InputFile) -> Fit:
    """Whether the file opens with such a pair, in an array or on a line of its own."""
    opening = "".join(line[:100_000] for line in file.head[:20])
    return Fit.TOOL if _OPENING.match(opening) else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """Each text with its entities."""
    for number, pair in json_records.values(file):
        match pair:
            case [text, {"entities": entities}]:
                document = records.document(file, number, {"text": text})
                spans = standoff.stated(file, number, entities)
                yield standoff.completed(file, number, document, spans)
            case _:
                raise file.error(number, 'this is not a pair such as ["Hi", {"entities": []}].')


FORMAT = Format("spacy_json", recognise=recognise, read=read)
