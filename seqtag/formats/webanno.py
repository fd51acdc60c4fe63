"""WebAnno TSV 3, as INCEpTION and WebAnno export it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import offset_units, standoff, unchecked
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import NoTags, UserError, excerpt
from seqtag.text.document import Document

_OPENING = "#FORMAT=WebAnno TSV"
_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t(.+)")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnr])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_BUILT_IN = ("de.tudarmstadt.", "org.dkpro.")
_WIDEST_GAP = 10_000  # Characters between two tokens.


def recognise(file: InputFile) -> Fit:
    """Whether the first line names the format."""
    first = next(line for line in file.head if line.strip())
    return Fit.TOOL if first.lstrip().startswith(_OPENING) else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """The file's one text, in which each token stands at its offset, with one layer's spans."""
    column = _column(file) if file.labelled else None
    pieces: list[str] = []
    starts: dict[str, int] = {}
    spans: dict[object, StatedSpan] = {}
    size, token, token_start, reached = 0, "", 0, 0  # The last two count UTF-16 units.
    for number, line in file.lines():
        line = line.rstrip("\r\n\x1a").lstrip()
        if line.startswith(_OPENING) and (pieces or not line.startswith(f"{_OPENING} 3")):
            raise file.error(number, "a file must hold one document in WebAnno TSV 3. Export that.")
        if not line or line[0] == "#":
            continue
        if (row := _ROW.fullmatch(line)) is None:
            raise file.error(number, f"{excerpt(line)} is not a number, offsets and a token.")
        word, *cells = row[5].split("\t")
        start, end = int(row[3]), int(row[4])
        if row[2]:  # A part of the token above.
            units = offset_units.to_utf16(token, range(len(token) + 1))
            if not {start - token_start, end - token_start} <= set(units):
                raise file.error(number, f"{excerpt(word)} is not inside the token above it.")
            start, end = (size - len(token) + units.index(i - token_start) for i in (start, end))
        else:
            gap = min(start - reached, _WIDEST_GAP) * (" " if row[1] in starts else "\n")
            token, token_start, reached = _unescaped(word), start, end
            pieces += [gap, token]
            start, end = size + len(gap), size + len(gap) + len(token)
            size = end
            starts.setdefault(row[1], start)
        for label, key in _labels(file, number, cells, column):
            begun = spans.setdefault(key or object(), StatedSpan(start, end, label))
            if key:  # A span that ends inside a token is on that token's row too.
                opens_here = row[2] and begun.start == size - len(token)
                spans[key] = begun._replace(start=start if opens_here else begun.start, end=end)
    name = file.text_id()
    document, words = Document("".join(pieces), name), pieces[1::2]
    standoff.completed(
        file, 1, document, spans.values(), words=words, sentence_starts=starts.values()
    )
    yield unchecked.exported(document)


def _column(file: InputFile) -> int:
    """Which of the cells after the token holds the entities' types."""
    names, likely = [], []
    for line in takewhile(lambda line: not _ROW.match(line), file.head):
        if line.startswith("#T_SP="):
            layer, *features = line.strip().removeprefix("#T_SP=").split("|")
            short = layer.rpartition(".")[2]
            own = [f"{short}.{feature}" for feature in features or [""]]
            names += own
            if short == "NamedEntity" or not layer.startswith(_BUILT_IN):
                likely += [name for name in own if name.endswith((".value", ".label"))] or own
    if not names:
        raise NoTags(f"{file.name} has no layer of spans.")
    if file.tag_column is not None:
        likely = [name for name in names if file.tag_column in (name, *name.split("."))]
    if len(likely) != 1:
        raise UserError(
            f"{file.name} has the features {', '.join(names)}. "
            "Name the one that holds the entities' types with `tag_column`."
        )
    if len(names) > 1 and file.tag_column is None:
        file.notes.append(f"{likely[0]} is taken. `tag_column` picks another feature.")
    return names.index(likely[0])


def _labels(
    file: InputFile, number: int, cells: list[str], column: int | None
) -> Iterator[tuple[str, str | None]]:
    """Each span's type, and the number that joins its tokens if it has one."""
    if column is None:
        return
    if column >= len(cells) or not (cell := cells[column].strip()):
        raise file.error(number, "the row has fewer cells than the header has features.")
    for item in _STACKED.findall(cell) if cell != "_" else ():
        match = _NUMBERED.fullmatch(item)
        if match is None or match[1] in ("", "*"):
            raise file.error(number, "a span has no type. Give it one, or remove it.")
        yield _unescaped(match[1]), match[2]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


FORMAT = Format("webanno", recognise=recognise, read=read)
