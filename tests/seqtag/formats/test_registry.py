import sys

import pytest

import seqtag
from seqtag import Sentence, UserError
from seqtag.formats import registry

WHOLE_FILE = """
import json
from seqtag import Sentence
from seqtag.formats.registry import Fit, Format

FORMAT = Format(
    "toy",
    (".toy",),
    lambda source: Fit.DIALECT if source.head[0].startswith('{"toy":') else Fit.NO,
    lambda source: [Sentence(*pair) for pair in json.loads(source.text())["toy"]],
    lambda sentences, out: json.dump({"toy": [[s.tokens, s.tags] for s in sentences]}, out),
)
"""
BINARY_PAIR = """
from pathlib import Path
from seqtag import Sentence
from seqtag.formats.registry import Format

def read(source):
    paths = source.path, source.path + ".tags"
    yield Sentence(*(Path(path).read_bytes().decode().split("\\0")[3:] for path in paths))

def save(sentences, path):
    [sentence] = sentences
    for name, items in ((path, sentence.tokens), (path + ".tags", sentence.tags)):
        Path(name).write_bytes("\\0".join(["", "", "", *items]).encode())

FORMAT = Format("toy", (".toy",), read=read, save=save)
"""


@pytest.fixture
def add_format(write, monkeypatch):
    def add_format(code):
        folder = write(code, "formats/toy.py").parent
        monkeypatch.setattr(seqtag.formats, "__path__", [*seqtag.formats.__path__, str(folder)])
        registry.formats.cache_clear()

    yield add_format
    sys.modules.pop("seqtag.formats.toy", None)
    registry.formats.cache_clear()


@pytest.mark.parametrize("code", [WHOLE_FILE, BINARY_PAIR], ids=["whole file", "binary pair"])
def test_a_format_is_one_new_file(add_format, code):
    add_format(code)
    seqtag.write([Sentence(["Ada", "ran"], ["S-PER", "O"])], "out.toy")
    corpus = seqtag.read("out.toy")
    assert (corpus.format, corpus) == ("toy", [Sentence(["Ada", "ran"], ["B-PER", "O"])])


def test_a_format_that_needs_a_path_is_not_written_to_standard_output(add_format):
    add_format(BINARY_PAIR)
    with pytest.raises(UserError, match="Name a file"):
        seqtag.write([], "-", format="toy")
