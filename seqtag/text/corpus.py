"""Lists of sentences, and the way back from them to their documents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from seqtag.text import schemes
from seqtag.text.document import EVERYTHING, Document, located
from seqtag.text.gaps import in_characters, token_gaps
from seqtag.text.sentence import Entity, Sentence, are_guesses, entities_of, parts, with_text


class Corpus(list[Sentence]):
    """A list of sentences that remembers how its file was read.

    Attributes:
        name: The file's name.
        format: The format that it was read as.
        unit: What a sentence's `line` counts: "line", "record", "row" or "document".
        encoding: The encoding that it was read in.
        scheme: The file's own span scheme; None for token-level tags or no tags.
        repairs: How many spans were ill-formed in that scheme.
        notes: The choices that the reader made.
    """

    def __init__(self, sentences: Iterable[Sentence] = (), name: str = "") -> None:
        super().__init__(sentences)
        self.name = name
        self.format = ""
        self.unit = "line"
        self.encoding = ""
        self.scheme: str | None = None
        self.repairs = 0
        self.notes: list[str] = []

    @property
    def documents(self) -> list[Document]:
        """The documents that its sentences make up. Each sentence of a column file is one."""
        return list(documents_of(self))


def documents_of(items: Iterable[Sentence | Document]) -> Iterator[Document]:
    """The documents among `items`, and those that the sentences make up, as they are tagged now.

    A sentence stands alone if it has no document, or if the rest of that does not come with it.
    """
    run: list[Sentence] = []
    for item in items:
        if run and getattr(item, "document", None) is not run[0].document:
            yield from _documents(run)
            run = []
        if isinstance(item, Document):
            yield item
        elif item.document is None:
            yield _alone(item)
        else:
            run.append(item)
    yield from _documents(run)


def with_entities_of(document: Document, sentences: Sequence[Sentence]) -> Document:
    """`document` with the entities and the tokens of its `sentences`. Given tokens stay."""
    entities: list[Entity] = []
    tokens = 0
    for sentence in sentences:
        own = entities_of(sentence)
        if own and sentence.text is None:
            own = entities_of(with_text(sentence))
        entities += [entity.moved(-document.text_start, tokens) for entity in own]
        tokens += len(sentence)
    labelled = any(sentence.tags is not None for sentence in sentences)
    predicted = any(sentence.predicted for sentence in sentences) or are_guesses(entities)
    tags = set(chain.from_iterable(sentence.tags or () for sentence in sentences))
    if (has_spans := schemes.are_span_tags(tags)) and any(map(_has_a_blank_edge, entities)):
        entities = located(document, entities)
    return document.changed(
        entities=entities,
        gaps=(() if predicted else document.partial_gaps) if labelled else (EVERYTHING,),
        predicted=predicted,
        has_spans=has_spans,
        tokenised=document.tokenised if document.tokens_given else [*chain(*map(parts, sentences))],
    )


def _has_a_blank_edge(entity: Entity) -> bool:
    """A token that was given may be empty, or white space."""
    return not (entity.text[:1].strip() and entity.text[-1:].strip())


def _documents(run: Sequence[Sentence]) -> Iterable[Document]:
    origin = run[0].document if run else None
    return (
        [with_entities_of(origin, run)] if origin and _is_whole(origin, run) else map(_alone, run)
    )


def _spells_its_text(sentence: Sentence) -> bool:
    """Whether it has a text, which a caller has not left behind in changing the tokens."""
    text, offsets = sentence.text, sentence.offsets
    if text is None or offsets is None:
        return False
    return sentence.tokens == [text[start:end] for start, end in offsets]


def _is_whole(document: Document, run: Sequence[Sentence]) -> bool:
    position = 0
    for sentence in map(with_text, run):
        start = sentence.text_start - document.text_start
        if start < position or document.text[position:start].strip():
            return False
        if not (
            _spells_its_text(sentence) and document.text.startswith(sentence.text or "", start)
        ):
            return False
        position = start + len(sentence.text or "")
    return not document.text[position:].strip()


def _alone(sentence: Sentence) -> Document:
    origin, spelt = sentence.document, _spells_its_text(sentence)
    gaps = None
    if not spelt and sentence.text is not None:
        gaps, entities = token_gaps(sentence), sentence.entities if sentence.tags else None
        sentence = sentence.changed(text=None, offsets=None, entities=entities)
    document = Document(sentence.text or " ".join(sentence.tokens))
    document.file, document.line = sentence.file, sentence.line
    document.tokens_given, document.is_record = True, spelt and bool(sentence.breaks)
    if origin is None:
        entities = sentence.entities and [e.moved(-sentence.text_start) for e in sentence.entities]
        sentence = sentence.changed(text_start=0, entities=entities)
    document.tokenised = parts(sentence) if spelt else [sentence]
    if origin is None and sentence.tags is None and not sentence.entities:
        return document
    if origin is not None:
        start, end = sentence.text_start, sentence.text_start + len(document.text)
        document.id, document.fields, document.text_start = origin.id, origin.fields, start
        shift = start - origin.text_start
        document.gaps = [
            gap._replace(start=gap.start - shift, end=gap.end - shift)
            for gap in origin.partial_gaps
            if gap.start < shift + len(document.text) and shift < gap.end
        ]
        if gaps is not None:  # The text is not the one that the offsets were of.
            document.gaps = in_characters(sentence, gaps)
        if spelt:  # The entities may have cut the sentence's own tokens.
            document.tokens_given = origin.tokens_given
            given = [each for each in origin.tokenised if start <= each.text_start < end]
            document.tokenised = (origin.tokens_given and given) or document.tokenised
    return with_entities_of(document, [sentence])
