"""The document: a text that owns its entities. Sentences, tokens and tags are a view of it."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from seqtag.system.errors import UserError, excerpt
from seqtag.text import alignment, tokenising
from seqtag.text.schemes import Span
from seqtag.text.sentence import Entity, Sentence, are_guesses, joined
from seqtag.text.splitting import Splitting


class Gap(NamedTuple):
    """Where nobody has looked for entities: from `start` to `end`, for one `label` or for any.

    Example:
        >>> places_alone = seqtag.Document(
        ...     "Ada left Oslo", entities=[(9, 13, "LOC")], gaps=[seqtag.Gap(label="PER")]
        ... )
        >>> tagger.evaluate([places_alone])["precision"]
        100.0
    """

    start: int = 0
    end: int = sys.maxsize
    label: str | None = None

    def hides(self, span: Span) -> bool:
        """Whether `span` might be an entity that was not looked for.

        Example:
            >>> Gap(label="PER").hides(Span("LOC", 0, 4))
            False
        """
        return self.label in (None, span.label) and self.start < span.end and span.start < self.end


EVERYTHING = Gap()


@dataclass(init=False)
class Document:
    """A text, with what names it and the entities in it.

    Attributes:
        text: The text as it was given.
        id: Its record's id, else its file's path below the folder, else its number from 1.
        fields: The rest of its record, which is passed on untouched.
        entities: Its labelled spans in order, which may nest, overlap or cut a word. Give each as
            an `Entity` or as (start, end, label). Each token is one if the tags are not spans.
        gaps: What is not labelled. A text that is given no list of entities is all one gap, and
            one that is given an empty list has been found to have none.
        predicted: Whether a tagger found the entities.
        text_start: Where `text` starts, if it is a part of the document that `id` names.
        file: The path of the file that it was read from. An attachment has that of its e-mail.
        pages: For a PDF, each offset at which the page changes, with the new page's number. A
            footnote follows a paragraph that runs over it, so a number may come twice.

    Example:
        >>> spans = [(0, 9, "ORG"), (0, 4, "LOC")]
        >>> document = seqtag.Document("Oslo Bank shut. Ada left.", entities=spans)
        >>> [entity.text for entity in document.entities]
        ['Oslo Bank', 'Oslo']
        >>> [sentence.tags for sentence in document.sentences]
        [['B-ORG', 'I-ORG', 'O', 'O'], ['O', 'O', 'O']]
    """

    text: str
    id: str | int | None
    fields: dict[str, Any]
    entities: list[Entity]
    gaps: Sequence[Gap] = field(repr=False, compare=False)
    predicted: bool = field(default=False, repr=False, compare=False)
    text_start: int = field(default=0, repr=False)

    # Readers and taggers set these. They say how the text is viewed, and not what it holds.
    file = ""
    line = 1
    pages = ()  # type: Sequence[tuple[int, int]]
    has_spans = True  # If not, the tags of the view are the entities' labels themselves.
    is_record = False  # Its view is one sentence, so that one record of output answers it.
    tokens_given = False  # Its `tokenised` sentences came with it, and no tagger splits it anew.
    tokenised = ()  # type: Sequence[Sentence]

    def __init__(
        self,
        text: str,
        id: str | int | None = None,
        fields: dict[str, Any] | None = None,
        entities: Iterable[Entity | tuple[int, int, str]] | None = None,
        gaps: Iterable[Gap] = (),
        predicted: bool = False,
        text_start: int = 0,
    ) -> None:
        self.text, self.id, self.fields = text, id, {} if fields is None else fields
        self.entities = located(self, entities or ())
        self.gaps = (EVERYTHING,) if entities is None else tuple(gaps)
        self.predicted, self.text_start = predicted or are_guesses(self.entities), text_start

    @property
    def is_labelled(self) -> bool:
        """Whether a person or a tagger has looked for entities, even if there are none."""
        return bool(self.entities) or EVERYTHING not in self.gaps

    @property
    def partial_gaps(self) -> list[Gap]:
        """The gaps of a labelled document."""
        return [gap for gap in self.gaps if gap != EVERYTHING]

    @property
    def sentences(self) -> list[Sentence]:
        """A new view as sentences, whose tokens are cut where an entity starts or ends."""
        return self.view()

    def changed(self, **changes: object) -> Document:
        """A copy with other values, which keeps the rest of its view. Nothing is checked.

        Example:
            >>> seqtag.Document("Hi").changed(id=7).id
            7
        """
        other = object.__new__(type(self))  # `copy.copy` takes five times as long.
        vars(other).update(vars(self), **changes)
        if self.pages and "pages" not in changes and other.text != self.text:
            other.pages = ()
        if other.pages and not changes.keys().isdisjoint(("entities", "pages")):
            other.entities = [_with_page(entity, other.pages) for entity in other.entities]
        return other

    def split(self, splitting: Splitting) -> Document:
        """The document with the tokens that `splitting` gives, unless its own were given.

        Example:
            >>> seqtag.Document("well-made").split(Splitting(marks="-")).sentences[0].tokens
            ['well', '-', 'made']
        """
        if self.tokens_given:
            return self
        found = tokenising.sentences_in(self.text, splitting, self.text_start, self.line)
        return self.changed(tokenised=found)

    def view(self, cut: bool = True) -> list[Sentence]:
        """Its sentences, of which a blank text has one. None of them ends inside an entity.

        Args:
            cut: Cut the tokens to fit the entities. If not, an entity's tags cover whole tokens.

        Example:
            >>> document = seqtag.Document("Oslo-born", entities=[(0, 4, "LOC")])
            >>> document.view()[0].tokens, document.view(cut=False)[0].tokens
            (['Oslo', '-born'], ['Oslo-born'])
        """
        shift = self.text_start
        sentences = self.tokenised or self.split(Splitting()).tokenised
        sentences = sentences or [
            Sentence([], line=self.line, text="", offsets=[], text_start=shift)
        ]
        if self.is_record:
            sentences = [joined(sentences, self.text, shift).changed(line=self.line)]
        own = dict(document=self, file=self.file, predicted=self.predicted)
        if not self.is_labelled:
            return [each.changed(tags=None, entities=None, **own) for each in sentences]
        entities, view = [entity.moved(shift) for entity in self.entities], []
        for sentence, its in alignment.shared_out(sentences, entities, self.text, shift):
            sentence = alignment.cut(sentence, its) if cut else sentence
            view.append(alignment.tagged(sentence, its, self.has_spans))
            vars(view[-1]).update(own)
        return view


def located(document: Document, entities: Iterable[Entity | tuple[int, int, str]]) -> list[Entity]:
    """Checked entities, with their text and no white space at their edges, once each, in order.

    Of those that start together, the longest comes first.
    """
    found: dict[Span, Entity] = {}
    for given in entities:
        match given:
            case Entity(label=str(label), start=int(start), end=int(end)) | (
                int(start),
                int(end),
                str(label),
            ) if label and 0 <= start <= end <= len(document.text):
                entity = given if isinstance(given, Entity) else Entity(label)
            case _:
                raise UserError(
                    f"An entity of {_named(document)} needs a label, and a start and an end inside "
                    f"its {len(document.text):,} characters, unlike {excerpt(str(given), 200)}."
                )
        if entity.text and entity.text != document.text[start:end]:
            raise UserError(
                f"The entity {excerpt(entity.text)} is not at {start} to {end} of "
                f"{_named(document)}, which has {excerpt(document.text[start:end])} there."
            )
        start, end = alignment.stripped(document.text, start, end)
        if entity.text != (text := document.text[start:end]):
            entity = Entity(label, text, None, None, entity.confidence, start, end, entity.page)
        if text:
            found.setdefault(entity.span, _with_page(entity, document.pages))
    return [found[span] for span in sorted(found, key=lambda span: (span.start, -span.end))]


def _with_page(entity: Entity, pages: Sequence[tuple[int, int]]) -> Entity:
    if not pages or entity.start is None:
        return entity
    _, page = pages[max(bisect_right(pages, (entity.start, sys.maxsize)) - 1, 0)]
    return entity if entity.page == page else replace(entity, page=page)


def _named(document: Document) -> str:
    return (
        f"the text {excerpt(document.text)}" if document.id is None else f"document {document.id}"
    )
