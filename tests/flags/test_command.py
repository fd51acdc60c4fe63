import os

import pytest

from flags.command import Command
from seqtag import UserError


def parse(*argv):
    command = Command("try", "")
    command.files("input", "", "-", additive=False)
    command.files("source", "")
    command.input("vectors", "")
    command.output("output", "")
    command.string("name", "")
    return command.parse(argv)


@pytest.mark.parametrize(
    ("argv", "flag", "wanted"),
    [
        ("", "input", ["-"]),
        ("--input=a --input b -input=c", "input", ["a", "b", "c"]),
        ("--flagfile=f", "input", ["x", "y"]),
        ("--flagfile=f --input=a --input=b", "input", ["a", "b"]),
        ("--input=a --flagfile f", "input", ["x", "y"]),
        ("--flagfile=f --source=a", "source", ["x", "a"]),
        ("--flagfile=f --vectors=a", "vectors", "a"),
        ("--flagfile=outer", "vectors", "z"),
        ("--vectors=a --vectors=a", "vectors", "a"),
        ("--name=a --name=b", "name", "b"),
        ("--name --vectors=a --vectors=b", "vectors", "b"),
    ],
)
def test_repeats_add_up_and_flagfiles_can_be_overridden(write, argv, flag, wanted):
    write("# mine\n--input=x\n\n--input=y\n// more\n--source=x\n  --vectors=x \n", "f")
    write("--flagfile=f\n--flagfile=outer\n--vectors=z\n", "outer")
    assert parse(*argv.split())[flag].value == wanted


@pytest.mark.parametrize("flag", ["--vectors", "--output"])
def test_a_repeat_that_would_lose_a_file_is_refused(write, flag):
    for argv in ([f"{flag}=a", flag, "b"], ["--flagfile", str(write(f"{flag}=a\n{flag}=b"))]):
        with pytest.raises(UserError, match=f"{flag} is given as both a and b"):
            parse(*argv)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_flagfile_is_utf8_or_else_in_the_locales_encoding(write, monkeypatch, encoding):
    monkeypatch.setattr("locale.getpreferredencoding", lambda _: "cp1252")
    assert parse(f"--flagfile={write('--name=Zoë'.encode(encoding))}").name == "Zoë"


def test_a_flagfile_names_the_same_file_in_an_ascii_locale(write, monkeypatch):
    path = write("--name=Zoë")
    with monkeypatch.context() as patch:
        patch.setattr("locale.getpreferredencoding", lambda _: "ascii")
        patch.setattr(os, "fsencode", lambda name: name.encode("ascii", "surrogateescape"))
        assert os.fsencode(parse(f"--flagfile={path}").name) == "Zoë".encode()


def test_a_flagfile_that_cannot_be_read_is_named(write):
    write("--name=a".encode("utf-16"), "wide")
    for argv, cause in [("=wide", "wide is not UTF-8"), ("=gone", "gone: No such"), ("", "needs")]:
        with pytest.raises(UserError, match=cause):
            parse(f"--flagfile{argv}")
