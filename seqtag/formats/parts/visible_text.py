"""The text that a browser shows for an HTML page."""

from __future__ import annotations

import re
from html.parser import HTMLParser

from seqtag.system import limits
from seqtag.system.errors import UserError

_UNSEEN = {"script", "style", "template", "noscript"}
_TYPED = {"text", "email", "tel", "url", "number", "date", "search"}  # Fields that show a value.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|button|caption|d[dlt]|details|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section|summary"
    "|t[dhr]|table|textarea|title"
)
_BLANKS = re.compile(r"[ \t\r\n\f]+")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self._unseen: list[str] = []
        self._keeps_lines = self._is_raised = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._keeps_lines |= tag == "pre"
        self._is_raised |= tag == "sup"
        if tag in _UNSEEN:
            self._unseen.append(tag)
        elif tag == "br":
            self.blocks[-1].append("\n")
        elif tag == "input" and not self._unseen and dict(attrs).get("type", "text") in _TYPED:
            self.blocks[-1].append(f" {dict(attrs).get('value') or ''} ")
        elif _BLOCKS.fullmatch(tag):
            self.blocks.append([])

    def handle_endtag(self, tag: str) -> None:
        self._keeps_lines &= tag != "pre"
        self._is_raised &= tag != "sup"
        if tag in self._unseen:
            del self._unseen[self._unseen.index(tag) :]
        elif _BLOCKS.fullmatch(tag):
            self.blocks.append([])

    def handle_data(self, data: str) -> None:
        if self._is_raised and data[:1].isdigit():  # A footnote's mark is no part of the name.
            data = f" {data}"
        if not self._unseen:
            self.blocks[-1].append(data if self._keeps_lines else _BLANKS.sub(" ", data))


def visible_text(markup: str, name: str) -> str:
    """The title and the body's text, with a blank line between blocks such as paragraphs."""
    if markup.count("<") > limits.HTML_TAGS:
        raise UserError(f"{name} has over the limit of {limits.HTML_TAGS:,} HTML tags. Split it.")
    page = _Page()
    page.feed(markup)
    page.close()
    blocks = (re.sub(" +", " ", "".join(block)).strip() for block in page.blocks)
    return "\n\n".join(filter(None, blocks))
