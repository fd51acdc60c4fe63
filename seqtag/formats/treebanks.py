"""Column files whose layout is fixed: CoNLL-U and CoNLL-2012."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from seqtag.formats.source import Source
from seqtag.system.errors import UserError, excerpt
from seqtag.text.sentence import Sentence

_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_BRACKET = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_UPOS, _XPOS, _ENTITY = 3, 4, 10


def reader_for(head: list[str]) -> Callable[[Source], Iterator[Sentence]] | None:
    """The reader for these lines, if they are in either format."""
    content = (line for line in head if line.strip() and not line.lstrip().startswith("#"))
    for line in islice(content, 5):
        fields = _conllu_fields(line)
        if len(fields) == 10 and _CONLLU_ID.fullmatch(fields[0]):
            return read_conllu
        fields = line.split()
        if len(fields) > _ENTITY and (fields[1] + fields[2]).isdecimal() and "*" in fields[5]:
            return read_conll2012
    return None


def _conllu_fields(line: str) -> list[str]:
    return line.strip().split("\t") if "\t" in line.strip() else line.split()


def _blocks(
    source: Source, split: Callable[[str], list[str]]
) -> Iterator[list[tuple[int, list[str]]]]:
    """Each sentence's numbered rows. No row starts with a token, so # always opens a comment."""
    block = []
    for number, line in source.lines():
        line = line.strip()
        if line and line[0] != "#":
            block.append((number, split(line)))
        elif not line and block:
            yield block
            block = []
    if block:
        yield block


def _tag_index(source: Source, names: dict[str, int], width: int, default: int) -> int:
    choice = source.tag_column
    if choice is None:
        return default
    if choice.lower() in names:
        return names[choice.lower()]
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    raise UserError(
        f"{source.name} has no column {choice!r}. "
        f"Set --tag_column to {' or '.join(names)}, or to a number up to {width}."
    )


def read_conllu(source: Source) -> Iterator[Sentence]:
    """Words with XPOS tags, or UPOS where XPOS is not filled in."""
    rows = (row for row in map(_conllu_fields, source.head) if len(row) == 10)
    has_xpos = all(row[_XPOS] != "_" for row in rows if row[0].isdecimal())
    tag = _tag_index(source, {"upos": _UPOS, "xpos": _XPOS}, 10, _XPOS if has_xpos else _UPOS)
    if source.labelled and source.tag_column is None:
        source.notes.append(
            f"{'XPOS' if has_xpos else 'UPOS'} is taken; --tag_column picks another"
        )
    for block in _blocks(source, _conllu_fields):
        sentence = Sentence([], columns={"upos": [], "xpos": []})
        for number, row in block:
            if len(row) != 10 or not _CONLLU_ID.fullmatch(row[0]):
                problem = f"CoNLL-U needs a word number and 10 columns; this has {len(row)}."
                raise source.error(number, problem)
            if not row[0].isdecimal():  # A multiword range, or an empty node.
                continue
            if source.labelled and row[tag] in ("_", "") and row[1] != "_":
                problem = f"{excerpt(row[1])} has no tag in column {tag + 1}. See --tag_column."
                raise source.error(number, problem)
            source.add(sentence, number, row[1], row[tag] if source.labelled else None)
            sentence.columns["upos"].append(row[_UPOS])
            sentence.columns["xpos"].append(row[_XPOS])
        if sentence.tokens:
            yield sentence


def read_conll2012(source: Source) -> Iterator[Sentence]:
    """Words with their bracketed entities as IOB2."""
    column = _tag_index(source, {"xpos": _XPOS}, _ENTITY + 1, _ENTITY)
    for block in _blocks(source, str.split):
        sentence, label = Sentence([], columns={"pos": []}), None
        for number, row in block:
            if len(row) <= _ENTITY:
                problem = f"CoNLL-2012 needs at least 11 columns; this line has {len(row)}."
                raise source.error(number, problem)
            tag = row[column]
            if tag == "*" and column == _ENTITY:
                tag = f"I-{label}" if label else "O"
            elif column == _ENTITY:
                match = _BRACKET.fullmatch(tag)
                if match is None or bool(match[1]) == bool(label):
                    problem = f"the entity bracket {excerpt(tag)} does not pair with another."
                    raise source.error(number, problem)
                tag = f"B-{match[1]}" if match[1] else f"I-{label}"
                label = None if match[2] else tag[2:]
            source.add(sentence, number, row[3], tag if source.labelled else None)
            sentence.columns["pos"].append(row[_XPOS])
        if label:
            raise source.error(block[-1][0], f"the sentence ends inside a {label} bracket.")
        if column == _XPOS:
            del sentence.columns["pos"]
        yield sentence
