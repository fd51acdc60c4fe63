"""Documents, and the way between them and their sentences."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from seqtag.text import schemes, tokenising
from seqtag.text.sentence import Entity, Sentence
from seqtag.text.splitting import Splitting


@dataclass
class Document:
    """A text, with what names it and what was found in it.

    Attributes:
        text: The text as it was given.
        id: Its record's id, else its file's path below the folder, else its number from 1.
        fields: The rest of its record, which is passed on untouched.
        entities: `start` and `end` count code points of `text`, and `token_start` and `token_end`
            count through all of the sentences. Each token is one if the tags are not spans.
        sentences: The sentences that were tagged.
        text_start: Where `text` starts, if it is a part of the document that `id` names.
    """

    text: str
    id: str | int | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    entities: list[Entity] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list, repr=False, compare=False)
    text_start: int = field(default=0, repr=False)


def sentences_of(document: Document, splitting: Splitting, line: int = 1) -> list[Sentence]:
    """The sentences of a text that starts on `line`. A blank text has one, with no tokens."""
    found = tokenising.tokenise(document.text, language=splitting)
    found = found or [Sentence([], line=1, text="", offsets=[])]
    for sentence in found:
        sentence.document = document
        sentence.line += line - 1
        sentence.text_start += document.text_start
    return found


def documents_of(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """The documents that `sentences` make up, with their entities.

    A sentence stands alone if it has no document, or if the rest of that does not come with it.
    """
    for number, run in enumerate(_runs(sentences), 1):
        origin = run[0].document
        if origin is not None and _is_whole(origin, run):
            yield _joined(origin, run, number)
            continue
        for sentence in map(with_text, run):
            part = Document(sentence.text or "")
            if origin is None:
                sentence = dataclasses.replace(sentence, text_start=0)
            else:
                part.id, part.fields = origin.id, origin.fields
                part.text_start = sentence.text_start
            yield _joined(part, [sentence], number)


def _runs(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    run: list[Sentence] = []
    for sentence in sentences:
        if run and (sentence.document is None or sentence.document is not run[0].document):
            yield run
            run = []
        run.append(sentence)
    if run:
        yield run


def _is_whole(document: Document, run: list[Sentence]) -> bool:
    position = 0
    for sentence in run:
        start = sentence.text_start - document.text_start
        if sentence.text is None or start < position or document.text[position:start].strip():
            return False
        position = start + len(sentence.text)
    return not document.text[position:].strip()


def _joined(document: Document, run: list[Sentence], number: int) -> Document:
    entities, tokens = [], 0
    for sentence in run:
        shift = sentence.text_start - document.text_start
        for found in marks_of(sentence):
            first, end = found.token_start, found.token_end
            own = sentence.entity(found.label, first, end)
            start, stop = (shift + offset for offset in span_of(own))
            place = first + tokens, end + tokens, found.confidence, start, stop
            entities.append(Entity(own.label, own.text, *place))
        tokens += len(sentence)
    name = number if document.id is None else document.id
    return dataclasses.replace(document, id=name, entities=entities, sentences=run)


def span_of(entity: Entity) -> tuple[int, int]:
    """The offsets of an entity that has a text around it, as a document's always has."""
    assert entity.start is not None and entity.end is not None
    return entity.start, entity.end


def marks_of(sentence: Sentence) -> list[Entity]:
    """A sentence's entities, or every token of a token-level task."""
    tags = sentence.tags or []
    if not schemes.are_span_tags(tags):
        return [sentence.entity(tag, i, i + 1) for i, tag in enumerate(tags)]
    return sentence.entities or [sentence.entity(*span) for span in schemes.spans(tags)]


def with_text(sentence: Sentence) -> Sentence:
    """`sentence`, with its tokens joined by spaces as its text if it has none."""
    if sentence.text is not None and sentence.offsets is not None:
        return sentence
    offsets, position = [], 0
    for token in sentence.tokens:
        offsets.append((position, position + len(token)))
        position += len(token) + 1
    return dataclasses.replace(sentence, text=" ".join(sentence.tokens), offsets=offsets)
