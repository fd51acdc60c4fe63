"""PubTator: an article's title and abstract, then spans whose offsets run through both."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import standoff, unchecked
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import excerpt
from seqtag.text.document import Document

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_SPAN = re.compile(r"([^\t]+)\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+)(\t.*)?")
_RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*\t.+")


def recognise(file: InputFile) -> Fit:
    """Whether the file opens with a title and an abstract of one article."""
    lines = [line[:200] for line in file.head[:20] if line.strip()][:2]
    found = [match for line in lines if (match := _PASSAGE.match(line))]
    kinds = [match[2] for match in found]
    return Fit.DIALECT if kinds == ["t", "a"] and found[0][1] == found[1][1] else Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """Each article. Its text is the title, a line break and the abstract."""
    article, first, note = None, 0, ""
    spans: list[StatedSpan] = []
    for number, line in file.lines():
        line = line.rstrip("\r\n\x1a")
        passage, span = _PASSAGE.fullmatch(line), _SPAN.fullmatch(line)
        if passage and passage[2] == "t":
            if article is not None:
                yield _completed(file, first, article, spans, note)
            article, first, spans, note = Document(passage[3], passage[1]), number, [], ""
        elif match := passage or span:
            if article is None or match[1] != article.id:
                problem = f"this line of article {excerpt(match[1])} does not follow its title."
                raise file.error(number, problem)
            if span and not passage:
                spans.append(StatedSpan(int(span[2]), int(span[3]), span[5].strip(), span[4]))
                note = span[6] or note
            else:
                article.text += f"\n{match[3]}" if match[3] else ""
        elif line.strip() and not _RELATION.fullmatch(line):
            problem = "is no title, abstract, span or relation. A span's fields need tabs."
            raise file.error(number, f"{excerpt(line)} {problem}")
    if article is not None:
        yield _completed(file, first, article, spans, note)


def _completed(
    file: InputFile, number: int, article: Document, spans: list[StatedSpan], note: str
) -> Document:
    guessed = unchecked.are_in_note(note, (span[:3] for span in spans))
    standoff.completed(file, number, article, spans, utf16=False)
    return unchecked.exported(article, guessed)


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes a text's first line as the title. Other line breaks become spaces.

    A guess is marked in the place of a concept's identifier.
    """
    for document in documents:
        name = re.sub(r"[|\s]", "_", str(document.id)) + standoff.place_of(document)
        title, _, abstract = document.text.partition("\n")
        out.write(f"{name}|t|{_flat(title)}\n{name}|a|{_flat(abstract)}\n")
        note = "-"
        if document.predicted:
            digest = unchecked.digest((e.start, e.end, e.label) for e in document.entities)
            note = f"{unchecked.BY}:{unchecked.PREDICTOR}{digest}"
        for e in document.entities:
            out.write(f"{name}\t{e.start}\t{e.end}\t{_flat(e.text)}\t{e.label}\t{note}\n")
        out.write("\n")


def _flat(text: str) -> str:
    return re.sub(r"[\t\r\n]", " ", text)


FORMAT = Format(
    "pubtator", (".pubtator",), recognise, read, write, of_documents=True, marks_guesses=True
)
