"""Pretrained word vectors in GloVe, word2vec or fastText text format."""

from __future__ import annotations

import codecs
import logging
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from seqtag.system.errors import UserError, error_at, excerpt
from seqtag.system.textfile import UNDECODED, PathLike, TextFile

logger = logging.getLogger(__name__)

_BLOCK = 10_000


class Vectors(NamedTuple):
    """`matrix[i]` is the vector of `words[i]`."""

    words: list[str]
    matrix: np.ndarray


class _NotUtf8(Exception):
    """The file is in another encoding."""


def read_vectors(path: PathLike, limit: int | None = None) -> Vectors:
    """Reads a vector file, or its first `limit` words. The width is the file's own."""
    try:  # word2vec cuts a long word at a byte, which may be inside a character.
        return _read(TextFile(path, "utf-8", errors="surrogateescape"), limit)
    except _NotUtf8:
        return _read(TextFile(path), limit)


def _read(file: TextFile, limit: int | None) -> Vectors:
    words: list[str] = []
    blocks = []
    cut: list[int] = []
    rows = islice(_whole_words(file, cut), limit)
    while block := list(islice(rows, _BLOCK)):
        words += [word for _, word, _ in block]
        blocks.append(_parse(file.name, block))
    if cut and all(map(str.isascii, words)):  # "café" in Latin-1 looks cut too.
        raise _NotUtf8
    if not words:
        raise UserError(f"{file.name} holds no vectors.")
    if cut:
        note = "%s: %d word(s) that are cut inside a character skipped, the first on line %d"
        logger.info(note, file.name, len(cut), cut[0])
    return Vectors(words, np.concatenate(blocks))


def _whole_words(file: TextFile, cut: list[int]) -> Iterator[tuple[int, str, list[str]]]:
    """The rows whose words do not end inside a character. The others' lines are added to `cut`."""
    all_ascii = True
    for number, word, fields in _rows(file):
        if UNDECODED.search(word) is None:
            all_ascii &= word.isascii()
            yield number, word, fields
            continue
        try:
            codecs.getincrementaldecoder("utf-8")().decode(word.encode("utf-8", "surrogateescape"))
        except UnicodeDecodeError as error:
            if all_ascii:
                raise _NotUtf8 from error
            problem = "this word is not UTF-8, as others are. Save the file in one encoding."
            raise error_at(file.name, number, problem) from error
        cut.append(number)


def _rows(file: TextFile) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line number, word and numbers."""
    width = promised = count = number = 0
    for number, line in enumerate(file, 1):
        # Only ASCII blanks separate: some vocabularies have a no-break space in a word.
        fields = line.replace("\t", " ").strip(" \r\n").split(" ")
        if "" in fields:
            fields = [field for field in fields if field]
        if not fields:
            continue
        if not width and len(fields) == 2 and "".join(fields).isdecimal():
            promised, width = map(int, fields)
            continue
        width = width or len(fields) - 1
        # GloVe's largest file has words with spaces, such as ". . .".
        if not width or len(fields) <= width or any(map(_is_decimal, fields[1:-width])):
            wanted = f"the others have {width}" if width else "a vector is needed"
            problem = f"{excerpt(fields[0])} has {len(fields) - 1} numbers where {wanted}."
            raise error_at(file.name, number, f"{problem} Mend or remove the row.")
        count += 1
        yield number, " ".join(fields[:-width]), fields[-width:]
    if count < promised:
        problem = f"the file ends after {count} of the {promised} words that its first line counts."
        raise error_at(file.name, number, f"{problem} Get it again, or remove the first line.")


def _is_decimal(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _numbers(rows: list[list[str]]) -> np.ndarray | None:
    try:
        with np.errstate(over="ignore"):
            matrix = np.array(rows, dtype=np.float32)
    except ValueError:
        return None
    return matrix if np.isfinite(matrix).all() else None


def _parse(name: str, block: list[tuple[int, str, list[str]]]) -> np.ndarray:
    matrix = _numbers([fields for _, _, fields in block])
    if matrix is not None:
        return matrix
    number, word, fields = next(row for row in block if _numbers([row[2]]) is None)
    bad = next(field for field in fields if _numbers([[field]]) is None)
    problem = f"the vector of {excerpt(word)} holds {excerpt(bad)}, which is not a finite number."
    raise error_at(name, number, f"{problem} Mend or remove the row.")
