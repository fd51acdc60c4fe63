"""Text for a terminal: a sentence a line, with each entity as [text LABEL confidence]."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import IO

from seqtag.formats import highlighting
from seqtag.formats.registry import Format
from seqtag.text.sentence import Sentence


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes in colour, unless NO_COLOR is set."""
    colour = not os.environ.get("NO_COLOR")
    for sentence in sentences:
        out.write(highlighting.terminal_line(sentence, colour))


def heading(id: str) -> str:
    """Names a document as `head` names a file."""
    return f"==> {highlighting.printable(id)} <==\n"


FORMAT = Format("terminal", write=write, heading=heading, drives_terminal=True)
