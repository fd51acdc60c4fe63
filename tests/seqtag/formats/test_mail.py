import base64
import io
import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest

from benchmarks import office_files
from seqtag import UserError
from seqtag.formats.files import Files
from seqtag.system import limits

BODY = "Zoë went to Plzeň.\n\nFrom there she wrote."
HEAD = "From: Zoë Kade <z@example.org>\n\nSubject: Plzeň"


def message(body=BODY, **options):
    made = EmailMessage()
    made["From"], made["Subject"], made["X-Mailer"] = "Zoë Kade <z@example.org>", "Plzeň", "Post"
    made.set_content(body, **options)
    return made


def read(path):
    files = Files([str(path)])
    return {document.id: document.text for document in files}, files.skipped


@pytest.mark.parametrize("name", ["a.eml", "a", "a.txt"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "options",
    [{"cte": "base64"}, {"cte": "quoted-printable"}, {"cte": "8bit", "charset": "iso-8859-2"}],
)
def test_encoded_headers_and_bodies_are_text(write, name, end, options):
    content = message(**options).as_bytes().replace(b"base64", b"Base64 ").replace(b"\n", end)
    assert read(write(content, name)) == ({name: f"{HEAD}\n\n{BODY}"}, 0)


@pytest.mark.parametrize(
    ("header", "body", "wanted"),
    [
        (b"Content-Type: text/plain; charset=us-ascii", "Zoë".encode(), "Zoë"),
        (b"Content-Type: text/plain; charset=none", "Zoë".encode(), "Zoë"),
        (b"Content-Type: text/plain; charset=iso-8859-1", b"Zo\xeb\x92s", "Zoë’s"),
        (b"Content-Type: text/plain; format=flowed", b"Ines \nKade\nGraz", "Ines Kade\nGraz"),
        (b"To: Roth, Otto <o@; Eva", b"Hi", "To: Roth, Otto <o@; Eva\n\nHi"),
    ],
)
def test_mail_as_programs_really_write_it(write, header, body, wanted):
    assert read(write(header + b"\n\n" + body, "a.eml")) == ({"a.eml": wanted}, 0)


def test_of_two_versions_the_page_is_read_and_its_logo_is_no_loss(write):
    made = message("See the other version.")
    made.add_alternative("<p>Ines <b>Kade</b></p>", subtype="html")
    made.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<logo>")
    assert read(write(made.as_bytes(), "a.eml")) == ({"a.eml": f"{HEAD}\n\nInes Kade"}, 0)


def test_each_attachment_is_a_document_or_is_named(write, caplog):
    pytest.importorskip("reportlab"), pytest.importorskip("docx"), pytest.importorskip("pypdfium2")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Otto Roth", None, "Linz"])
    book.save(sheet := io.BytesIO())
    office_files.pdf(["Rain in Graz."], Path("a.pdf")), office_files.word(["Sun."], Path("a.docx"))
    write("Not attached.", "b.txt")
    made = message()
    for name, content in (
        ("a.pdf", Path("a.pdf").read_bytes()),
        ("a.docx", Path("a.docx").read_bytes()),
        ("a.xlsx", sheet.getvalue()),
        ("../b.ann", b"who,where\nEva,Wels"),
        ("b.ann", b"Again"),
        ("photo.png", bytes(range(256))),
    ):
        made.add_attachment(content, "application", "octet-stream", filename=name)
    made.add_attachment(message(cte="base64"))
    path = write(made.as_bytes(), "in/a.eml")
    found, skipped = read(path.parent)
    assert "Attachment: photo.png" in found.pop("a.eml")
    assert "Rain in Graz." in found.pop("a.eml:a.pdf")
    assert found == {
        "a.eml:a.docx": f"{office_files.HEADER}\n\nSun.",
        "a.eml:a.xlsx": "Otto Roth\n\nLinz",
        "a.eml:b.ann": "who,where\nEva,Wels",
        "a.eml:2:b.ann": "Again",
        "a.eml:message.eml": f"{HEAD}\n\n{BODY}",
    }
    assert skipped == 1 and "a.eml, attachment photo.png is a binary file" in caplog.text
    documents = list(Files([str(path)]))
    assert {each.file for each in documents} == {str(path)} and documents[1].pages == ((0, 1),)


def test_a_forwarded_message_may_be_encoded(write):
    head = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    found, _ = read(write(head + base64.encodebytes(message().as_bytes()), "a.eml"))
    assert found["a.eml:message.eml"] == f"{HEAD}\n\n{BODY}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Content-Type: application/pkcs7-mime\n\nMIIB", "encrypted"),
        ("To: Eva\n\n-----BEGIN PGP MESSAGE-----\nhQEM", "encrypted"),
        ("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nRain in", "cut short"),
        ("Content-Type: message/rfc822\n\n" * 12 + "To: Eva\n\nHi", "over 10 files deep"),
    ],
)
def test_a_part_that_cannot_be_read_is_named(write, caplog, content, cause):
    assert read(write(content, "a.eml"))[1] == 1
    assert cause in caplog.text


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_each_message_of_a_mailbox_has_its_own_id(name, monkeypatch, caplog):
    box = mailbox.mbox(name)
    for body in BODY, "Long. " * 500, BODY:
        box.add(message(body))
    box.close()
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 1000)
    assert read(name) == (dict.fromkeys([f"{name}:1", f"{name}:3"], f"{HEAD}\n\n{BODY}"), 1)
    assert f"{name}, message 2 is over the limit of 1,000 bytes" in caplog.text


def test_a_note_is_no_mail(write):
    for text in "From: Eva\nTo: Otto\nRe: glass\n\nHi", "From Graz\nwith love":
        assert read(write(text)) == ({"sample.txt": text}, 0)
    for name, cause in ("a.eml", "no headers of an e-mail"), ("a.mbox", "is not a mailbox"):
        with pytest.raises(UserError, match=cause):
            read(write("Dear Eva", name))
