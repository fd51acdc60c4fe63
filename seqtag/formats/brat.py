"""brat's standoff: the spans of NAME.ann, by offset into NAME.txt, alone or in a folder."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import folders, offset_units, standoff, unchecked
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Format
from seqtag.system import atomic, limits
from seqtag.system.errors import UserError, error_at, excerpt
from seqtag.system.textfile import TextFile
from seqtag.text.document import Document

_SPAN = re.compile(r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_OTHER = re.compile(r"([REAMN#]\S*|\*)\s")  # Relations, events, attributes, norms and notes.
# brat's configuration takes only plain ASCII in a type, and a row of hyphens is a rule there.
_NOT_CONFIGURABLE, _BLANK = re.compile(r"[^A-Za-z0-9_-]|^-|_(?=u[0-9A-F]{4})"), re.compile(r"\s")
_ESCAPED = re.compile(r"_u((?!D[89A-F]\w\w_)[0-9A-F]{4,5})_")
_NOTE = f"Predicted by {unchecked.PREDICTOR}"
_SYNTAX = str.maketrans("|<>!", "\uff5c\uff1c\uff1e\uff01")  # Of visual.conf, and their wide forms.


def holds(folder: Path) -> bool:
    """Whether there are annotations in or below `folder`."""
    return next(folder.rglob("*.ann"), None) is not None


def texts_of(paths: Iterable[str]) -> list[Path]:
    """The files that are read beside those of `paths` that are annotations."""
    return [Path(path).with_suffix(".txt") for path in paths if path.lower().endswith(".ann")]


def read(file: InputFile) -> Iterator[Document]:
    """The document of one pair of files, or of each pair in a folder."""
    path = file.on_disk()
    if not path.is_dir():
        yield _pair(file, path, file.file_id or path.with_suffix(".txt").name)
        return
    for name in folders.names(path):
        if name.endswith(".txt") and (path / name).with_suffix(".ann").exists():
            yield _pair(file, (path / name).with_suffix(".ann"), name)
        elif name.endswith(".txt"):
            file.tally["text(s) with no .ann file left out"] += 1
        elif name.endswith(".ann"):  # It would not be listed if it had a text.
            raise _no_text(path / name)


def _no_text(path: Path) -> UserError:
    return UserError(f"{path} needs its text beside it, in {path.with_suffix('.txt').name}.")


def _pair(file: InputFile, path: Path, name: str) -> Document:
    if not path.with_suffix(".txt").exists():
        raise _no_text(path)
    text_file = file.beside(path.with_suffix(".txt"))
    text = "".join(text_file)
    file.notes += [f"{name} is {note}" for note in text_file.notes]
    spans, notes = _spans(file, file.beside(path), text) if file.labelled else ([], set())
    document = standoff.completed(file, 1, Document(text, name), spans)
    found = [entity.span for entity in document.entities]
    return unchecked.exported(document, unchecked.are_in_note(min(notes, default=""), found))


def _spans(file: InputFile, ann: TextFile, text: str) -> tuple[list[StatedSpan], set[str]]:
    """The spans, and our notes on those that are guesses."""
    stated, lines, notes = [], [], set()
    spellings = [text, text.replace("\r\n", "\n")]  # brat may count a CRLF as one character.
    for number, line in enumerate(ann, 1):
        if match := _SPAN.fullmatch(line.strip()):
            edges = [int(edge) for edge in re.split("[ ;]", match[2])]
            pairs = list(zip(edges[::2], edges[1::2], strict=True))
            quoted = [s for s in spellings if " ".join(s[a:b] for a, b in pairs) == match[3]]
            pieces = _pieces((quoted or spellings)[0], pairs)
            file.tally["span(s) with gaps read as one span for each piece"] += len(pieces) > 1
            label = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), match[1])
            for start, end in pieces:
                quote = quoted[0][start:end] if quoted else None
                stated.append(StatedSpan(start, end, label, quote if pieces[1:] else match[3]))
            lines += [number] * len(pieces)
        elif line.startswith("#") and _NOTE in line:
            notes.add(line)
        elif line.strip(" \t\r\n\x1a") and not _OTHER.match(line):
            problem = (
                f"{excerpt(line.strip())} is no brat annotation, such as 'T1\\tPER 0 3\\tAda'."
            )
            raise error_at(ann.name, number, problem)
    stated = offset_units.recounted(text, stated, False, file.tally)
    for number, span in zip(lines, stated, strict=True):
        if not offset_units.fits(text, span):
            raise error_at(ann.name, number, standoff.misfit(text, span))
    return stated, notes


def _pieces(text: str, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """brat breaks a span at each line's end, so pieces with only white space between are one."""
    pieces: list[tuple[int, int]] = []
    for start, end in sorted(pairs):
        if pieces and not text[pieces[-1][1] : start].strip():
            start = pieces.pop()[0]
        pieces.append((start, end))
    return pieces


def save(documents: Iterable[Document], path: str) -> None:
    """Writes one pair if `path` ends in .ann, and else a new folder with a pair a document."""
    if path.lower().endswith(".ann"):
        _save_pair(documents, Path(path))
    else:
        _save_folder(documents, Path(path))


def _save_pair(documents: Iterable[Document], path: Path) -> None:
    texts: list[str] = []
    placed, length = [], 0
    for document in documents:
        if texts and not texts[-1].endswith("\n"):
            texts.append("\n")
            length += 1
        placed.append((length, document))
        texts.append(document.text)
        length += len(document.text)
    text, beside = "".join(texts), path.with_suffix(".txt")
    if not beside.exists():
        with atomic.replacing(beside) as draft:
            draft.write_bytes(text.encode())
    elif "".join(TextFile(beside, None, limits.CORPUS_CHARACTERS)) != text:
        raise UserError(f"{beside} exists, and holds another text. Write to another name.")
    with atomic.replacing(path) as draft:
        draft.write_bytes(_annotations(placed, _BLANK))


def _save_folder(documents: Iterable[Document], path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} exists. Name a new folder, or a file that ends in .ann.")
    labels = set()
    with atomic.replacing(path) as draft:
        draft.mkdir()
        for number, document in enumerate(documents, 1):
            name = re.sub(r"[^\w-]+", "_", str(document.id).removesuffix(".txt"))[:60] or "_"
            name += standoff.place_of(document)
            while (draft / f"{name}.txt").exists():
                name += f"-{number}"
            (draft / f"{name}.txt").write_bytes(document.text.encode())
            (draft / f"{name}.ann").write_bytes(_annotations([(0, document)], _NOT_CONFIGURABLE))
            labels |= {entity.label for entity in document.entities}
        _configure(draft, {_type(label, _NOT_CONFIGURABLE): label for label in sorted(labels)})


def _configure(folder: Path, labels: dict[str, str]) -> None:
    """Lists the types, and has brat show each under its own name."""
    files = {"annotation.conf": ["[entities]", *labels, "[relations]", "[events]", "[attributes]"]}
    if any(stored != label for stored, label in labels.items()):
        shown = (f"{k} | {' '.join(v.translate(_SYNTAX).split())}" for k, v in labels.items())
        drawing = "SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken"
        files["visual.conf"] = ["[labels]", *shown, "[drawing]", drawing]
    for name, lines in files.items():
        (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())


def _type(label: str, unfit: re.Pattern[str]) -> str:
    """`label` with a code for each character that is `unfit`, which the reader turns back."""
    return unfit.sub(lambda match: f"_u{ord(match[0]):04X}_", label)


def _annotations(placed: list[tuple[int, Document]], unfit: re.Pattern[str]) -> bytes:
    """The .ann file of documents, each with where it starts. A guess gets a note."""
    entities = [(e.moved(shift), each.predicted) for shift, each in placed for e in each.entities]
    digest = unchecked.digest(entity.span for entity, _ in entities)
    lines = []
    for i, (entity, guessed) in enumerate(entities, 1):
        start, label = entity.span.start, _type(entity.label, unfit)
        if pieces := list(re.finditer(r"[^\r\n]+", entity.text)):
            edges = ";".join(f"{start + piece.start()} {start + piece.end()}" for piece in pieces)
            lines.append(f"T{i}\t{label} {edges}\t{' '.join(p[0] for p in pieces)}\n")
        if guessed:
            sure = "" if entity.confidence is None else f" with confidence {entity.confidence:.2f}"
            lines.append(f"#{i}\tAnnotatorNotes T{i}\t{_NOTE}{sure} {digest}\n")
    return "".join(lines).encode()


FORMAT = Format(
    "brat", (".ann",), read=read, save=save, holds=holds, of_documents=True, marks_guesses=True
)
