"""Raw text, which is split into sentences and tokens as it is read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats.registry import Fit, Format
from seqtag.formats.source import Source
from seqtag.text import tokenising
from seqtag.text.sentence import Sentence


def read(source: Source) -> Iterator[Sentence]:
    """The sentences of a text file."""
    return tokenising.split(source.exact_lines(), source.splitting)


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a sentence a line, without tags."""
    for sentence in sentences:
        out.write(" ".join((sentence.text or " ".join(sentence.tokens)).split()) + "\n")


FORMAT = Format("text", recognise=lambda _: Fit.POSSIBLE, read=read, write=write, has_tags=False)
