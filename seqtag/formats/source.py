"""What every format's reader is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from seqtag.system import limits
from seqtag.system.errors import UserError, error_at
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting


@dataclass
class Source:
    """A file that is being read.

    Attributes:
        name: Its name, for messages.
        head: The lines to infer the layout from: all of them, unless the file is streamed.
        rest: The lines after those.
        labelled: Whether tags are wanted. If so, they must be there.
        tag_column: The user's choice: a number from 1, or a column's name.
        notes: Where a reader records its choices.
        line_of_tag: Where each distinct tag first occurs.
    """

    name: str
    head: list[str]
    rest: Iterator[str]
    labelled: bool
    tag_column: str | None = None
    notes: list[str] = field(default_factory=list)
    line_of_tag: dict[str, int] = field(default_factory=dict)
    splitting: Splitting = field(default_factory=Splitting)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number."""
        return enumerate(chain(self.head, self.rest), 1)

    def error(self, line: int, problem: str) -> UserError:
        """An error about one of the file's lines."""
        return error_at(self.name, line, problem)

    def add(self, sentence: Sentence, line: int, token: str, tag: str | None) -> None:
        """Appends the token found on `line` to `sentence`."""
        if not sentence.tokens:
            sentence.line = line
            sentence.tags = None if tag is None else []
        elif len(sentence.tokens) >= limits.SENTENCE_TOKENS:
            raise self.error(
                sentence.line,
                f"this sentence has over {limits.SENTENCE_TOKENS:,} tokens. Split it.",
            )
        sentence.tokens.append(token)
        if tag is not None and sentence.tags is not None:
            sentence.tags.append(tag)
            self.line_of_tag.setdefault(tag, line)
