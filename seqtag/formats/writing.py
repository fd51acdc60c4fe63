"""Writing sentences in any format, as they come."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from seqtag.formats import conll, highlighting, jsonl, sheet, text, tokens
from seqtag.system import atomic
from seqtag.system.errors import UserError, unknown
from seqtag.system.textfile import PathLike
from seqtag.text.sentence import Sentence

_WRITERS: dict[str, Callable[[Iterable[Sentence], IO[str]], None]] = {
    "conll": conll.write,
    "jsonl": jsonl.write,
    "csv": sheet.write,
    "text": text.write,
    "tokens": tokens.write,
    "html": highlighting.write_html,
    "terminal": highlighting.write_terminal,
}
OUTPUT_FORMATS = tuple(_WRITERS)
_BY_SUFFIX = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


def write(sentences: Iterable[Sentence], path: PathLike, *, format: str | None = None) -> None:
    """Writes sentences as UTF-8. A file is replaced only when all of it is written.

    Args:
        path: A file, gzipped if it ends in ".gz"; "-" is standard output.
        format: "conll", "jsonl", "csv", "text", "tokens", "html" or "terminal". By default the
            one that `path` ends in, or else "conll".
    """
    suffix = Path(os.fspath(path).lower().removesuffix(".gz")).suffix
    format = format or _BY_SUFFIX.get(suffix, "conll")
    if format not in _WRITERS:
        raise unknown("output format", format, _WRITERS)
    writer = _WRITERS[format]
    if format == "terminal" and os.environ.get("NO_COLOR"):
        writer = functools.partial(highlighting.write_terminal, colour=False)
    with output(path) as out:
        writer(sentences, out)


@contextlib.contextmanager
def output(path: PathLike) -> Iterator[IO[str]]:
    """A text stream to `path`."""
    if os.fspath(path) == "-":
        yield sys.stdout
    elif os.path.isdir(path):
        raise UserError(f"{path} is a folder. Name a file to write.")
    elif os.path.exists(path) and not os.path.isfile(path):  # A pipe or device is not replaced.
        with open(path, "w", encoding="utf-8", newline="") as out:
            yield out
    else:
        import gzip

        opener = gzip.open if os.fspath(path).endswith(".gz") else open
        with (
            atomic.replacing(path) as draft,
            opener(draft, "wt", encoding="utf-8", newline="") as out,
        ):
            yield out
