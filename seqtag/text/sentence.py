"""Sentences, entities and corpora."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqtag.text.document import Document


@dataclass(frozen=True)
class Entity:
    """A span that a tagger found.

    `token_end` and `end` are exclusive. `start` and `end` are character offsets in the `text` of
    the sentence or document that holds it, and are None if there is none. `confidence` is the
    chance that this exact span is right: the CRF's probability, once calibrated.
    """

    label: str
    text: str
    token_start: int
    token_end: int
    confidence: float | None = None
    start: int | None = None
    end: int | None = None


@dataclass
class Sentence:
    """Tokens, with whatever else is known of them.

    Attributes:
        tokens: The words.
        tags: One for each token, IOB2 for spans. None if the sentence is unlabelled.
        columns: The file's other columns by name. Parts of speech are under "pos".
        line: Where the sentence starts in its file, from 1; 0 if it has no file.
        text: The raw text that the tokens were cut from.
        offsets: Each token's (start, end) in `text`.
        text_start: Where `text` starts in its document or file, in characters.
        entities: What a tagger found.
        document: The document that it was cut from, if that is kept.
        breaks: If this is a record of several sentences, the first token of each later one.
    """

    tokens: list[str]
    tags: list[str] | None = None
    columns: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)
    line: int = field(default=0, repr=False, compare=False)
    text: str | None = field(default=None, repr=False, compare=False)
    offsets: list[tuple[int, int]] | None = field(default=None, repr=False, compare=False)
    text_start: int = field(default=0, repr=False, compare=False)
    entities: list[Entity] | None = field(default=None, repr=False, compare=False)
    document: Document | None = field(default=None, repr=False, compare=False)
    breaks: tuple[int, ...] = field(default=(), repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.tokens)

    def entity(self, label: str, first: int, end: int, confidence: float | None = None) -> Entity:
        """The entity over tokens `first` to `end`, with its text as the user wrote it.

        Example:
            >>> [sentence] = seqtag.tokenise("We left New York.")
            >>> entity = sentence.entity("LOC", 2, 4)
            >>> entity.text, entity.start, entity.end
            ('New York', 8, 16)
        """
        if self.text is None or self.offsets is None:
            return Entity(label, " ".join(self.tokens[first:end]), first, end, confidence)
        start, stop = self.offsets[first][0], self.offsets[end - 1][1]
        return Entity(label, self.text[start:stop], first, end, confidence, start, stop)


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


Tokens = Sequence[str]


def tags_of(sentences: Iterable[Sentence]) -> list[list[str]]:
    """The tags of labelled sentences."""
    return [sentence.tags or [] for sentence in sentences]
