"""HTML: a page is read for its visible text, and written with the entities highlighted."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats import highlighting
from seqtag.formats.input_file import InputFile
from seqtag.formats.parts.visible_text import visible_text
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import NoTags, UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, entities_of

_EXTENSIONS = (".html", ".htm")
_OPENING = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype html|html[^>]*>\s*<)", re.IGNORECASE
)
_DRAWN = re.compile(r"<(?:img|i?frame|script|embed|object)\b", re.IGNORECASE)


def recognise(file: InputFile) -> Fit:
    """Whether the file opens as a page does, or is named as one and opens with a tag."""
    opening = "".join(line[:1000] for line in file.head[:50])
    named = file.extension in _EXTENSIONS
    if _OPENING.match(opening) or (named and opening.lstrip().startswith("<")):
        return Fit.DIALECT
    return Fit.NAME if named else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """The page as one document."""
    if file.labelled:
        raise NoTags(f"{file.name} is an HTML page, which has no labels.")
    markup = file.text()
    if not (text := visible_text(markup, file.name)) and _DRAWN.search(markup):
        raise UserError(f"{file.name} has no text, but only pictures, frames or scripts.")
    yield Document(text, file.text_id())


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a paragraph for each sentence."""
    with highlighting.page(out, "Tagged text"):
        for sentence in sentences:
            out.write(highlighting.paragraph(sentence, entities_of(sentence)))


def heading(id: str) -> str:
    """What stands above a document's paragraphs."""
    return f'<h2 dir="auto">{html.escape(id)}</h2>\n'


FORMAT = Format("html", _EXTENSIONS, recognise, read, write, heading=heading)
