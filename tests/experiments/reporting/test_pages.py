import shutil
from pathlib import Path

import pytest
from PIL import Image

from tests.conftest import ROOT
from tests.experiments.reporting.test_claims import scored


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_page_keeps_its_prose_and_follows_the_results(cli, write, newline):
    marks = ["cpu/ssd_table5", "cpu/seeds dots.png", "paper/ssd_table5"]
    text = "".join(f"Café\n<!-- report: {mark} -->\nstale\n<!-- end -->\n" for mark in marks)
    page = write(text.replace("\n", newline).encode("cp1252"), "page.md")
    plots = []
    for method, f1 in (("ssd", 61.5), ("multi", 59.5)):
        scored(method, f1)
        cli("report", f"--page={page}")
        assert f"{f1:.2f} (1)".encode() in page.read_bytes()
        plots.append(Path("dots.png").read_bytes())
    found = page.read_bytes()
    assert (found.count(b"Caf\xe9"), found.count(b"stale"), found.count(b"Not run.")) == (3, 0, 1)
    assert found.count(b"\n") == found.count(newline.encode())
    assert plots[0] != plots[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prose", "has no mark"),
        ("\n<!-- report: cpu/ssd_table5 -->\nprose", "line 2: this mark has no <!-- end -->"),
        (
            "<!-- report: cpu/seeds -->prose<!-- report: cpu/seeds --><!-- end -->",
            "has no <!-- end",
        ),
        ("<!-- report: ssd_table5 --><!-- end -->", "line 1: a mark must look like"),
        ("<!-- report: cpu/ssd_tabel5 --><!-- end -->", "Did you mean ssd_table5"),
        ("<!-- report: cpu/ssd_table5 a.png --><!-- end -->", "has no plot"),
    ],
)
def test_a_broken_page_is_one_message_and_is_left_alone(cli, write, text, message):
    scored("ssd", 60)
    page = write(text, "page.md")
    assert message in cli("report", f"--page={page}", status=1).err
    assert page.read_text() == text


def test_the_docs_show_the_committed_results(cli):
    shutil.copytree(ROOT / "docs", "docs")
    cli("report", f"--output_dir={ROOT / 'results'}", "--page=docs/results.md")
    for file in Path("docs").iterdir():
        assert file.read_bytes() == (ROOT / file).read_bytes(), f"{file} is stale: make results"


def test_a_mark_replaces_no_picture_of_the_users(cli, write):
    scored("ssd", 60)
    Image.new("RGB", (2, 2)).save("photo.png")
    before = Path("photo.png").read_bytes()
    page = write("<!-- report: cpu/seeds photo.png --><!-- end -->", "page.md")
    assert "line 1: photo.png exists" in cli("report", f"--page={page}", status=1).err
    assert Path("photo.png").read_bytes() == before
