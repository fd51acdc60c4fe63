"""A Word document, read as if its tracked changes were accepted."""

from __future__ import annotations

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import attachments
from seqtag.formats.registry import Format, library
from seqtag.system import unpacking
from seqtag.system.errors import UserError
from seqtag.text.document import Document

# The kinds of part that hold text, in the order that it is given in.
_STORIES = (
    *("header", "officeDocument", "diagramData", "chart"),
    *("footnotes", "endnotes", "comments", "footer"),
)
_EMBEDDED = ("aFChunk", "oleObject", "package")
# A text box is stored twice, and the second is the Fallback. `rt` is a guide to pronunciation.
_UNSEEN = {"Fallback", "del", "moveFrom", "pPr", "rPr", "rt", "numCache"}
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, ValueError)


def read(file: InputFile) -> Iterator[Document]:
    """Its headers, body, notes, comments and footers as one document, and then what is embedded."""
    package = library("docx.package", "documents").Package
    try:
        with file.binary() as stream:
            unpacking.check_zip(file.name, stream, lambda part: "/media/" not in part)
            parts = _parts(package.open(stream))
        stories = (_story(part) for kind in _STORIES for part in parts.get(kind, ()))
        text = "\n\n".join(dict.fromkeys(filter(None, stories)))  # Sections repeat a header.
    except UserError:
        raise
    except (*_DAMAGE, RuntimeError, AttributeError) as error:
        problem = "is not a Word document, or is damaged or has a password."
        raise UserError(f"{file.name} {problem} Save it again as .docx, with none.") from error
    embedded = [part for kind in _EMBEDDED for part in parts.get(kind, ())]
    if not text and not embedded:
        if "image" in parts:
            raise UserError(f"{file.name}: its text is a picture, as in a scan. Run OCR on it.")
        raise Empty(f"{file.name} is empty.")
    yield Document(text, file.text_id())
    yield from attachments.read(file, ((posixpath.basename(p.partname), p.blob) for p in embedded))


def _parts(package: Any) -> dict[str, list[Any]]:
    """The parts of each kind. The workbook behind a chart is left out, as is all that is linked."""
    found: dict[str, list[Any]] = {}
    owners = [package]
    for owner in owners:
        for link in owner.rels.values():
            kind = posixpath.basename(link.reltype)
            if not link.is_external and link.target_part not in found.setdefault(kind, []):
                found[kind].append(link.target_part)
                owners += [link.target_part] if kind in _STORIES and kind != "chart" else []
    if "word" not in found["officeDocument"][0].content_type:
        raise ValueError("it is another program's file")
    return found


def _story(part: Any) -> str:
    root = getattr(part, "element", None)
    if root is None:
        root = library("docx.oxml", "documents").parse_xml(part.blob)
    paragraphs: list[list[str]] = [[]]
    _gather(root, paragraphs[0], paragraphs)
    return "\n\n".join(filter(None, ("".join(each).strip() for each in paragraphs)))


def _gather(element: Any, own: list[str], paragraphs: list[list[str]]) -> None:
    """Adds the text below `element` to its `own` paragraph. A text box's comes after that."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name == "t":
            own.append(child.text or "")
        elif name == "v":  # A label in a chart.
            paragraphs.append([child.text or ""])
        elif name == "p":
            paragraphs.append([])
            _gather(child, paragraphs[-1], paragraphs)
        elif name in _MARKS:
            own.append(_MARKS[name])
        elif name not in _UNSEEN:
            _gather(child, own, paragraphs)


FORMAT = Format("docx", (".docx", ".docm", ".dotx"), read=read, has_tags=False)
