"""spaCy's DocBin, which spaCy itself reads and writes."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff, unchecked
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Format, library
from seqtag.system import atomic
from seqtag.system.errors import UserError, excerpt
from seqtag.text.document import Document, Gap
from seqtag.text.gaps import merged

_GROUP = "sc"  # Where spaCy's span categorizer looks.


def read(file: InputFile) -> Iterator[Document]:
    """Each Doc, with its own tokens. `tag_column` takes a span group for `ents`."""
    path, spacy = file.on_disk(), library("spacy", "spacy")
    file.unit = "document"
    try:
        stored = spacy.tokens.DocBin(store_user_data=True).from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise UserError(f"{file.name} is not a DocBin, or is damaged ({error}).") from error
    for number, doc in enumerate(stored.get_docs(spacy.vocab.Vocab()), 1):
        fields = {key: value for key, value in doc.user_data.items() if isinstance(key, str)}
        marks = {key: fields.pop(key, None) for key in unchecked.KEYS}
        document = Document(doc.text, fields.pop("id", file.next_id()), fields)
        spans = _spans(file, number, doc) if file.labelled else []
        if spans is None:
            file.tally["document(s) left out, as none of their tokens is annotated"] += 1
            continue
        starts = [s.start_char for s in doc.sents] if doc.has_annotation("SENT_START") else None
        stated = [StatedSpan(span.start_char, span.end_char, span.label_) for span in spans]
        words = [token.text for token in doc]
        standoff.completed(file, number, document, stated, words=words, sentence_starts=starts)
        if file.labelled and file.tag_column is None and doc.has_annotation("ENT_IOB"):
            missing = (token for token in doc if not token.ent_iob and token.text.strip())
            document.gaps = merged((Gap(t.idx, t.idx + len(t)) for t in missing), document.text)
        guessed = unchecked.are_in_record(marks, (entity.span for entity in document.entities))
        yield document.changed(predicted=file.labelled and guessed)


def _spans(file: InputFile, number: int, doc: Any) -> Any:
    if file.tag_column in doc.spans:
        return doc.spans[file.tag_column]
    if file.tag_column is not None:
        groups = excerpt(", ".join(doc.spans))
        raise file.error(number, f"it has no span group {file.tag_column!r}, but {groups}.")
    if doc.spans.get(_GROUP) and {*map(_place, doc.ents)} <= {*map(_place, doc.spans[_GROUP])}:
        return doc.spans[_GROUP]
    return doc.ents if doc.has_annotation("ENT_IOB") else None


def _place(span: Any) -> tuple[str, int, int]:
    return span.label_, span.start, span.end


def save(documents: Iterable[Document], path: str) -> None:
    """Writes a Doc for each document, with its id and fields as `user_data`.

    `ents` cannot overlap, so if the entities do, a span group has them all.
    """
    spacy = library("spacy", "spacy")
    stored, vocab = spacy.tokens.DocBin(store_user_data=True), spacy.vocab.Vocab()
    for document in documents:
        words, spaces, starts = _words(document)
        doc = spacy.tokens.Doc(vocab, words=words, spaces=spaces, sent_starts=starts)
        if document.is_labelled:
            found = (doc.char_span(e.start, e.end, e.label) for e in document.entities)
            spans = [span for span in found if span]
            outer = spacy.util.filter_spans(spans)
            doc.set_ents(outer, missing=_missing(doc, document, outer), default="outside")
            if len(doc.ents) < len(spans):
                doc.spans[_GROUP] = spans
        marks = unchecked.fields(e.span for e in document.entities) if document.predicted else {}
        record = records.of(document, {**records.start_of(document), **marks})
        doc.user_data = json.loads(json_records.dumps(record))
        stored.add(doc)
    with atomic.replacing(path) as draft:
        stored.to_disk(draft)


def _missing(doc: Any, document: Document, entities: list[Any]) -> list[Any]:
    """Each token that is in a gap and in no entity, as a span."""
    size, known = len(document.text), {token.i for entity in entities for token in entity}
    edges = ((max(gap.start, 0), min(gap.end, size)) for gap in document.partial_gaps)
    spans = (doc.char_span(a, b, alignment_mode="expand") for a, b in edges if a < b)
    return [doc[i : i + 1] for i in {token.i for span in spans for token in span or ()} - known]


def _words(document: Document) -> tuple[list[str], list[bool], list[bool]]:
    """The tokens, whether a space follows each, and whether it opens a sentence."""
    view = document.changed(is_record=False).sentences
    openings = {0, *(sentence.text_start - document.text_start for sentence in view)}
    tokens = list(standoff.spaced_tokens(document, view))
    words = [document.text[start:end] for start, end, _ in tokens]
    return words, [spaced for _, _, spaced in tokens], [start in openings for start, _, _ in tokens]


FORMAT = Format(
    "spacy",
    (".spacy",),
    read=read,
    save=save,
    of_documents=True,
    has_unknown=True,
    marks_guesses=True,
)
