"""Files inside a file. Each is read in memory, and its name never leads to one on a disk."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator

from seqtag.formats import registry
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import worksheets
from seqtag.formats.registry import Fit
from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.text.document import Document


def read(file: InputFile, attached: Iterable[tuple[str, bytes]]) -> Iterator[Document]:
    """The documents of these names and contents. One that cannot be read is skipped."""
    seen: Counter[str] = Counter()
    for given, content in attached:
        name = " ".join(given.replace("\\", "/").rpartition("/")[2].split()) or "part"
        seen[name] += 1
        id = name if seen[name] == 1 else f"{seen[name]}:{name}"
        inner = file.inside(f"attachment {name}", id, content)
        with file.skip.of(inner.name), contextlib.suppress(Empty):
            if inner.depth > limits.NESTING:
                raise UserError(f"{inner.name} lies over {limits.NESTING} files deep.")
            yield from (each for each in _documents(inner) if isinstance(each, Document))


def _documents(file: InputFile) -> Iterable[object]:
    """A table is taken whole as a text, since nobody can say which of its columns are wanted."""
    formats, found = registry.readable(), registry.binary_format(file)
    if found is formats["xlsx"]:
        return [Document(_cells(file), file.text_id())]
    if found is None or found.has_tags:
        page = formats["html"]
        found = page if page.recognise and page.recognise(file) > Fit.NO else formats["text"]
    assert found.read is not None
    return found.read(file)


def _cells(file: InputFile) -> str:
    cells, size = [], 0
    with worksheets.opened(file) as sheets:
        for cell in (cell for each in sheets for row in each.rows() for cell in row if cell):
            cells.append(cell)
            if (size := size + len(cell) + 2) > limits.TEXT_CHARACTERS:
                raise UserError(f"{file.name} has over {limits.TEXT_CHARACTERS:,} characters.")
    return "\n\n".join(cells)
