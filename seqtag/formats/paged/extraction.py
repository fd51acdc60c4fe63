"""All that is asked of PDFium. It runs no script of a file's, and follows no link."""

from __future__ import annotations

import contextlib
import ctypes
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from seqtag.formats.paged import flow, layout
from seqtag.formats.paged.layout import Line, Paragraph, Word
from seqtag.system.errors import UserError

_PICTURE = "its text is a picture, as in a scan. Run OCR on the file."
_CIPHER = "its fonts do not say which letters they show. Run OCR on the file."
_DAMAGED = "it is damaged. Get the file again."
_XFA = "it is an XFA form, whose content is not on its pages. Print it to a new PDF."

_WORD = re.compile("[^\\s\0]+?(?:[\x02\ufffe]|(?=[\\s\0]|$))")  # PDFium's hyphens at a line's end.
_MARK = re.compile(r"(?<=\D)(?=\d{1,3}$)")
_HYPHENS = str.maketrans("\x02\ufffe", "--")
_NO_LETTER = re.compile("[\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_STAMP = 200  # A scan may have this many characters of text, such as a header or an exhibit number.
_DRAWN_LETTERS = 100  # So many shapes on a page with no text may be its letters.


class Extracted(NamedTuple):
    """A file's `text`, its `Document.pages`, the pages `unread` for each cause, and its files."""

    text: str
    pages: tuple[tuple[int, int], ...]
    unread: dict[str, list[int]]
    attachments: list[tuple[str, bytes]]


def extract(source: str | bytes, name: str, most: int) -> Extracted:
    """The content of a file, given as its path or its bytes, of at `most` so many characters."""
    import pypdfium2
    from pypdfium2 import raw

    try:
        pdf = pypdfium2.PdfDocument(source)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UserError(f"{name} is encrypted. Save a copy with no password.") from error
        raise UserError(f"{name} is not a PDF, or is damaged. Get the file again.") from error
    with contextlib.closing(pdf):
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise UserError(f"{name}: {_XFA}")
        reader = _Reader(pdf, raw)
        for number in range(1, len(pdf) + 1):
            try:
                with contextlib.closing(pdf[number - 1]) as page:
                    reader.read(page, number)
            except pypdfium2.PdfiumError:
                reader.unread.setdefault(_DAMAGED, []).append(number)
            if reader.characters > most:
                raise UserError(f"{name} has over the limit of {most:,} characters. Split it.")
        for i in range(pdf.count_attachments()):
            reader.attach(raw.FPDFDoc_GetAttachment(pdf, i))
    return Extracted(*flow.text_of(reader.paragraphs), reader.unread, reader.attachments)


class _Reader:
    def __init__(self, pdf: Any, raw: Any) -> None:
        self.paragraphs: list[Paragraph] = []
        self.unread: dict[str, list[int]] = {}
        self.attachments: list[tuple[str, bytes]] = []
        self.characters = 0
        self._pdf, self._raw = pdf, raw
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            pdf.init_forms(raw.FPDF_FORMFILLINFO(version=2))  # It is given no way to run scripts.

    def read(self, page: Any, number: int) -> None:
        glyphs = page.get_textpage()
        text = glyphs.get_text_range(errors="surrogatepass")
        if len(text) != (count := glyphs.count_chars()):  # We need a character for each glyph.
            codes = (self._raw.FPDFText_GetUnicode(glyphs, i) for i in range(count))
            text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self.characters += len(text)
        if len(_NO_LETTER.findall(text)) > max(len(text) / 10, 9):
            self.unread.setdefault(_CIPHER, []).append(number)
        else:
            if len(text) < _STAMP and self._is_picture(page, has_text=bool(text.strip())):
                self.unread.setdefault(_PICTURE, []).append(number)
            self.paragraphs += layout.paragraphs(layout.lines(self._words(glyphs, text)), number)
        notes = dict.fromkeys(filter(None, map(str.strip, self._notes(page))))
        self.paragraphs += [Paragraph([Line(note, 0, 0, 0, 0)], number) for note in notes]
        self.characters += sum(map(len, notes))

    def _words(self, glyphs: Any, text: str) -> Iterator[Word]:
        """Each word with its box, on the page turned upright."""
        handle, box_of, end = glyphs.raw, self._raw.FPDFText_GetLooseCharBox, 0
        first, last = self._raw.FS_RECTF(), self._raw.FS_RECTF()
        sample = range(0, len(text), len(text) // 9 + 1)
        angles = (self._raw.FPDFText_GetCharAngle(handle, i) for i in sample if text[i].isalnum())
        turns = Counter(round(angle / (math.pi / 2)) % 4 for angle in angles)
        turn = max(turns, key=turns.__getitem__, default=0)
        is_guessed = self._raw.FPDFText_IsGenerated  # PDFium puts a space in any gap.
        spaces = [match.start() for match in islice(re.finditer(" ", text), 0, 200, 3)]
        has_spaces = 4 * sum(is_guessed(handle, i) == 0 for i in spaces) > len(spaces)
        for match in _WORD.finditer(text):
            start = match.start()
            starts_line = start == end or "\n" in text[end:start]
            is_placed = has_spaces and start > end and is_guessed(handle, end) == 1
            end = match.end()
            box_of(handle, start, first)
            box_of(handle, end - 1, last)
            left, right = min(first.left, last.left), max(first.right, last.right)
            bottom, top = first.bottom, first.top
            if turn:
                bottom, top = min(bottom, last.bottom), max(top, last.top)
                for _ in range(turn):
                    left, right, bottom, top = -top, -bottom, left, right
            word = match[0] if match[0].isprintable() else _printable(match[0])
            if word[-1].isdigit() and not turn and last.bottom > bottom + (top - bottom) / 4:
                word = _MARK.sub(" ", word, count=1)  # A footnote's mark is no part of the name.
            yield Word(word, left, right, bottom, top - bottom, starts_line, is_placed)

    def _is_picture(self, page: Any, has_text: bool) -> bool:
        shapes, area = 0, 0.0
        for each in page.get_objects():
            shapes += each.type == self._raw.FPDF_PAGEOBJ_PATH
            if each.type == self._raw.FPDF_PAGEOBJ_IMAGE:
                while each.level:  # Its own bounds are not in the page's units.
                    each = each.container
                left, bottom, right, top = each.get_bounds()
                area += (right - left) * (top - bottom)
        if has_text:
            return area > page.get_width() * page.get_height() / 2
        return area > 0 or shapes > _DRAWN_LETTERS

    def _notes(self, page: Any) -> Iterator[str]:
        """The page's comments, and what is filled in on it."""
        raw, form = self._raw, self._pdf.formenv
        for i in range(raw.FPDFPage_GetAnnotCount(page)):
            note = raw.FPDFPage_GetAnnot(page, i)
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                self.attach(raw.FPDFAnnot_GetFileAttachment(note))
            if kind == raw.FPDF_ANNOT_WIDGET and form:
                buttons = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
                if raw.FPDFAnnot_GetFormFieldType(form, note) not in buttons:
                    yield _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
            elif kind == raw.FPDF_ANNOT_WIDGET:
                yield _string(raw.FPDFAnnot_GetStringValue, note, b"V")
            elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
                yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            raw.FPDFPage_CloseAnnot(note)

    def attach(self, attachment: Any) -> None:
        """Keeps an embedded file. One that is only linked to has no bytes."""
        size = ctypes.c_ulong()
        self._raw.FPDFAttachment_GetFile(attachment, None, 0, size)
        content = ctypes.create_string_buffer(size.value)
        self._raw.FPDFAttachment_GetFile(attachment, content, size.value, size)
        found = _string(self._raw.FPDFAttachment_GetName, attachment), content.raw
        if size.value and found not in self.attachments:
            self.attachments.append(found)


def _printable(word: str) -> str:
    """With real hyphens, and with the two halves of an emoji or a rare letter as one."""
    whole = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.translate(_HYPHENS)


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    get(*arguments, units, size)
    return re.sub("\r\n?", "\n", bytes(units).decode("utf-16-le", "replace").rstrip("\0"))
