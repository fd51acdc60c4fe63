"""The front page, in the Chromium that is on PATH."""

import pytest

import seqtag
import ssd_tf
from tests import browser

pytestmark = pytest.mark.costly

MARKUP = "<img/src=x>"  # As a label, since a model's labels come from a user's file too.
TEXT = "😀𝒜 e\u0301 <b>bold</b> &amp;\n\nAda  Lee left Oslo\n<script>document.write(1)</script> 🎉"


@pytest.fixture(scope="module")
def tagger():
    labelled = [
        seqtag.Sentence(["Ada", "Lee", "left", "Oslo"], ["B-PER", "I-PER", "O", f"B-{MARKUP}"]),
        seqtag.Sentence(["<", "b", ">", "bold"], ["B-PER", "I-PER", "I-PER", "O"]),
    ]
    return ssd_tf.train(target=labelled * 9, dev=labelled, method="crf", preset="smoke")


@pytest.fixture(scope="module")
def chromium():
    with browser.launched() as running:
        yield running


@pytest.fixture
def page(chromium, serve, tagger):
    """The open page. It must raise no error, and ask nothing of any other server."""
    url, asked, errors = serve(tagger), [], []
    with chromium.new_page() as page:
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        page.goto(url)
        page.wait_for_selector("#labels mark")
        yield page
    assert {each.removeprefix(url) for each in asked} == {
        "/",
        "/page.css",
        "/page.js",
        "/health",
        "/tag",
    }
    assert errors == []


def marks(page):
    script = "all => all.map(mark => [mark.textContent, mark.dataset.caption])"
    return page.eval_on_selector_all("#marked mark:not([role=none])", script)


def show(page, text, spans):
    """Sends `text`, and answers in the server's place with these offsets and confidences."""
    entities = [
        {"label": "ITEM", "text": text[start:end], "start": start, "end": end, "confidence": sure}
        for start, end, sure in spans
    ]
    answer = {"documents": [{"text": text, "entities": entities}]}
    page.route("**/tag", lambda route: route.fulfill(json=answer))
    page.get_by_label("Text").evaluate("(box, text) => { box.value = text; }", text)
    page.get_by_role("button").click()
    page.locator("#status", has_text="Found").wait_for()


def test_entities_are_marked_in_text_that_stays_text(page, tagger):
    [document] = tagger.extract([TEXT])
    shown = [[e.text, f"{e.label} {e.confidence:.2f}"] for e in document.entities]
    assert {"Ada  Lee", "Oslo", "<b>"} <= {text for text, _ in shown}
    page.get_by_label("Text").fill(TEXT)
    page.get_by_role("button").click()
    page.get_by_text(f"Found {len(shown)} entities.").wait_for()

    assert marks(page) == shown
    assert page.text_content("#marked") == TEXT
    assert MARKUP in page.text_content("#labels")
    assert page.locator("#marked > * :not(mark), #labels :not(mark)").count() == 0

    page.get_by_label("Minimum confidence").fill("0.9")
    sure = [e.text for e in document.entities if round(e.confidence, 2) >= 0.9]
    assert 0 < len(sure) < len(shown)
    assert [text for text, _ in marks(page)] == sure
    assert page.text_content("#marked") == TEXT


def test_a_failure_is_explained_and_leaves_no_stale_result(page):
    def send(text, message):
        page.get_by_label("Text").fill(text)
        page.get_by_label("Text").press("Control+Enter")
        page.get_by_role("status").get_by_text(message).wait_for()

    send("Ada Lee left Oslo", "Found 2 entities.")
    send("long " * 500, "larger than 2,000 bytes")
    assert page.text_content("#marked") == ""
    send(" ", "Found no entities.")
    page.context.set_offline(True)
    send("Ada", "The server does not answer.")


def test_each_caption_is_beside_its_word_in_either_direction(page):
    text, spans = browser.bracketed("\n".join(browser.MIXED))
    show(page, text, [(*span, 0.99) for span in spans])
    page.locator("#marked").scroll_into_view_if_needed()
    browser.assert_captions_are_beside_their_words(page, "#marked > div")


def test_overlapping_entities_repeat_no_text(page):
    text = "The Bank of New York Times"
    show(page, text, [(12, 20, 0.5), (4, 20, 0.9), (12, 26, 0.7)])
    assert page.text_content("#marked") == text
    assert marks(page) == [
        ["Bank of New York", "ITEM 0.90"],
        ["New York", "ITEM 0.70"],
        ["New York", "ITEM 0.50"],
        [" Times", "ITEM 0.70"],
    ]


def test_the_slider_agrees_with_the_captions(page):
    show(page, "a b c", [(0, 1, 0.9749), (2, 3, 0.9751), (4, 5, 0.984)])
    page.get_by_label("Minimum confidence").fill("0.98")
    assert marks(page) == [["b", "ITEM 0.98"], ["c", "ITEM 0.98"]]
    assert page.text_content("#status") == "Found 3 entities, with 1 below the minimum."
    caption = "mark => getComputedStyle(mark, '::after').content"
    assert page.eval_on_selector("#marked mark", caption) == "none"
    page.get_by_label("Minimum confidence").fill("0.97")
    assert len(marks(page)) == 3


def test_a_result_is_marked_while_the_text_differs(page):
    show(page, "Ada", [(0, 3, 0.9)])
    for text, is_stale in ("Ada left", True), ("Ada", False), ("", True):
        page.get_by_label("Text").fill(text)
        page.get_by_label("Minimum confidence").fill(f"0.{len(text) + 1}")
        opacity = page.eval_on_selector("#marked", "e => Number(getComputedStyle(e).opacity)")
        assert (opacity < 1) == ("has changed" in page.text_content("#status")) == is_stale


def test_a_silent_server_is_reported_but_a_busy_one_is_awaited(page):
    held = []
    page.clock.install()
    page.route("**/tag", lambda route: held.append(route))
    page.get_by_label("Text").fill("Ada Lee left Oslo")
    page.get_by_role("button").click()
    for _ in range(8):
        with page.expect_response("**/health"):
            page.clock.run_for(2000)
        assert page.text_content("#status") == "Tagging…"

    page.route("**/health", lambda route: None)
    with page.expect_request("**/health"):
        page.clock.run_for(2000)
    page.clock.run_for(8000)
    assert "The server does not answer." in page.text_content("#status")
    held[0].continue_()
    page.get_by_text("Found 2 entities.").wait_for()


@pytest.mark.parametrize("space", ["\n", " "])
def test_the_slider_lays_out_only_what_is_in_view_of_a_long_text(page, space):
    line = f"We saw Ada Lee in town today.{space}"
    text = line * 5000
    show(page, text, [(i + 7, i + 14, 0.5 + i % 4 / 10) for i in range(0, len(text), len(line))])
    first = page.query_selector("#marked mark")
    page.get_by_label("Minimum confidence").fill("0.6")
    assert first.evaluate("mark => mark.isConnected")
    assert len(marks(page)) == 2500
    drawn = "all => all.filter(e => e.checkVisibility({ contentVisibilityAuto: true })).length"
    assert page.eval_on_selector_all("#marked mark", drawn) < 1000
    assert page.text_content("#marked") == text
