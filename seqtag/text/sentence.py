"""Entities, and sentences: the view of a document as tokens and tags."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from seqtag.text import schemes
from seqtag.text.schemes import Span

if TYPE_CHECKING:
    from seqtag.text.document import Document

Tokens = Sequence[str]
Offsets = list[tuple[int, int]]


@dataclass(frozen=True)
class Entity:
    """A labelled span of a text. To make one for a `Document`, give its label and offsets.

    Attributes:
        token_start, token_end: Its tokens in the sentence or document that holds it, if known.
        confidence: The chance that this exact span is right, if a tagger found it.
        start, end: Its offsets in the text that was given, in code points. They are None in a
            sentence that was given as tokens alone. Both kinds of end are exclusive.
        page: The page that it starts on, from 1, if its document has pages, as a PDF does.

    Example:
        >>> ada = seqtag.Entity("PER", start=0, end=3)
        >>> seqtag.Document("Ada left.", entities=[ada]).entities[0].text
        'Ada'
    """

    label: str
    text: str = ""
    token_start: int | None = None
    token_end: int | None = None
    confidence: float | None = None
    start: int | None = None
    end: int | None = None
    page: int | None = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        """Its label and offsets, which an entity of a document always has."""
        assert self.start is not None and self.end is not None
        return Span(self.label, self.start, self.end)

    @property
    def token_span(self) -> Span:
        """Its label and tokens, which an entity of a sentence always has."""
        assert self.token_start is not None and self.token_end is not None
        return Span(self.label, self.token_start, self.token_end)

    def moved(self, characters: int, tokens: int = 0) -> Entity:
        """The same entity in a text that has that many more characters and tokens before it.

        Example:
            >>> seqtag.Entity("PER", start=0, end=3).moved(10).span
            Span(label='PER', start=10, end=13)
        """
        if not characters and not tokens:
            return self
        first, last, start, end = self.token_start, self.token_end, self.start, self.end
        if first is not None and last is not None:
            first, last = first + tokens, last + tokens
        if start is not None and end is not None:
            start, end = start + characters, end + characters
        return Entity(self.label, self.text, first, last, self.confidence, start, end, self.page)


@dataclass
class Sentence:
    """Tokens, with whatever else is known of them.

    Attributes:
        tokens: The words.
        tags: One for each token, IOB2 for spans. None if the sentence is unlabelled.
        columns: The file's other columns by name. Parts of speech are under "pos".
        line: Where the sentence starts in its `file`, from 1; 0 if it has no file.
        text: The raw text that the tokens were cut from.
        offsets: Each token's (start, end) in `text`.
        text_start: Where `text` starts in the text that was given, in characters.
        entities: Those that a tagger found, or that its document has here. They may overlap, and
            the tags then hold the longest. If you change the tags, the tags count.
        document: The document that it is a part of, if that is kept.
        breaks: If this is a record of several sentences, the first token of each later one.
        predicted: Whether a tagger gave the tags.
        document_number: Which document it is in, from 1, if a file of tokens marks them.
        continues: While it is being tagged, whether the sentence before is of the same document.
    """

    tokens: list[str]
    tags: list[str] | None = None
    columns: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)
    line: int = field(default=0, repr=False, compare=False)
    text: str | None = field(default=None, repr=False, compare=False)
    offsets: Offsets | None = field(default=None, repr=False, compare=False)
    text_start: int = field(default=0, repr=False, compare=False)
    entities: list[Entity] | None = field(default=None, repr=False, compare=False)
    document: Document | None = field(default=None, repr=False, compare=False)
    breaks: tuple[int, ...] = field(default=(), repr=False, compare=False)
    predicted: bool = field(default=False, repr=False, compare=False)
    file: str = field(default="", repr=False, compare=False)
    document_number: int = field(default=0, repr=False, compare=False)
    continues: bool = field(default=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.tokens)

    def changed(self, **changes: object) -> Sentence:
        """`dataclasses.replace`, at a fifth of its cost: tagging copies every sentence.

        Example:
            >>> seqtag.Sentence(["Ada"]).changed(tags=["B-PER"])
            Sentence(tokens=['Ada'], tags=['B-PER'])
        """
        copy = object.__new__(Sentence)
        vars(copy).update(vars(self), **changes)
        return copy

    def entity(self, label: str, first: int, end: int, confidence: float | None = None) -> Entity:
        """The entity over tokens `first` to `end`, with its text as the user wrote it.

        Example:
            >>> [_, sentence] = seqtag.tokenise("It rained. We left New York.")
            >>> entity = sentence.entity("LOC", 2, 4)
            >>> entity.text, entity.start, entity.end
            ('New York', 19, 27)
        """
        if self.text is None or self.offsets is None:
            return Entity(label, " ".join(self.tokens[first:end]), first, end, confidence)
        start, stop, shift = self.offsets[first][0], self.offsets[end - 1][1], self.text_start
        text = self.text[start:stop]
        return Entity(label, text, first, end, confidence, shift + start, shift + stop)


def are_guesses(entities: Iterable[Entity]) -> bool:
    """Whether any has a confidence, which a person's label does not."""
    return any(entity.confidence is not None for entity in entities)


def tags_of(sentences: Iterable[Sentence]) -> list[list[str]]:
    """The tags of labelled sentences."""
    return [sentence.tags or [] for sentence in sentences]


def entities_of(sentence: Sentence) -> list[Entity]:
    """A sentence's entities, or every token of a task that tags single tokens."""
    own, tags = sentence.entities, sentence.tags or []
    if own is not None and sentence.tags is None:
        return own
    if own is not None and schemes.tags_for([e.token_span for e in own], len(tags)) == tags:
        return own
    return [sentence.entity(*span) for span in schemes.units(tags, schemes.are_span_tags(tags))]


def with_text(sentence: Sentence) -> Sentence:
    """`sentence`, with its tokens joined by spaces as its text if it has none."""
    if sentence.text is not None and sentence.offsets is not None:
        return sentence
    offsets, end = [], -1
    for token in sentence.tokens:
        offsets.append((end + 1, end := end + 1 + len(token)))
    spelt = sentence.changed(text=" ".join(sentence.tokens), offsets=offsets)
    if sentence.entities:
        spelt.entities = [spelt.entity(*e.token_span, e.confidence) for e in sentence.entities]
    return spelt


def part_of(sentence: Sentence, first: int, end: int) -> Sentence:
    """Tokens `first` to `end` as a sentence with no tags."""
    columns = {name: column[first:end] for name, column in sentence.columns.items()}
    part = dataclasses.replace(sentence, tags=None, columns=columns, entities=None, breaks=())
    part.tokens = sentence.tokens[first:end]
    if sentence.text is not None and sentence.offsets:
        start, stop = sentence.offsets[first][0], sentence.offsets[end - 1][1]
        part.text, part.text_start = sentence.text[start:stop], sentence.text_start + start
        part.offsets = [(a - start, b - start) for a, b in sentence.offsets[first:end]]
    return part


def parts(sentence: Sentence) -> list[Sentence]:
    """The sentences of a record, which its `breaks` divide; or else the sentence itself."""
    if not sentence.breaks:
        return [sentence]
    return [part_of(sentence, *edges) for edges in pairwise([0, *sentence.breaks, len(sentence)])]


def joined(sentences: Sequence[Sentence], text: str, start: int) -> Sentence:
    """The tokens of `sentences` as one record of `text`, which begins at the offset `start`."""
    shifts = [sentence.text_start - start for sentence in sentences]
    return sentences[0].changed(
        tokens=[token for sentence in sentences for token in sentence.tokens],
        columns={},
        text=text,
        text_start=start,
        offsets=[
            (a + shift, b + shift)
            for sentence, shift in zip(sentences, shifts, strict=True)
            for a, b in sentence.offsets or ()
        ],
        breaks=tuple(accumulate(map(len, sentences[:-1]))),
    )
