"""An Excel workbook, each of whose sheets is read as if it had been saved as CSV."""

from __future__ import annotations

from collections.abc import Generator, Iterator

from seqtag.formats import sheet
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import worksheets
from seqtag.formats.parts.worksheets import Worksheet
from seqtag.formats.registry import Format
from seqtag.system.errors import NoTags, UserError, excerpt
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """The rows of every sheet. One with no header that is known is skipped, if another has one."""
    file.unit = "row"
    with worksheets.opened(file) as sheets:
        several, readable, refusals = len(sheets) > 1, [], []
        for each in sheets:
            part = file.part(each.name if several else "", map(sheet.csv_line, each.rows()))
            try:
                readable.append((each, part, sheet.read(part)))
            except Empty:
                continue
            except UserError as refusal:
                refusals.append(refusal)
        if not readable:
            refusals.sort(key=lambda each: not isinstance(each, NoTags))
            raise refusals[0] if refusals else Empty(f"{file.name} is empty.")
        for cause in refusals:
            file.skip(cause)
        if not readable[1:]:
            readable[0][1].file_id = file.file_id
            yield from _calculated(*readable[0])
            return
        file.notes.append(f"the sheets {', '.join(repr(r[0].name) for r in readable)} are read")
        earlier: set[object] = set()
        for each, part, items in readable:
            earlier |= yield from _placed(each.name, _calculated(each, part, items), earlier)


def _calculated(
    worksheet: Worksheet, part: InputFile, items: Iterator[Sentence | Document]
) -> Iterator[Sentence | Document]:
    """A formula that was never calculated stands in its cell, but is no text, token or tag."""
    for item in items:
        cells = [item.text] if isinstance(item, Document) else [*item.tokens, *(item.tags or ())]
        if formula := next((cell for cell in cells if cell in worksheet.formulas), None):
            problem = f"the formula {excerpt(formula)} has no stored value."
            error = part.error(item.line, f"{problem} Open the file in Excel, and save it.")
            if isinstance(item, Sentence):
                raise error
            part.skip(error)
        else:
            yield item


def _placed(
    name: str, items: Iterator[Sentence | Document], earlier: set[object]
) -> Generator[Sentence | Document, None, set[object]]:
    """Says which sheet each text is on, in its id too if an `earlier` sheet has that."""
    ids: set[object] = set()
    for item in items:
        if isinstance(item, Document):
            ids.add(item.id)
            item.id = f"{name}:{item.id}" if item.id in earlier else item.id
            item.fields.setdefault("sheet", name)
        yield item
    return ids


FORMAT = Format("xlsx", (".xlsx", ".xlsm"), read=read)
