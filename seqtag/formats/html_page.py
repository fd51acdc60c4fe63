"""A self-contained HTML page, with the entities highlighted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from seqtag.formats import highlighting
from seqtag.formats.registry import Format
from seqtag.text.sentence import Sentence, entities_of


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a paragraph for each sentence."""
    with highlighting.page(out, "Tagged text"):
        for sentence in sentences:
            out.write(highlighting.paragraph(sentence, entities_of(sentence)))


FORMAT = Format("html", (".html", ".htm"), write=write)
