"""The one route from documents to their entities: split, predict, and put together again.

A `Search` then adds repeated names to what the model found, and applies the rules.

The work goes in parcels, which any process can do. A network's sums depend slightly on its batch.
Parcels depend on the input alone, so the result is the same to the last digit wherever they go.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from seqtag.text import tokenising
from seqtag.text.corpus import with_entities_of
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting

_PARCEL_CHARACTERS, _PASSAGE_CHARACTERS = 100_000, 10_000
_PER_TOKEN, _PER_PIECE = 6, 20  # What these count for, in characters.


class Passage(NamedTuple):
    """Whole sentences of a document's text, with the offset and the line that they start at."""

    text: str
    start: int
    line: int


Parcel = list[Passage | Sentence]
Tagged = list[list[Sentence]]  # The sentences of each piece of a parcel.
Annotate = Callable[[Iterable[Sentence]], Iterable[Sentence]]


def predicted(
    documents: Iterable[Document], tag_each: Callable[[Iterator[Parcel]], Iterable[Tagged]]
) -> Iterator[Document]:
    """Each document with the entities found. `tag_each` maps `tag` over parcels, in order."""
    waiting: deque[tuple[Document, int]] = deque()

    def pieces() -> Iterator[Passage | Sentence]:
        before = None
        for document in documents:
            own = _pieces(document, before)
            before = own[-1]
            waiting.append((document, len(own)))
            yield from own

    done: Tagged = []
    for sentences in chain.from_iterable(tag_each(_parcels(pieces()))):
        done.append(sentences)
        if len(done) == waiting[0][1]:
            found = with_entities_of(waiting.popleft()[0], list(chain.from_iterable(done)))
            found.predicted, found.gaps, done = True, (), []
            yield found


def tag(annotate: Annotate, splitting: Splitting, parcel: Parcel) -> Tagged:
    """Splits a parcel's text, and annotates its sentences."""
    split = [
        tokenising.sentences_in(piece.text, splitting, piece.start, piece.line)
        if isinstance(piece, Passage)
        else [piece]
        for piece in parcel
    ]
    for sentences in split:
        for sentence in sentences[1:]:
            sentence.continues = True
    done = list(annotate(chain.from_iterable(split)))
    for sentence in done:
        sentence.continues = False
    tagged = iter(done)
    return [list(islice(tagged, len(sentences))) for sentences in split]


def untagged(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """In place of a model, where none of its types is wanted."""
    return (s.changed(tags=["O"] * len(s), entities=[], predicted=True) for s in sentences)


def _pieces(document: Document, before: Passage | Sentence | None) -> Parcel:
    """At least one. A document itself stays here, as it may be large."""
    if document.tokens_given and document.tokenised:
        first, *rest = document.tokenised
        # Some tools open every export with one mark, so a file's first document may be none.
        place = first.file, first.document_number
        same = isinstance(before, Sentence) and (before.file, before.document_number) == place
        opening = first.changed(document=None, continues=same and first.document_number > 1)
        return [opening, *(each.changed(document=None, continues=True) for each in rest)]
    pieces = [Passage("", document.text_start, document.line)]
    if len(document.text) <= _PASSAGE_CHARACTERS:
        return [pieces[0]._replace(text=document.text)]
    for line, text in tokenising.passages(document.text, document.line):
        last = pieces[-1]
        if len(last.text) < _PASSAGE_CHARACTERS:
            pieces[-1] = Passage(last.text + text, last.start, last.line)
        else:
            pieces.append(Passage(text, last.start + len(last.text), line))
    return [*pieces]


def _parcels(pieces: Iterable[Passage | Sentence]) -> Iterator[Parcel]:
    parcel: Parcel = []
    size = 0
    for piece in pieces:
        if size >= _PARCEL_CHARACTERS:
            yield parcel
            parcel, size = [], 0
        parcel.append(piece)
        size += _PER_PIECE + (
            len(piece.text) if piece.text is not None else _PER_TOKEN * len(piece)
        )
    yield parcel
