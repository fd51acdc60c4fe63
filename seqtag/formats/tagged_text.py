"""Part-of-speech corpora as they are distributed: Penn Treebank trees, and word/TAG lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.formats.source import Source
from seqtag.system.errors import excerpt
from seqtag.text.sentence import Sentence

_TREE_OPENS = re.compile(r"\(\s*(\(|[A-Z][\w-]*\s*\()")
_TREE_PARTS = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)|[()]")
_BRACKET_TAGS = {"-LRB-": "(", "-RRB-": ")"}  # As CoNLL-2000 writes them.
_NOT_WORDS = ("-NONE-", "CODE")
_SEPARATORS = "/_"


def looks_like_trees(head: list[str]) -> bool:
    """Whether the file opens with a bracketed tree, below any *x* copyright lines."""
    content = "".join(line for line in head[:30] if not line.startswith("*x*")).lstrip()
    leaves = sum(match[1] is not None for match in _TREE_PARTS.finditer(content[:2000]))
    return _TREE_OPENS.match(content) is not None and leaves > 0


def read_trees(source: Source) -> Iterator[Sentence]:
    """Each tree's words and tags, without its empty elements."""
    sentence, depth, opened = Sentence([]), 0, 0
    for number, line in source.lines():
        for match in _TREE_PARTS.finditer("" if line.startswith("*x*") else line):
            tag, word = match.groups()
            opened = opened if depth else number
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            if depth < 0:
                raise source.error(number, "a bracket closes that no other opened.")
            if tag and tag not in _NOT_WORDS:
                tag = _BRACKET_TAGS.get(tag, tag)
                source.add(sentence, number, word, tag if source.labelled else None)
            if depth == 0 and sentence.tokens:
                yield sentence
                sentence = Sentence([])
    if depth:
        raise source.error(opened, "the tree that starts here is never closed.")


def _items(line: str) -> list[str]:
    """The Treebank's own tagged files also have [ noun phrase ] marks and rules of = signs."""
    return [item for item in line.split() if item not in ("[", "]") and item.strip("=")]


def _separator(head: list[str]) -> str | None:
    items = [item for line in head[:200] for item in _items(line)[:200]]
    for separator in _SEPARATORS:
        tags = [item.rpartition(separator)[2] for item in items if separator in item[1:-1]]
        if len(tags) > max(0.9 * len(items), 2) and all(len(tag) < 20 for tag in tags):
            return separator
    return None


def looks_like_slashes(head: list[str]) -> bool:
    """Whether nearly every item is word/TAG or word_TAG."""
    return _separator(head) is not None


def read_slashes(source: Source) -> Iterator[Sentence]:
    """A sentence a line; or, where lines have [ marks ], a sentence up to each tag "."."""
    separator = _separator(source.head) or _SEPARATORS[0]
    by_line = not any(line.startswith("[ ") for line in source.head[:200])
    sentence = Sentence([])
    for number, line in source.lines():
        for item in _items(line):
            word, _, tag = item.rpartition(separator)
            if not word or not tag:
                raise source.error(number, f"{excerpt(item)} is not word{separator}TAG.")
            source.add(sentence, number, word, tag if source.labelled else None)
            if not by_line and tag == ".":
                yield sentence
                sentence = Sentence([])
        if sentence.tokens and (by_line or line.startswith("==")):
            yield sentence
            sentence = Sentence([])
    if sentence.tokens:
        yield sentence
