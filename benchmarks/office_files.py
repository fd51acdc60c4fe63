"""Paragraphs saved as people save them, by writers that share nothing with our readers."""

from __future__ import annotations

import email.message
import html
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

HEADER, FOOTER = "Quarterly digest", "Page {} of the digest"
SENDER, SUBJECT = "desk@example.org", "digest"
# What the files have besides the paragraphs.
ADDED = re.compile(rf"{HEADER}|{FOOTER.format('[0-9]+')}|From: {SENDER}|Subject: {SUBJECT}")
_SYLLABLE = re.compile(r"(?<=[A-Za-z]{2}[aeiou])(?=[b-df-hj-np-tv-z][aeiou][a-z]{2})")


def text(paragraphs: Sequence[str], path: Path) -> None:
    """A line for each paragraph, with a blank line between them."""
    path.write_text("\n\n".join(paragraphs), "utf-8")


def pdf(paragraphs: Sequence[str], path: Path, columns: int = 1) -> None:
    """ReportLab's, with a header and a footer. Several columns are justified and hyphenated."""
    from reportlab import platypus
    from reportlab.lib.styles import ParagraphStyle

    def margins(canvas: Any, document: Any) -> None:
        canvas.setFont("Times-Roman", 10)
        canvas.drawString(60, 800, HEADER)
        canvas.drawString(60, 35, FOOTER.format(document.page))

    width = 480 / columns
    frames = [platypus.Frame(54 + i * width, 60, width, 720) for i in range(columns)]
    style = ParagraphStyle("", fontName="Times-Roman", fontSize=10, leading=12, spaceAfter=6)
    if columns > 1:
        style.alignment, style.spaceAfter, style.firstLineIndent = 4, 0, 12
        paragraphs = [_SYLLABLE.sub("\xad", each) for each in paragraphs]
    template = platypus.PageTemplate(frames=frames, onPage=margins)
    document = platypus.BaseDocTemplate(str(path), pageTemplates=[template])
    document.build([platypus.Paragraph(html.escape(each), style) for each in paragraphs])


def printed(paragraphs: Sequence[str], path: Path, chromium: str, columns: int = 1) -> None:
    """The PDF that Chromium prints of a page."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(_markup(paragraphs, f"body {{ columns: {columns} }}"), "utf-8")
        flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--no-first-run"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += [f"--user-data-dir={folder}", f"--print-to-pdf={path}"]
        subprocess.run([chromium, *flags, page.as_uri()], check=True, capture_output=True)


def word(paragraphs: Sequence[str], path: Path) -> None:
    """A Word document, whose runs end inside words, as editing leaves them."""
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = HEADER
    for each in paragraphs:
        paragraph = document.add_paragraph()
        for start in range(0, len(each), 37):
            paragraph.add_run(each[start : start + 37])
    document.save(str(path))


def web_page(paragraphs: Sequence[str], path: Path) -> None:
    """HTML, whose source is wrapped."""
    path.write_text(_markup(paragraphs, "p { color: navy }"), "utf-8")


def mail(paragraphs: Sequence[str], path: Path, as_html: bool = False) -> None:
    """An e-mail in plain text that is wrapped at 72 and quoted-printable, or in HTML and base64."""
    message = email.message.EmailMessage()
    message["From"], message["Subject"] = SENDER, SUBJECT
    message.set_content("\n\n".join(map(_wrapped, paragraphs)), cte="quoted-printable")
    if as_html:
        message.add_alternative(_markup(paragraphs, ""), subtype="html", cte="base64")
    path.write_bytes(message.as_bytes())


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 72, break_long_words=False, break_on_hyphens=False)


def _markup(paragraphs: Sequence[str], style: str) -> str:
    body = "".join(f"<p>{html.escape(_wrapped(each))}</p>\n" for each in paragraphs)
    return f'<!doctype html><meta charset="utf-8"><style>{style}</style>\n{body}'
