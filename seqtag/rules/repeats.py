"""A document read as a whole: a name that a model is sure of once is found wherever it recurs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from seqtag.rules.names import NameIndex, is_mention, letters, token_places
from seqtag.system import limits
from seqtag.text.document import Document, located
from seqtag.text.sentence import Entity

# Both are chosen on dev sets. A repeat is right less often than the mention that it comes from.
SURE, _DISCOUNT = 0.7, 0.7
_SENTENCE_END = "\0"  # A piece that no name goes over.


def wholes(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Each document alone, but for the sentences of one that a column file marks out.

    Some tools open every export with one mark, so a file has documents only if it has a second.
    """
    for _, of_file in groupby(documents, key=lambda document: document.file):
        run: list[Document] = []
        size, is_marked = 0, False
        for document in of_file:
            ended = bool(run) and _number(document) != _number(run[0])
            is_marked |= ended
            if ended or size > limits.DOCUMENT_CHARACTERS:
                yield from [run] if is_marked else ([each] for each in run)
                run, size = [], 0
            if _number(document):
                run.append(document)
                size += len(document.text)
            else:
                yield [document]
        yield from [run] if is_marked and run else ([each] for each in run)


def _number(document: Document) -> int:
    given = document.tokenised if document.tokens_given else ()
    return given[0].document_number if given else 0


def spread(whole: Sequence[Document]) -> list[Document]:
    """The tagged parts of a document, with every mention of a name that is sure in any of them.

    A mention that the model missed is added, and one that it was less sure of gets the same type.
    """
    sure = _sure_names(whole)
    index = NameIndex((entity.text, entity.label) for entity in sure.values())
    return [_with_repeats(each, index, sure) for each in whole] if sure else list(whole)


def _sure_names(whole: Sequence[Document]) -> dict[str, Entity]:
    """By its letters, each name's surest mention, of the type that its sure mentions favour."""
    mentions: dict[str, list[Entity]] = {}
    for entity in (e for document in whole for e in document.entities if _confidence(e) >= SURE):
        if entity.text[1:] and not entity.text.islower() and any(map(str.isalpha, entity.text)):
            mentions.setdefault(letters(entity.text), []).append(entity)
    tokens = {t for x in whole for s in x.tokenised for t in s.tokens} if mentions else set()
    sure = {}
    for key, own in mentions.items():
        votes: dict[str, float] = defaultdict(float)
        for entity in own:
            votes[entity.label] += _confidence(entity)
        best = max(own, key=lambda each: (votes[each.label], _confidence(each)))
        if best.text.lower() == best.text or best.text.lower() not in tokens:  # Not Will by will.
            sure[key] = best
    return sure


def _with_repeats(document: Document, index: NameIndex, sure: dict[str, Entity]) -> Document:
    pieces = [x for sentence in document.tokenised for x in (*sentence.tokens, _SENTENCE_END)]
    if not (matches := sorted(index.matches(pieces), key=lambda match: match.start - match.end)):
        return document
    own = iter(token_places(document))
    places = [x for s in document.tokenised for x in (*islice(own, len(s)), (0, 0))]
    entities = {entity.span[1:]: entity for entity in document.entities}
    taken, changed = bytearray(len(document.text)), False
    for start, end in entities:
        taken[start:end] = b"\1" * (end - start)
    for first, last, [(name, label)] in matches:
        start, end = places[first][0], places[last - 1][1]
        if (there := entities.get((start, end))) and there.label == label:
            continue
        text, confidence = document.text[start:end], _confidence(sure[letters(name)])
        is_open = _confidence(there) < confidence if there else not any(taken[start:end])
        if is_open and not text.islower() and is_mention(name, text):
            entities[start, end] = Entity(
                label, text, None, None, confidence * _DISCOUNT, start, end
            )
            taken[start:end], changed = b"\1" * (end - start), True
    if not changed:
        return document
    return document.changed(entities=located(document, entities.values()))


def _confidence(entity: Entity) -> float:
    return entity.confidence or 0.0
