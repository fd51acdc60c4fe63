"""A self-contained HTML page, with the entities highlighted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from seqtag.formats import highlighting
from seqtag.formats.registry import Format
from seqtag.text.document import marks_of
from seqtag.text.sentence import Sentence


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a paragraph for each sentence."""
    with highlighting.page(out, "Tagged text"):
        for sentence in sentences:
            out.write(highlighting.paragraph(sentence, marks_of(sentence)))


FORMAT = Format("html", (".html", ".htm"), write=write)
