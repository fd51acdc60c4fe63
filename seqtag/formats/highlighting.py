"""Sentences for people to read: coloured terminal text, and a self-contained HTML page."""

from __future__ import annotations

import contextlib
import html
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.text.document import marks_of, with_text
from seqtag.text.sentence import Entity, Sentence

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_STYLE = """
:root { color-scheme: light dark; --line: #8884; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2rem; }
p.sentence { line-height: 2.1; margin: 0; padding: .4rem 0; overflow-wrap: anywhere; }
body > p.sentence, .case { border-top: 1px solid var(--line); }
mark { color: inherit; background: hsl(var(--hue) 80% 55% / .3); border-radius: .3em;
  padding: .15em .35em; -webkit-box-decoration-break: clone; box-decoration-break: clone; }
mark::after { content: attr(data-label); font-size: .7em; font-weight: 600; margin-left: .5em;
  white-space: nowrap; }
mark.focus { outline: 2px solid currentColor; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid var(--line); }
th:first-child { text-align: left; }
td.right { background: #2a72; } td.wrong { background: #e443; }
summary { cursor: pointer; padding: .3rem 0; }
.case { display: grid; grid-template-columns: 5.5rem 1fr; align-items: baseline; }
.note { opacity: .7; font-size: .85rem; }
"""


def _runs(sentence: Sentence, marks: Iterable[Entity]) -> Iterator[tuple[str, Entity | None]]:
    """The sentence's text, cut into plain and marked runs."""
    sentence = with_text(sentence)
    text, offsets = sentence.text or "", sentence.offsets or []
    position = 0
    for mark in marks:
        start, end = offsets[mark.token_start][0], offsets[mark.token_end - 1][1]
        yield text[position:start], None
        yield text[start:end], mark
        position = end
    yield text[position:], None


def _caption(mark: Entity) -> str:
    return mark.label if mark.confidence is None else f"{mark.label} {mark.confidence:.2f}"


def _number(label: str) -> int:
    return zlib.crc32(label.encode())


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal would take as a command."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s", " ", text))


def terminal_line(sentence: Sentence, colour: bool) -> str:
    """One sentence for a terminal, with each entity as [text LABEL confidence]."""
    parts = []
    for text, mark in _runs(sentence, marks_of(sentence)):
        if mark is None:
            parts.append(printable(text))
        elif colour:
            code = 31 + _number(mark.label) % 6
            caption = printable(_caption(mark))
            parts.append(f"\x1b[{code}m[\x1b[1m{printable(text)}\x1b[22m {caption}]\x1b[0m")
        else:
            parts.append(printable(f"[{text} {_caption(mark)}]"))
    return "".join(parts) + "\n"


def paragraph(sentence: Sentence, marks: Iterable[Entity], focus: Entity | None = None) -> str:
    """One sentence as HTML."""
    parts = []
    for text, mark in _runs(sentence, marks):
        text = html.escape(text)
        if mark is not None:
            attributes = f'style="--hue:{_number(mark.label) % 360}"'
            attributes += f' data-label="{html.escape(_caption(mark))}"'
            attributes += ' class="focus"' if mark == focus else ""
            text = f"<mark {attributes}>{text}</mark>"
        parts.append(text)
    return f'<p class="sentence" dir="auto">{"".join(parts)}</p>\n'


@contextlib.contextmanager
def page(out: IO[str], title: str) -> Iterator[None]:
    """Wraps what is written in a page that runs no script and loads nothing."""
    out.write(
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{html.escape(title)}</title>\n<style>{_STYLE}</style>\n"
        f"<body>\n<h1>{html.escape(title)}</h1>\n"
    )
    yield
    out.write("</body>\n</html>\n")
