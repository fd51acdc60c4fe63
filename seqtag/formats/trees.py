"""Penn Treebank trees, for their words and parts of speech."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import excerpt
from seqtag.text.sentence import Sentence

_OPENS = re.compile(r"\(\s*(\(|[A-Z][\w-]*\s*\()")
# A leaf, the start of a phrase, its end, or a word that is in no leaf.
_PARTS = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*[^\s()]*|\)|([^\s()]+)")
_BETWEEN_TREES = ("*x*", "#", ";", "<")  # How notices, comments and markup start.
_BRACKET_TAGS = {"-LRB-": "(", "-RRB-": ")"}  # As CoNLL-2000 writes them.
_NOT_WORDS = ("-NONE-", "CODE")


def recognise(file: InputFile) -> Fit:
    """Whether the file opens with a bracketed tree, below any notice."""
    lines = (line for line in file.head[:30] if not line.startswith(_BETWEEN_TREES))
    content = "".join(line[:2000] for line in lines).lstrip()[:2000]
    parts = _PARTS.findall(content)
    leaves, strays = (sum(bool(part[i]) for part in parts) for i in (0, 2))
    return Fit.HEADER if _OPENS.match(content) and leaves >= max(strays, 1) else Fit.NO


def read(file: InputFile) -> Iterator[Sentence]:
    """Each tree's words and tags, without its empty elements."""
    sentence, depth, opened = Sentence([]), 0, 0
    for number, line in file.lines():
        if not depth and line.lstrip().startswith(_BETWEEN_TREES):
            continue
        for match in _PARTS.finditer(line):
            tag, word, stray = match.groups()
            if stray and not stray.startswith(("-NONE-", "*", "\x1a")):
                raise file.error(number, f"{excerpt(stray)} is not in a (TAG word) of its own.")
            opened = opened if depth else number
            depth += 0 if tag or stray else -1 if match[0] == ")" else 1
            if depth < 0:
                raise file.error(number, "a bracket closes that no other opened.")
            if tag and tag not in _NOT_WORDS:
                tag = _BRACKET_TAGS.get(tag, tag)
                file.add(sentence, number, word, tag if file.labelled else None)
            if depth == 0 and sentence.tokens:
                yield sentence
                sentence = Sentence([])
    if depth:
        raise file.error(opened, "the tree that starts here is never closed.")


FORMAT = Format("trees", recognise=recognise, read=read)
