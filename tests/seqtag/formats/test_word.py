import io
import zipfile

import pytest

from seqtag import UserError
from seqtag.formats.files import Files
from seqtag.formats.reading import stream
from seqtag.system import limits

docx = pytest.importorskip("docx")

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_part(document, kind, name, content):
    part = docx.opc.part.Part(docx.opc.packuri.PackURI(f"/word/{name}"), "application/xml", content)
    document.part.relate_to(part, LINKS + kind)


def test_every_part_that_a_reader_sees_is_text():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Kade Glass"
    document.sections[0].footer.paragraphs[0].text = "Printed in Enns"
    document.add_comment(document.add_paragraph("Dear Ot").add_run("to,"), "Ask Eva.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Linz", "Wels"), strict=True):
        cell.text = text
    box = f"<w:txbxContent><w:p>{run('Boxed in Imst')}</w:p></w:txbxContent>"
    paragraph = (
        f'<w:p {W} {MC}><w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>{run("Ines ")}'
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"</mc:AlternateContent></w:r><w:del><w:r><w:delText>Haas</w:delText></w:r></w:del>"
        f"<w:ins>{run('Saxe')}</w:ins><w:r><w:noBreakHyphen/><w:instrText>PAGE</w:instrText></w:r>"
        f"<w:hyperlink>{run('Roth')}</w:hyperlink><w:r><w:br/></w:r>{run('left.')}</w:p>"
    )
    document.element.body.append(docx.oxml.parse_xml(paragraph))
    note = f"<w:footnotes {W}><w:footnote><w:p>{run('See Graz.')}</w:p></w:footnote></w:footnotes>"
    add_part(document, "footnotes", "footnotes.xml", note.encode())
    add_part(document, "aFChunk", "chunk.html", b"<p>From Steyr</p>")
    add_part(document, "oleObject", "object.bin", bytes(range(256)))
    document.save("a.docx")
    files = Files(["a.docx"])
    main, chunk = files
    assert main.text.split("\n\n") == [
        *("Kade Glass", "Dear Otto,", "Linz", "Wels", "Ines Saxe-Roth\nleft.", "Boxed in Imst"),
        *("See Graz.", "Ask Eva.", "Printed in Enns"),
    ]
    assert (chunk.id, chunk.text, files.skipped) == ("a.docx:chunk.html", "From Steyr", 1)


def test_no_other_file_is_read_into_it(write):
    document, secret = docx.Document(), write("SECRET").as_uri()
    note = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret}">]><w:p {W}>{run("Graz &e;")}</w:p>'
    add_part(document, "footnotes", "footnotes.xml", note.encode())
    document.part.relate_to(secret, LINKS + "aFChunk", is_external=True)
    document.save("a.docx")
    assert [each.text for each in stream("a.docx")] == ["Graz"]


def test_a_scan_a_damaged_file_and_a_huge_one_are_refused(write, monkeypatch):
    from PIL import Image

    Image.new("L", (8, 8)).save(picture := io.BytesIO(), "png")
    document = docx.Document()
    document.add_picture(picture)
    document.save("a.docx")
    with pytest.raises(UserError, match="its text is a picture"):
        list(stream("a.docx"))
    with pytest.raises(UserError, match="is damaged or has a password"):
        list(stream(write(bytes(range(256)), "b.docx")))
    with zipfile.ZipFile("a.docx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/more.xml", " " * 9_000_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    with pytest.raises(UserError, match="unpacks to over 2,000,000 bytes"):
        list(stream("a.docx"))
