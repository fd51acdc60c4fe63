import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seqtag import UserError
from seqtag.system import textfile
from seqtag.system.textfile import TextFile

RUSSIAN = "Вчера Павел купил новую лодку и уплыл на озеро"


def column(words):
    return "".join(f"{word}\tO\n" for word in words.split())


@pytest.mark.parametrize("ascii_lines", [0, 20_000])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", RUSSIAN),
        ("koi8-r", RUSSIAN),
        ("shift_jis", "田中 さん は 毎朝 京都 の 駅 まで 歩き ます 。"),
        ("gbk", "他们 明天 早上 要 去 北京 看 朋友 。"),
        ("cp1252", "Zoë"),
        ("cp1252", "“Søren” købte en båd på Ærø"),
        ("cp1250", "Wczoraj Paweł kupił śliczną łódź"),
        ("iso8859-2", "Wczoraj Paweł kupił śliczną łódź"),
        ("cp1253", "Ο Νίκος πήγε στην Αθήνα"),
        ("big5", "他們 明天 早上 要 去 台北 看 朋友 。"),
        ("utf-8", "é \x1b[0m \x1a"),
    ],
)
def test_an_encoding_is_found_wherever_ascii_ends(write, encoding, words, ascii_lines):
    text = "a\tO\n" * ascii_lines + column(words)
    assert "".join(TextFile(write(text.encode(encoding)))) == text


@pytest.mark.parametrize(
    "text", ["They drove from Plzeň to the border.\n", "Send it to Plzeň by May."]
)
def test_a_lone_czech_letter_is_not_taken_for_a_western_or_a_greek_one(write, text):
    assert list(TextFile(write(text.encode("cp1250")))) == [text]


@pytest.mark.parametrize(
    "text",
    [
        '<meta charset="windows-1251">\ncafé\n',
        "GIF89a is a format, né in 1989\n",
        "\x1b$B0l\x1b(B\n",
        "one\0two and some more words\n" + "a O\n" * 20_000 + "é\n",
        "a" * 255 + "茶" * 20_000,
    ],
    ids=["declared otherwise", "signature", "escapes", "stray NUL", "sample cut in a character"],
)
def test_valid_utf8_is_read_as_utf8(write, text):
    file = TextFile(write(text))
    assert ("".join(file), file.encoding, file.notes) == (text, "utf-8", [])


def test_ascii_may_end_late_in_a_long_line_of_a_pipe(monkeypatch):
    text = "a " * 200_000 + "el niño comió más\n"
    pipe = io.BufferedReader(io.BytesIO(gzip.compress(text.encode("latin-1"))))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(pipe))
    assert list(TextFile("-")) == [text]


@pytest.mark.parametrize("start", ["", "é"])
def test_the_first_line_comes_before_much_is_read(monkeypatch, start):
    source = io.BytesIO(f"{start}\n".encode() + b"a O\n" * 1_000_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(source)))
    assert next(iter(TextFile("-"))) == f"{start}\n"
    assert source.tell() < 200_000


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("lines", "encoding"), [(3, "utf-8"), (300, None), (30_000, None)])
def test_a_byte_that_does_not_decode_is_named_by_its_line(write, lines, encoding, end):
    path = write(f"{RUSSIAN}{end}".encode() * lines + b"caf\xe9 au lait\nmore\n")
    message = f"sample.txt, line {lines + 1}: this line is not valid utf-8.*`encoding`"
    with pytest.raises(UserError, match=message):
        list(TextFile(path, encoding))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("aé茶\r\n\u2028"), st.integers(1, 5), st.sampled_from([None, "utf-16"]))
def test_lines_do_not_depend_on_where_a_block_ends(write, monkeypatch, text, block, encoding):
    monkeypatch.setattr(textfile, "_BLOCK", block)
    lines = list(TextFile(write(text.encode(encoding or "utf-8")), encoding))
    assert lines == io.StringIO(text, newline="").readlines()
