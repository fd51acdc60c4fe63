import pytest

import seqtag
from seqtag.formats.reading import stream

PAGE = """<!doctype html><title>News</title><style>b { top: 0 }</style>
<script>if (a < b) write("<p>no</p>")</script><!-- no -->
<h1>Glass</h1><p>Ines
  <a href="x">K&auml;de</a> left <b>G</b>raz.<br>Late<table><tr><td>Linz<td>Wels</table>"""


@pytest.mark.parametrize(
    ("content", "name"), [(PAGE, "page"), (PAGE.partition(">")[2], "page.htm")]
)
def test_a_page_is_its_visible_text(write, content, name):
    [document] = stream(write(content, name))
    assert document.text == "News\n\nGlass\n\nInes Käde left Graz.\nLate\n\nLinz\n\nWels"


def test_a_page_has_no_tags(write):
    with pytest.raises(seqtag.UserError, match="is an HTML page"):
        seqtag.read(write(PAGE))
    assert seqtag.read(write(PAGE), labelled=None)[0] == seqtag.Sentence(["News"])


def test_a_column_file_may_start_with_a_tag_of_html(write):
    assert seqtag.read(write("<html>\tO\nGraz\tB-LOC\n"))[0].tokens == ["<html>", "Graz"]


def test_a_filled_field_is_text_and_a_footnotes_mark_is_no_part_of_a_name(write):
    page = (
        '<p>Graz<sup>1</sup> on the 2<sup>nd</sup>: <input value="Ines"><input type=hidden value=x>'
    )
    assert next(stream(write(page, "a.html"))).text == "Graz 1 on the 2nd: Ines"


def test_a_page_of_pictures_alone_is_refused(write):
    with pytest.raises(seqtag.UserError, match="has no text"):
        next(stream(write('<p><img src="scan.png">', "a.html")))


def test_a_page_of_too_many_tags_is_refused_by_name(write, monkeypatch):
    monkeypatch.setattr("seqtag.system.limits.HTML_TAGS", 10)
    with pytest.raises(seqtag.UserError, match=r"page\.html has over the limit of 10 HTML tags"):
        list(stream(write(PAGE, "page.html")))
