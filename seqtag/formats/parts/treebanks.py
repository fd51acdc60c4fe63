"""Column files whose layout is fixed or declared: CoNLL-U, CoNLL-U Plus and CoNLL-2012."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import NoTags, UserError, excerpt
from seqtag.text import schemes
from seqtag.text.sentence import Sentence

_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_BRACKET = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_XPOS, _ENTITY = 4, 10
_CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")


def reader_for(head: list[str]) -> Callable[[InputFile], Iterator[Sentence]] | None:
    """The reader for these lines, if they are in either format."""
    if _declared(head):
        return read_conllu
    content = (line for line in head if line.strip() and not line.lstrip().startswith("#"))
    for line in islice(content, 5):
        fields = _conllu_fields(line)
        if len(fields) >= 10 and _CONLLU_ID.fullmatch(fields[0]):
            extended = fields[6].isdecimal() and fields[3].isupper() and not fields[7].isdecimal()
            if extended or len(fields) == 10:
                return read_conllu
        fields = line.split()
        if len(fields) > _ENTITY and (fields[1] + fields[2]).isdecimal() and "*" in fields[5]:
            return read_conll2012
    return None


def _declared(head: list[str]) -> list[str]:
    """The names of the columns, if the file declares them as CoNLL-U Plus does."""
    match = next(filter(None, map(_DECLARED.match, head[:10])), None)
    names = match[1].lower().split() if match else []
    return names if "form" in names else []


def _conllu_fields(line: str) -> list[str]:
    return line.strip().split("\t") if "\t" in line.strip() else line.split()


def _blocks(
    file: InputFile, split: Callable[[str], list[str]]
) -> Iterator[list[tuple[int, list[str]]]]:
    """Each sentence's numbered rows. No row starts with a token, so # always opens a comment."""
    block = []
    for number, line in file.lines():
        line = line.strip().strip("\x1a")
        if line and line[0] != "#":
            block.append((number, split(line)))
        elif not line and block:
            yield block
            block = []
        elif line:
            file.heed_comment(line)
    if block:
        yield block


def _tag_index(file: InputFile, names: dict[str, int], width: int, default: int) -> int:
    choice = file.tag_column
    if choice is None:
        return default
    if choice.lower() in names:
        return names[choice.lower()]
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    raise UserError(
        f"{file.name} has no column {choice!r}. "
        f"Set `tag_column` to {', '.join(names)}, or to a number up to {width}."
    )


def read_conllu(file: InputFile) -> Iterator[Sentence]:
    """Words with the tags of an added span column; else XPOS, or UPOS if XPOS is not filled in."""
    names = _declared(file.head) or _CONLLU
    place = {name: i for i, name in enumerate(names)}
    index, form = place.get("id"), place["form"]
    tag, key, spans = _conllu_tags(file, names) if file.labelled else (None, None, False)
    kept = {name: place[name] for name in ("upos", "xpos") if name in place}
    width = max(len(names), (tag or 0) + 1)
    for block in _blocks(file, _conllu_fields):
        sentence = Sentence([], columns={name: [] for name in kept})
        words = (row for _, row in block if len(row) >= width and row[index or 0].isdecimal())
        narrowest = min(map(len, words), default=width)
        for number, row in block:
            word = "1" if index is None or len(row) < width else row[index]
            if len(row) < width or not _CONLLU_ID.fullmatch(word):
                problem = f"CoNLL-U needs a word number and {width} columns; this has {len(row)}."
                raise file.error(number, problem)
            if not word.isdecimal():  # A multiword range, or an empty node.
                continue
            if len(row) > narrowest:
                problem = "this row has more columns than others of its sentence."
                raise file.error(number, f"{problem} If a word holds a space, use tabs.")
            value = None if tag is None else _pairs(row[tag]).get(key, "O") if key else row[tag]
            if row[form] != "_" and (value == "" or (value == "_" and not spans)):
                problem = f"{excerpt(row[form])} has no tag in column {(tag or 0) + 1}."
                raise file.error(number, f"{problem} `tag_column` picks another.")
            file.add(sentence, number, row[form], value)
            for name, i in kept.items():
                sentence.columns[name].append(row[i])
        if sentence.tokens:
            yield sentence


def _pairs(cell: str) -> dict[str, str]:
    """The key=value pairs of a cell such as MISC's."""
    return dict(pair.split("=", 1) for pair in cell.split("|") if "=" in pair)


def _conllu_tags(file: InputFile, names: list[str]) -> tuple[int, str | None, bool]:
    """The column of the tags, their key if its cells are key=value pairs, and if they are spans."""
    lines = (line for line in file.head if not line.lstrip().startswith("#"))
    rows = (row for row in map(_conllu_fields, lines) if len(row) >= len(names))
    columns: list[Counter[str]] = []
    for row in rows:
        if "id" not in names or row[names.index("id")].isdecimal():
            columns = columns or [Counter() for _ in row]
            del columns[len(row) :]  # Only the columns that every sentence has.
            for column, value in zip(columns, row, strict=False):
                column[value] += 1
    columns = columns or [Counter() for _ in names]
    place = {name: i for i, name in enumerate(names)}
    added = [i for i in range(len(columns)) if i >= len(names) or names[i] not in _CONLLU]
    spans = [i for i in added if schemes.mostly_span_tags(columns[i])]
    xpos = [place["xpos"]] if "xpos" in place and "_" not in columns[place["xpos"]] else []
    choices = spans[-1:] + xpos + ([place["upos"]] if "upos" in place else added[-1:])
    if not choices and file.tag_column is None:
        raise NoTags(f"{file.name} declares no column of tags. `tag_column` names one.")
    tag = _tag_index(file, place, len(columns), choices[0] if choices else 0)
    if file.tag_column is None:
        taken = names[tag].upper() if tag < len(names) else f"column {tag + 1}"
        file.notes.append(f"{taken} is taken. `tag_column` picks another.")
    values: dict[str, Counter[str]] = {}
    for cell, count in columns[tag].items():
        for key, value in _pairs(cell).items():
            values.setdefault(key, Counter())[value] += count
    name = next((key for key in values if schemes.mostly_span_tags(values[key])), None)
    return tag, name, name is not None or schemes.mostly_span_tags(columns[tag])


def read_conll2012(file: InputFile) -> Iterator[Sentence]:
    """Words with their bracketed entities as IOB2."""
    column = _tag_index(file, {"xpos": _XPOS}, _ENTITY + 1, _ENTITY)
    for block in _blocks(file, str.split):
        sentence, label = Sentence([], columns={"pos": []}), None
        for number, row in block:
            if len(row) <= _ENTITY:
                problem = f"CoNLL-2012 needs at least 11 columns; this line has {len(row)}."
                raise file.error(number, problem)
            tag = row[column]
            if tag == "*" and column == _ENTITY:
                tag = f"I-{label}" if label else "O"
            elif column == _ENTITY:
                match = _BRACKET.fullmatch(tag)
                if match is None or bool(match[1]) == bool(label):
                    problem = f"the entity bracket {excerpt(tag)} does not pair with another."
                    raise file.error(number, problem)
                tag = f"B-{match[1]}" if match[1] else f"I-{label}"
                label = None if match[2] else tag[2:]
            file.add(sentence, number, row[3], tag if file.labelled else None)
            sentence.columns["pos"].append(row[_XPOS])
        if label:
            raise file.error(block[-1][0], f"the sentence ends inside a {label} bracket.")
        if column == _XPOS:
            del sentence.columns["pos"]
        yield sentence
