import os
import shutil
import sys
from pathlib import Path

import pytest

from experiments import tag
from flags.command import Command
from seqtag import UserError

CONLL = "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\nran VBD B-VP O\n"


@pytest.fixture
def contents(write, crf_model):
    """Fills the working folder, and gives a function that reads all of it."""
    for name in ("a", "b"):
        write(CONLL, name)
    write("--input=a\n", "flags.txt")
    shutil.copytree(crf_model, "m")
    shutil.copytree(crf_model, "other")
    os.symlink("a", "soft")
    os.link("a", "hard")
    os.symlink("m/tagger.crfsuite", "weights")
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --gold=a --predicted=b --report=a",
        "evaluate --gold=a --predicted=b --report=b",
        "evaluate --gold=a --model_dir=m --baseline=b --report=b",
        "evaluate --gold=a --model_dir=m --report=m/model.json",
        "tag --model_dir=m --input=a --output=m/model.json",
        "tag --model_dir=m --input=a --output=weights",
        "tag --model_dir=m --input=a --output=other/tagger.json",
        "tag --model_dir=m --input=b --input=a --output=m/../a",
        "tag --model_dir=m --input=a --output=new/../a",
        "tag --model_dir=m --input=a --output=a/",
        "tag --model_dir=m --input=a --output=soft",
        "tag --model_dir=m --input=soft --output=hard",
        "tag --model_dir=m --flagfile=flags.txt --output=flags.txt",
        "tag --model_dir=m --output=a",
        "tag --model_dir=m --input=a --output=a --overwrite",
        "data convert a --output=a",
        "data convert - --output=a",
    ],
)
def test_no_output_replaces_an_input_or_part_of_a_model(cli, contents, monkeypatch, command):
    before = contents()
    with open("a") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "Write to another file." in cli(*command.split(), status=1).err
    assert contents() == before


def test_an_earlier_output_may_be_replaced_even_beside_a_model(cli, contents):
    for _ in range(2):
        cli("tag", "--model_dir=m", "--input=a", "--output=m/tags.conll")
    assert Path("m/tags.conll").read_text().startswith("Ada\t")


TAG = "tag --model_dir=m --input=a"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(
            (f"{TAG} --output=", f"doc.{end}")
            for end in ("ann", "conll", "csv", "xlsx", "jsonl.gz")
        ),
        ("data convert a --output=", "doc.jsonl"),
        ("suggest --model_dir=m --input=a --output=", "doc.jsonl"),
        ("evaluate --gold=a --predicted=b --report=", "doc.html"),
    ],
)
def test_a_command_replaces_only_what_it_wrote_and_nobody_changed(cli, contents, command, name):
    words, file = (command + name).split(), Path(name)
    file.write_bytes(b"mine")
    before = contents()
    assert "replace it with --overwrite" in cli(*words, status=1).err
    assert contents() == before
    cli(*words, "--overwrite")
    cli(*words)
    stamp, changed = file.stat().st_mtime_ns, file.read_bytes()[:-1] + b"!"
    file.write_bytes(changed)
    os.utime(file, ns=(stamp, stamp))
    cli(*words, status=1)
    assert file.read_bytes() == changed


@pytest.mark.parametrize("name", ["found.xlsx", "found.conll"])
def test_an_output_in_the_input_folder_is_skipped_and_replaced(cli, contents, write, name):
    write("Ada ran.", "in/a.txt")
    for _ in range(2):
        done = cli("tag", "--model_dir=m", "--input=in", f"--output=in/{name}")
    assert f"{name}, which ssd-tf wrote" in done.err


def test_guesses_do_not_replace_converted_labels(cli, contents):
    cli("data", "convert", "a", "--output=gold.conll")
    assert "data wrote it" in cli(*TAG.split(), "--output=gold.conll", status=1).err


def test_an_empty_file_or_a_device_is_nobodys_work(cli, contents):
    Path("made").touch()
    cli(*TAG.split(), "--output=made")
    cli(*TAG.split(), f"--output={os.devnull}")
    assert Path("made").read_text().startswith("Ada\t")


def test_a_file_that_is_saved_while_the_command_runs_is_kept(cli, contents, monkeypatch):
    def saving_first(*arguments):
        Path("out.conll").write_text("mine")
        usual(*arguments)

    usual = tag.write_checked
    monkeypatch.setattr(tag, "write_checked", saving_first)
    assert "--overwrite" in cli(*TAG.split(), "--output=out.conll", status=1).err
    assert Path("out.conll").read_text() == "mine"


def test_with_no_cache_a_command_writes_but_does_not_replace(cli, contents, write):
    write("not a folder", "cache")
    cli(*TAG.split(), "--output=out.conll")
    cli(*TAG.split(), "--output=out.conll", status=1)


def test_output_is_not_appended_to_the_input(cli, contents, monkeypatch):
    with open("a", "a") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout)
        assert "Standard output is an input" in cli("data", "convert", "a", status=1).err
    assert Path("a").read_text() == CONLL


def test_each_file_of_an_input_folder_is_an_input(write):
    command = Command("try", "")
    command.files("texts", "")
    text = write("Ada ran.", "texts/deep/a.txt")
    command.parse(["--texts=texts"])
    command.writes("texts/new.txt")
    with pytest.raises(UserError, match=r"is an input too \(--texts texts\)"):
        command.writes(text)
