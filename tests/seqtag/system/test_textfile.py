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
        ("cp1252", "“Bodø” £ 5"),
        ("utf-8", "é \x1b[0m \x1a"),
    ],
)
def test_an_encoding_is_found_wherever_ascii_ends(write, encoding, words, ascii_lines):
    text = "a\tO\n" * ascii_lines + column(words)
    assert "".join(TextFile(write(text.encode(encoding)))) == text


@pytest.mark.parametrize("lines", [3, 30_000])
def test_one_bad_byte_does_not_turn_utf8_into_another_encoding(write, lines):
    with pytest.raises(UserError, match=f"line {lines + 1}: this line is not valid utf-8"):
        list(TextFile(write(f"{RUSSIAN}\n".encode() * lines + b"caf\xe9 au lait\n")))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("aé茶\r\n\u2028"), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_where_a_block_ends(write, monkeypatch, text, block, encoding):
    monkeypatch.setattr(textfile, "_BLOCK", block)
    lines = list(TextFile(write(text.encode(encoding)), encoding))
    assert lines == io.StringIO(text, newline="").readlines()
