"""An e-mail: who wrote to whom about what, its body, and then each attachment."""

from __future__ import annotations

import contextlib
import email
import email.errors
import email.headerregistry
import email.message
import email.policy
import mimetypes
import re
from collections.abc import Iterator

from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import attachments
from seqtag.formats.parts.visible_text import visible_text
from seqtag.formats.registry import Format
from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.system.textfile import TextFile
from seqtag.text.document import Document

HEADER = rb"[!-9;-~]+:.*\n(?:[ \t].*\n)*"
_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:%s)+" % HEADER)
_ENCODED = re.compile(
    rb"^content-type:\s*(?:multipart|text/html)|^content-transfer-encoding:\s*(?:base64|quoted)"
    rb"|=\?[\w-]+\?[bq]\?",
    re.IGNORECASE | re.MULTILINE,
)
_SHOWN = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
# Every header is taken as plain words, since parsing an address drops one that is malformed.
_POLICY = email.policy.default.clone(
    header_factory=email.headerregistry.HeaderRegistry(use_default_map=False),
    message_factory=None,
)
_CUT_SHORT = (
    email.errors.CloseBoundaryNotFoundDefect,
    email.errors.StartBoundaryNotFoundDefect,
    email.errors.NoBoundaryInMultipartDefect,
    email.errors.InvalidBase64LengthDefect,
)
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(x-)?pkcs7-mime")
_WINDOWS = {"us-ascii": None, "iso-8859-1": "cp1252"}  # What mail programs mean by these.


def opens(start: bytes) -> bool:
    """Whether a file starts as a message that cannot be read as plain text, as in a Maildir."""
    headers = _HEADERS.match(start)
    return bool(headers and re.search(rb"(?im)^from:", headers[0]) and _ENCODED.search(headers[0]))


def read(file: InputFile) -> Iterator[Document]:
    """The message, and then the documents that are attached to it."""
    with file.binary() as stream:
        content = stream.read(limits.MESSAGE_BYTES + 1)
    if len(content) > limits.MESSAGE_BYTES:
        raise UserError(f"{file.name} is over the limit of {limits.MESSAGE_BYTES:,} bytes.")
    if not content.strip():
        raise Empty(f"{file.name} is empty.")
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not re.match(HEADER + b"|From ", content):
        raise UserError(
            f'{file.name} has no headers of an e-mail. `format="text"` reads it as text.'
        )
    try:
        message = email.message_from_bytes(content, policy=_POLICY)
        found = _Content(file)
        found.add(message)
    except RecursionError as error:
        raise UserError(f"{file.name} has parts inside parts past any real use.") from error
    headers = [f"{name}: {each}".strip() for name in _SHOWN for each in message.get_all(name, ())]
    names = [f"Attachment: {name}" for name, _ in found.files]
    yield Document("\n\n".join([*headers, *filter(None, found.texts), *names]), file.text_id())
    yield from attachments.read(file, found.files)


class _Content:
    """The `texts` of a message's body, and its attached `files` with their names."""

    def __init__(self, file: InputFile) -> None:
        self.texts: list[str] = []
        self.files: list[tuple[str, bytes]] = []
        self._file = file

    def add(self, part: email.message.Message) -> None:
        kind, name = part.get_content_type(), part.get_filename()
        is_attached = part.get_content_disposition() == "attachment"
        if _ENCRYPTED.fullmatch(kind):
            self._skip("it is encrypted, or sealed with a signature. Save it as plain text.")
        elif kind.endswith("-signature") or kind == "message/delivery-status":
            return
        elif kind.startswith("message/") and part.is_multipart():
            self.files.append((name or "message.eml", _enclosed(part)))
        elif kind == "multipart/alternative" and part.is_multipart():
            self._add_fullest(part)
        elif kind.startswith("multipart/") and part.is_multipart():
            for each in _parts(part):
                self.add(each)
        elif kind.startswith(("text/", "multipart/")) and not (name or is_attached):
            with self._file.skip.of(f"the body of {self._file.name}"):
                self._add_text(part)
        elif is_attached or not (kind.startswith("image/") and part["Content-ID"]):  # Not a logo.
            name = name or f"part{mimetypes.guess_extension(kind) or ''}"
            content = _bytes(part)
            with contextlib.suppress(LookupError, ValueError):
                if kind.startswith("text/") and (charset := _charset(part)):
                    content = content.decode(charset).encode()
            self.files.append((name, content))
        if any(isinstance(defect, _CUT_SHORT) for defect in part.defects):
            self._skip("it is cut short or damaged. Get it again.")

    def _add_fullest(self, part: email.message.Message) -> None:
        """The plain version is often only a pointer to the HTML, so it is the last resort."""
        before = len(self.texts)
        plain = [each for each in _parts(part) if each.get_content_type() == "text/plain"]
        others = [each for each in _parts(part) if each not in plain]
        for each in others:
            self.add(each)
        is_shown = any(p.get_content_type() == "text/html" for each in others for p in each.walk())
        for each in [] if is_shown and any(self.texts[before:]) else plain:
            self.add(each)

    def _add_text(self, part: email.message.Message) -> None:
        content = _bytes(part)
        try:
            text = content.decode(_charset(part) or "utf-8")
        except (LookupError, ValueError):  # The message does not say truly, so it is as any file.
            text = "".join(TextFile(f"the body of {self._file.name}", content=content))
        if "-----BEGIN PGP MESSAGE-----" in text:
            self._skip("it is encrypted. Save it as plain text.")
        if part.get_content_type() == "text/html":
            text = visible_text(text, self._file.name)
        text = text.replace("\r\n", "\n")
        if str(part.get_param("format")).lower() == "flowed":
            space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?<!\n--) \n(?=[^\n])(?:>+ ?| )?", space, text)
        self.texts.append(text.strip())

    def _skip(self, cause: str) -> None:
        self._file.skip(f"a part of {self._file.name}: {cause}")


def _parts(part: email.message.Message) -> list[email.message.Message]:
    return [each for each in part.get_payload() if isinstance(each, email.message.Message)]


def _charset(part: email.message.Message) -> str | None:
    stated = part.get_content_charset("us-ascii")
    return _WINDOWS.get(stated, stated)


def _bytes(part: email.message.Message) -> bytes:
    if encoding := part["Content-Transfer-Encoding"]:  # Python is thrown by a space after it.
        part.replace_header("Content-Transfer-Encoding", encoding.strip())
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _enclosed(part: email.message.Message) -> bytes:
    """A forwarded message. Python parses one even if it is encoded, and then finds only a body."""
    inner = _parts(part)[0]
    if not inner.keys():
        inner["Content-Transfer-Encoding"] = part.get("Content-Transfer-Encoding", "8bit")
        return _bytes(inner)
    return inner.as_bytes(policy=email.policy.compat32.clone(max_line_length=None))


FORMAT = Format("email", (".eml", ".mht", ".mhtml"), read=read, has_tags=False, opens=opens)
