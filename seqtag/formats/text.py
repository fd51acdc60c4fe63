"""Raw text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Fit, Format
from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence

_DETACHED = re.compile(r" [.,](?=\s|$)")  # French has a space before its other marks.
_ATTACHED = re.compile(r"[^\W\d]{2}([,!?;:)](?=\s|$)|\.\s*$)|[a-z]{5}\. ")


def recognise(file: InputFile) -> Fit:
    """Any file may be text. One that is named so is, unless it shows its tokens or its tags."""
    is_text = file.is_named_as_prose and not is_tokenised(file) and not _has_token_lines(file)
    return Fit.NAME if is_text else Fit.POSSIBLE


def is_tokenised(file: InputFile) -> bool:
    """Whether nearly all commas and full stops stand apart from their words."""
    sample = [line[:10_000].lstrip() for line in file.head[:500]]
    detached = sum(len(_DETACHED.findall(line)) for line in sample)
    return detached > 10 * sum(len(_ATTACHED.findall(line)) for line in sample)


def _has_token_lines(file: InputFile) -> bool:
    """Whether these are sentences with a token on each line, and not a list of names."""
    lines = [line[:10_000].strip() for line in file.head[:2000]]
    words = [line for line in lines if line and not line.startswith(("# ", "-DOCSTART-"))]
    odd = sum(len(word.split()) > 1 or bool(_ATTACHED.search(word)) for word in words)
    return 20 * odd < len(words) and ("." in words or "\n\n" in "\n".join(lines).strip())


def read(file: InputFile) -> Iterator[Document]:
    """The file as one document, or a huge one as several parts."""
    if file.head[0].startswith("{\\rtf"):
        raise UserError(f"{file.name} is an RTF file. Save it as .docx or as plain text.")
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


FORMAT = Format("text", recognise=recognise, read=read, write=write, has_tags=False)
