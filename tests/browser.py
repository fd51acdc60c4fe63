"""The Chromium that is on PATH, and where it draws a page's words and captions."""

import contextlib
import os
import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
# Right-to-left and left-to-right words and numbers beside each other, with entities in brackets.
MIXED = [
    "Ship [25] [oak desks] to [York] today.",
    "קנה [25] [שולחנות] עבור [York] ביום [Monday] הבא.",
    "Ship [25] [שולחנות אלון] to [אילת] today.",
    "Note: הם קנו [25] [שולחנות] [באילת] אתמול and left.",
    "اشترى [25] [طاولة] في [York] يوم [Monday] [7 May] فقط.",
    "[عمان] is where we ship [25] [طاولات خشبية] now.",
]
_WORDS = """(selector) => [...document.querySelectorAll(selector)].flatMap((root) => {
  const [nodes, found] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
  for (let node; (node = nodes.nextNode()); ) {
    for (const word of node.data.matchAll(/[\\p{L}\\d]+/gu)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const { left, right, top, bottom } = range.getBoundingClientRect();
      const mark = [...document.querySelectorAll(`${selector} mark`)].indexOf(node.parentNode);
      found.push({ text: word[0], left, right, middle: (top + bottom) / 2, mark });
    }
  }
  return found;
})"""


@contextlib.contextmanager
def launched():
    """Without playwright or Chromium the test is skipped, unless SSD_TF_BROWSER demands them."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        sync_playwright = None
    if not (sync_playwright and (chromium := shutil.which("chromium"))):
        stop = pytest.fail if os.environ.get("SSD_TF_BROWSER") else pytest.skip
        stop("needs playwright, and chromium on PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


def assert_captions_are_beside_their_words(page, selector):
    """And the marks leave the words of each line in the order that they have without them."""
    words, session = page.evaluate(_WORDS, selector), page.context.new_cdp_session(page)
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    marks = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": f"{selector} mark"})
    assert len(marks["nodeIds"]) == "".join(MIXED).count("[")
    for number, node in enumerate(marks["nodeIds"]):
        [caption] = session.send("DOM.describeNode", {"nodeId": node})["node"]["pseudoElements"]
        place = {"backendNodeId": caption["backendNodeId"]}
        [quad] = session.send("DOM.getContentQuads", place)["quads"]
        left, right, middle = quad[0], quad[2], (quad[1] + quad[5]) / 2
        line = [word for word in words if abs(word["middle"] - middle) < 12]
        gaps = [max(word["left"] - right, left - word["right"]) for word in line]
        nearest = line[gaps.index(min(gaps))]
        assert nearest["mark"] == number, (nearest, [w for w in words if w["mark"] == number])
        assert 3 < min(gaps) < 8, nearest
    page.eval_on_selector_all(selector, "all => all.forEach(e => e.textContent = e.textContent)")
    marked, plain = _order(words), _order(page.evaluate(_WORDS, selector))
    assert marked == plain, (marked, plain)


def _order(words):
    lines = [[]]
    for word in words:
        if lines[-1] and abs(word["middle"] - lines[-1][0]["middle"]) > 12:
            lines.append([])
        lines[-1].append(word)
    return [[word["text"] for word in sorted(line, key=lambda w: w["left"])] for line in lines]


def bracketed(text):
    """The text without its brackets, and the offsets of what they held."""
    plain, opened, spans = "", [], []
    for character in text:
        if character == "[":
            opened.append(len(plain))
        elif character == "]":
            spans.append((opened.pop(), len(plain)))
        else:
            plain += character
    return plain, spans
