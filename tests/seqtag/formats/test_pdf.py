import gzip
import io
import json
import os
import sys
import textwrap
import time
import zlib
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from benchmarks import office_files
from seqtag import Entity, UserError
from seqtag.formats.files import Files
from seqtag.formats.reading import stream
from seqtag.system import confined, limits

pypdfium2 = pytest.importorskip("pypdfium2")
canvas = pytest.importorskip("reportlab.pdfgen.canvas")

PROSE = (
    "The glass works of Graz sent a long letter to Ines Kade and to the Bank of Upper Styria, "
    "which had lent it a considerable amount in the wet spring of that year. Nobody at the "
    "well-known Institute understood what the letter said until the secretary read it aloud"
)
PARAGRAPHS = [" and so ".join([PROSE] * (1 + n % 4)) + f" on day {n}." for n in range(16)]


def save(*pages, name="a.pdf", **options):
    """Each page is a function of the canvas, or lines as (x, y, text) with any size."""
    out = canvas.Canvas(name, **options)
    for page in pages:
        if callable(page):
            page(out)
        for x, y, text, *size in () if callable(page) else page:
            out.setFont("Helvetica", *(size or [10]))
            out.drawString(x, y, text)
        out.showPage()
    out.save()
    return Path(name)


def column(text, x=50, y=700, width=45, size=10):
    lines = text if isinstance(text, list) else textwrap.wrap(text, width, break_on_hyphens=False)
    return [(x, y - 1.2 * size * i, line, size) for i, line in enumerate(lines)]


def scan(out):
    from PIL import Image

    out.drawInlineImage(Image.new("L", (8, 8)), 0, 0, 595, 842)


def paragraphs(path="a.pdf"):
    [document] = stream(path)
    return document.text.split("\n\n")


@pytest.mark.parametrize("columns", [1, 2])
def test_paragraphs_run_over_columns_pages_and_hyphens(columns):
    office_files.pdf(PARAGRAPHS, Path("a.pdf"), columns)
    found = paragraphs()
    assert [each for each in found if not office_files.ADDED.fullmatch(each)] == PARAGRAPHS
    assert found.count(office_files.HEADER) == len(pypdfium2.PdfDocument("a.pdf")) > 1


@pytest.mark.parametrize("order", ["by rows", "upwards", "by columns"])
def test_columns_are_read_down_however_they_were_drawn(order):
    lines = textwrap.wrap(PARAGRAPHS[1], 45, break_on_hyphens=False)
    drawn = [(150, 750, "A letter from the works to the bank", 16)]
    drawn += column(lines[:7]) + column(lines[7:], x=310)
    if order != "by columns":
        drawn.sort(key=lambda line: -line[1])
    save(drawn[::2][::-1] + drawn[1::2][::-1] if order == "upwards" else drawn)
    assert paragraphs() == ["A letter from the works to the bank", PARAGRAPHS[1]]


def test_a_page_that_lies_on_its_side_is_read_upright():
    def sideways(out):
        out.rotate(90)
        for x, y, line, _ in column(PARAGRAPHS[0], y=-100):
            out.drawString(x, y, line)

    save(sideways)
    assert paragraphs() == PARAGRAPHS[:1]


def test_cells_and_the_lines_of_an_address_stay_apart():
    rows = [["Ines Kade", "Graz"], ["Otto Roth", "Linz"], ["Eva Haas", "Wels"]]
    table = [(50 + 150 * j, 600 - 14 * i, c) for i, r in enumerate(rows) for j, c in enumerate(r)]
    address = ["Kade and Daughter Limited", "Upper Styria House", "Graz"]
    save(column(address) + table)
    [document] = stream("a.pdf")
    assert [s.text for s in document.sentences] == [*address, *(c for row in rows for c in row)]


def test_a_tight_table_keeps_its_cells_and_a_raised_mark_leaves_its_word():
    table = [*column(["Ines", "Kade"]), (80, 700, "Graz"), (108, 700, "Upper Styria.")]
    marked = [(50, 500, "We went to Linz"), (121.2, 504, "2", 6), (127, 500, "by train.")]
    save(table + marked)
    assert paragraphs() == ["Ines Kade", "Graz", "Upper Styria.", "We went to Linz 2 by train."]


def test_a_footnote_follows_the_paragraph_that_it_cut_and_keeps_its_page():
    lines = textwrap.wrap(PARAGRAPHS[1], 45, break_on_hyphens=False)
    note = "1 Otto Roth has since left the works, and the letter that he wrote there is lost."
    save(column(lines[:8]) + column(note, y=80, size=8), column(lines[8:]))
    [document] = stream("a.pdf")
    assert document.text == f"{PARAGRAPHS[1]}\n\n{note}"
    starts = document.text.index("Graz"), document.text.index("day 1"), document.text.index("Otto")
    found = document.changed(entities=[Entity("X", start=at, end=at + 3) for at in starts])
    assert [entity.page for entity in found.entities] == [1, 2, 1]
    assert not found.changed(text="Other").pages


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("Sty-\nria", "Styria"),
        ("Saxe-\nCoburg", "Saxe-Coburg"),
        ("well-\nknown", "well-known"),
        ("glass-\nworks", "glass-works"),
        ("ines@big-\nbank.example", "ines@big-bank.example"),
        ("pre-\nand post-war", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own(broken, whole):
    text = f"It was said of the well-known glass and the works in {broken} by us."
    save(column(text.split("\n")))
    assert paragraphs() == [text.replace(broken, whole)]


def test_entities_have_their_page_in_every_record(cli, crf_model):
    said = "Shares of Bakocorp fell on Monday."
    save([(50, 700, said)], [], [(50, 700, said)])
    [found] = ssd_tf.load(crf_model).extract(stream("a.pdf"))
    assert [e.page for e in found.entities if e.text == "Bakocorp"] == [1, 3]
    for format in "jsonl", "documents":
        flags = f"--model_dir={crf_model}", "--input=a.pdf", f"--output_format={format}"
        out = cli("tag", *flags).out
        entities = [e for line in out.splitlines() for e in json.loads(line)["entities"]]
        assert [e["page"] for e in entities if e["text"] == "Bakocorp"] == [1, 3]
    bare = [Entity(e.label, start=e.start, end=e.end) for e in found.entities]
    seqtag.write([found.changed(entities=bare)], "out.jsonl", format="documents")
    [again] = seqtag.read("out.jsonl").documents
    assert [e.page for e in again.entities] == [e.page for e in found.entities]


def test_comments_fields_and_attachments_are_text():
    def form(out):
        out.drawString(50, 700, "Sign here.")
        out.textAnnotation("Ask Otto Roth.")
        out.acroForm.textfield(name="who", value="Ines Kade")
        out.linkURL("https://example.org/", (0, 0, 9, 9))

    with pypdfium2.PdfDocument(save(form, name="plain.pdf")) as pdf:
        pdf.new_attachment("note.txt").set_data(b"From Linz.")
        pdf.save("a.pdf")
    assert [(d.id, d.text, d.file) for d in stream("a.pdf")] == [
        ("a.pdf", "Sign here.\n\nAsk Otto Roth.\n\nInes Kade", "a.pdf"),
        ("a.pdf:note.txt", "From Linz.", "a.pdf"),
    ]


def test_a_pdf_is_known_without_its_name_or_a_disk(write, monkeypatch):
    content = save([(50, 700, "Zoë left Graz.")]).read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    for path in "-", write(content, "letter"), write(gzip.compress(content), "a.pdf.gz"):
        assert paragraphs(path) == ["Zoë left Graz."]
    with pytest.raises(UserError, match="has text but no labels"):
        seqtag.read("a.pdf")


def test_what_cannot_be_read_is_named_and_the_status_says_so(cli, crf_model, write):
    said = [(50, 700, "Rain in Graz.")]
    whole = save(said).read_bytes()
    write(whole[: len(whole) // 2], "in/cut.pdf")
    save(scan, name="in/scan.pdf"), save(said, name="in/locked.pdf", encrypt="secret")
    save(said, scan, lambda out: (scan(out), out.drawString(9, 9, "No. 7")), [], name="in/some.pdf")
    done = cli(
        "tag", f"--model_dir={crf_model}", "--input=in", "--output_format=documents", status=3
    )
    assert json.loads(done.out)["text"] == "Rain in Graz.\n\nNo. 7"
    for cause in (
        "cut.pdf is not a PDF, or is damaged",
        "locked.pdf is encrypted",
        "scan.pdf: its text is a picture",
        "some.pdf, page 2-3: its text is a picture",
    ):
        assert cause in done.err
    files = Files(["in/some.pdf"])
    assert (len(list(files)), files.skipped) == (1, 1)


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 5)
    with pytest.raises(UserError, match="over the limit of 5 characters"):
        paragraphs(save([(50, 700, "Rain in Graz.")]))


@pytest.mark.costly
@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only on Linux")
def test_a_pdf_that_unpacks_too_far_is_refused_and_the_next_is_read(write, monkeypatch):
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(b" " * 2**22) for _ in range(100)) + packer.flush()
    write(
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>" % (len(packed), packed),
        "big.pdf",
    )
    confined.end()
    monkeypatch.setattr(limits, "CONFINED_BYTES", 300_000_000)
    with pytest.raises(UserError, match="over the limit of 300,000,000 bytes"):
        paragraphs("big.pdf")
    monkeypatch.undo()
    assert confined.call(abs, -1) == 1


@pytest.mark.costly
def test_a_call_that_crashes_or_hangs_is_stopped(monkeypatch):
    with pytest.raises(confined.Stopped):
        confined.call(os._exit, 1)
    assert confined.call(abs, -1) == 1
    monkeypatch.setattr(limits, "CONFINED_SECONDS", 0.1)
    with pytest.raises(confined.Stopped):
        confined.call(time.sleep, 600)
