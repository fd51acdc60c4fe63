"""GLiNER's training data: tokens, and spans by token whose end is included."""

from __future__ import annotations

from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.registry import Fit, Format
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, with_text

_TOKENS, _SPANS = "tokenized_text", "ner"


def recognise(file: InputFile) -> Fit:
    """Whether the records have GLiNER's key for tokens."""
    has_tokens = any(isinstance(r.get(_TOKENS), list) for r in json_records.sample(file))
    return Fit.TOOL if has_tokens else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """A document of one sentence for each record."""
    for number, record in json_records.objects(file):
        tokens = records.strings(file, number, record, _TOKENS)
        sentence = with_text(Sentence(tokens))
        offsets, spans = sentence.offsets or [], []
        if file.labelled and record.get(_SPANS) is None:
            file.tally[f'text(s) without "{_SPANS}" left out'] += 1
            continue
        for span in standoff.stated(file, number, record[_SPANS] if file.labelled else []):
            if not 0 <= span.start <= span.end < len(tokens):
                where = f"the {span.label} span from token {span.start} to {span.end}"
                problem = f"{where} is not among its {len(tokens)} tokens. The end is included."
                raise file.error(number, problem)
            spans.append(span._replace(start=offsets[span.start][0], end=offsets[span.end][1]))
        record = record | {_TOKENS: sentence.text}
        document = records.document(file, number, record, _TOKENS, [_SPANS])
        yield standoff.completed(file, number, document, spans, words=tokens, sentence_starts=[])


FORMAT = Format("gliner", recognise=recognise, read=read)
