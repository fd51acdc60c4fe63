"""Sentences for people to read: coloured terminal text, and a self-contained HTML page."""

from __future__ import annotations

import contextlib
import html
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from seqtag.text.sentence import Entity, Sentence, entities_of, with_text

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_NEAR = 20  # Tokens.
_STYLE = """
:root { color-scheme: light dark; --line: #8884; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2rem; }
p.sentence { line-height: 2.1; margin: 0; padding: .4rem 0; overflow-wrap: anywhere;
  unicode-bidi: plaintext; }
body > p.sentence, details p.note { border-top: 1px solid var(--line); }
mark { color: inherit; background: hsl(var(--hue) 80% 55% / .3); border-radius: .3em;
  padding: .15em .35em; -webkit-box-decoration-break: clone; box-decoration-break: clone; }
mark::after { content: attr(data-label); font-size: .7em; font-weight: 600; margin-inline: .5em 0;
  white-space: nowrap; }
mark, mark::after { unicode-bidi: isolate; } mark[dir] { unicode-bidi: embed; }
mark.focus { outline: 2px solid currentColor; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid var(--line); }
th:first-child { text-align: left; }
td.right { background: #2a72; } td.wrong { background: #e443; }
summary { cursor: pointer; padding: .3rem 0; }
.case { display: grid; grid-template-columns: 5.5rem 1fr; align-items: baseline; }
details p.note { margin: 0; padding-top: .4rem; overflow-wrap: anywhere; }
.note { opacity: .7; font-size: .85rem; }
"""


def _wrapped(
    sentence: Sentence,
    entities: Iterable[Entity],
    escaped: Callable[[str], str],
    around: Callable[[Entity], tuple[str, str]],
) -> str:
    """The sentence's text, with each entity between the two strings that go `around` it.

    An entity that crosses the end of another is shown in two parts.
    """
    sentence = with_text(sentence)
    text, offsets = sentence.text or "", sentence.offsets or []
    opening: dict[int, list[tuple[int, str, str]]] = {}
    for entity in entities:
        _, first, end = entity.token_span
        opening.setdefault(offsets[first][0], []).append((offsets[end - 1][1], *around(entity)))
    edges = {*opening, *(end for each in opening.values() for end, _, _ in each), len(text)}
    parts, position = [], 0
    stack: list[tuple[int, str, str]] = []
    for edge in sorted(edges):
        kept = next((i for i, (end, _, _) in enumerate(stack) if end <= edge), len(stack))
        parts += [escaped(text[position:edge]), *(after for _, _, after in stack[kept:][::-1])]
        stack[kept:] = [each for each in [*stack[kept:], *opening.get(edge, ())] if each[0] > edge]
        parts += [before for _, before, _ in stack[kept:]]
        position = edge
    return "".join(parts)


def _caption(entity: Entity) -> str:
    return entity.label + ("" if entity.confidence is None else f" {entity.confidence:.2f}")


def _direction(sentence: Sentence, entity: Entity) -> str:
    """The attribute with which a mark keeps its caption, and leaves the line's words in order.

    A mark runs the way of its first letter, and a number that of the last letter before it.
    """
    _, first, end = entity.token_span
    own, before = sentence.tokens[first:end], sentence.tokens[max(0, first - _NEAR) : first]
    kinds = map(unicodedata.bidirectional, "".join(own) + "".join(before)[::-1])
    return next((f'dir="{_DIRECTIONS[kind]}" ' for kind in kinds if kind in _DIRECTIONS), "")


def _number(label: str) -> int:
    return zlib.crc32(label.encode())


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal would take as a command."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s", " ", text))


def terminal_line(sentence: Sentence, colour: bool) -> str:
    """One sentence for a terminal, with each entity as [text LABEL confidence]."""

    def around(entity: Entity) -> tuple[str, str]:
        caption, code = printable(_caption(entity)), 31 + _number(entity.label) % 6
        if not colour:
            return "[", f" {caption}]"
        return f"\x1b[{code}m[\x1b[1m", f"\x1b[22m {caption}]\x1b[0m"

    return _wrapped(sentence, entities_of(sentence), printable, around) + "\n"


def paragraph(sentence: Sentence, entities: Iterable[Entity], focus: Entity | None = None) -> str:
    """One sentence as HTML."""

    def around(entity: Entity) -> tuple[str, str]:
        attributes = f'style="--hue:{_number(entity.label) % 360}"'
        attributes += f' data-label="{html.escape(_caption(entity))}"'
        attributes += ' class="focus"' if entity == focus else ""
        return f"<mark {_direction(sentence, entity)}{attributes}>", "</mark>"

    return (
        f'<p class="sentence" dir="auto">{_wrapped(sentence, entities, html.escape, around)}</p>\n'
    )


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
