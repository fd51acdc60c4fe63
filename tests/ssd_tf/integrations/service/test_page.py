"""The front page, in the Chromium that is on PATH."""

import shutil

import pytest

import seqtag
import ssd_tf

pytestmark = pytest.mark.slow

MARKUP = "<img/src=x>"  # As a label, since a model's labels come from a user's file too.
TEXT = "😀𝒜 e\u0301 <b>bold</b> &amp;\n\nAda  Lee left Oslo\n<script>document.write(1)</script> 🎉"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def tagger():
    labelled = [
        seqtag.Sentence(["Ada", "Lee", "left", "Oslo"], ["B-PER", "I-PER", "O", f"B-{MARKUP}"]),
        seqtag.Sentence(["<", "b", ">", "bold"], ["B-PER", "I-PER", "I-PER", "O"]),
    ]
    return ssd_tf.train(target=labelled * 9, dev=labelled, method="crf", preset="smoke")


@pytest.fixture
def page(serve, tagger):
    """The open page. It must raise no error, and ask nothing of any other server."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    url, asked, errors = serve(tagger), [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=QUIET).new_page()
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
    return page.eval_on_selector_all("#marked mark", script)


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
    assert page.locator("#marked :not(mark), #labels :not(mark)").count() == 0

    page.get_by_label("Minimum confidence").fill("0.9")
    sure = [e.text for e in document.entities if e.confidence >= 0.9]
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
