"""PDF, which is read for its text in reading order, with its comments, fields and attachments."""

from __future__ import annotations

from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.paged import extraction
from seqtag.formats.parts import attachments
from seqtag.formats.registry import Format, library
from seqtag.system import confined, limits
from seqtag.system.errors import UserError
from seqtag.text.document import Document


def read(file: InputFile) -> Iterator[Document]:
    """The file as one document with its `pages`, and then its attachments."""
    library("pypdfium2", "documents")
    with file.binary() as stream:
        source = file.own_path() or stream.read()
    try:
        found = confined.call(extraction.extract, source, file.name, limits.TEXT_CHARACTERS)
    except confined.Stopped as error:
        raise UserError(
            f"{file.name} is damaged, or is over the limit of {limits.CONFINED_BYTES:,} bytes "
            f"unpacked or {limits.CONFINED_SECONDS} seconds of reading. Split it, or save it again."
        ) from error
    if not (found.text or found.attachments):
        cause = next(iter(found.unread), None)
        raise UserError(f"{file.name}{f': {cause}' if cause else ' has no text.'}")
    for cause, pages in found.unread.items():
        file.skip(f"{file.name}, page {_ranges(pages)}: {cause}")
    yield Document(found.text, file.text_id()).changed(pages=found.pages)
    yield from attachments.read(file, found.attachments)


def _ranges(pages: list[int]) -> str:
    firsts = sorted(set(pages) - {page + 1 for page in pages})
    lasts = sorted(set(pages) - {page - 1 for page in pages})
    return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))


FORMAT = Format(
    "pdf", (".pdf",), read=read, has_tags=False, opens=lambda start: start.startswith(b"%PDF-")
)
