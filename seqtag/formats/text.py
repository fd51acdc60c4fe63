"""Raw text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Fit, Format
from seqtag.system import limits
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence


def read(file: InputFile) -> Iterator[Document]:
    """The file as one document, or a huge one as several parts."""
    name = file.text_id()
    held: list[str] = []
    first, start, size = 1, 0, 0
    for number, line in file.exact_lines():
        if size > limits.DOCUMENT_CHARACTERS * (1 if held and held[-1].isspace() else 2):
            yield Document("".join(held), name, text_start=start).changed(line=first)
            held, first, start, size = [], number, start + size, 0
        held.append(line)
        size += len(line)
    yield Document("".join(held), name, text_start=start).changed(line=first)


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a sentence a line, without tags."""
    for sentence in sentences:
        out.write(" ".join((sentence.text or " ".join(sentence.tokens)).split()) + "\n")


FORMAT = Format("text", recognise=lambda _: Fit.POSSIBLE, read=read, write=write, has_tags=False)
