import ast
import re

import pytest

from experiments.__main__ import COMMANDS
from flags.hints import spell
from seqtag.system.errors import excerpt
from tests.conftest import ROOT

FLAGS = ["encoding", "input_format", "output_format", "overwrite", "learning_rate"]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        (
            "It diverged. Lower `learning_rate` (now 0.1).",
            "It diverged. Lower --learning_rate (now 0.1).",
        ),
        (
            "a: read as conll. `format` overrides this.",
            "a: read as conll. --input_format overrides this.",
        ),
        ('No. Write it with `format="jsonl"`.', "No. Write it with --output_format=jsonl."),
        ("Taken. Pass `overwrite=True`.", "Taken. Pass --overwrite."),
        (
            "It's the users' file. See `encoding`, it's easy.",
            "It's the users' file. See --encoding, it's easy.",
        ),
        ("Bad. Set `log_dir`. Or start again.", "Bad. Or start again."),
        ("`log_dir` is a file. Set `log_dir`.", "`log_dir` is a file."),
        ("Absent. See `ssd-tf data list`.", "Absent. See `ssd-tf data list`."),
    ],
)
def test_settings_are_spelt_as_flags_or_their_hints_left_out(message, wanted):
    assert spell(message, FLAGS) == wanted


@pytest.mark.parametrize(
    "text", ["`encoding`", "Go. Set `other` now", "it's `encoding` ", "'\" `encoding` \\"]
)
def test_quoted_text_is_the_users_own(text):
    found = f"a.txt, line 2: found {excerpt(text)} here."
    assert spell(f"{found} See `encoding`.", FLAGS) == f"{found} See --encoding."


def test_a_files_name_is_the_users_own():
    name = "on `encoding` v2. See `other` too.txt"
    assert spell(f"{name} is empty.", FLAGS, [name]) == f"{name} is empty."


def test_an_error_says_which_command_has_a_flag_for_reading():
    message = "a.txt has two tag columns. Choose with `tag_column`."
    assert spell(message, []) == "a.txt has two tag columns."
    assert "--tag_column. That is a flag of `ssd-tf data convert`" in spell(message, [], error=True)


def test_no_message_of_a_library_spells_a_flag(cli):
    helps = "".join(cli(name, "--helpfull").out for name in COMMANDS)
    names = set(re.findall(r"^  --(\w+)", helps, re.MULTILINE))
    flag = re.compile(
        rf"(?<![\w-])--(?:no)?(?:{'|'.join(names)})\b|\s--$"
    )  # The last is f"--{name}".
    assert all(map(flag.search, ["See --tag_column.", "Lower --"]))
    found = []
    for path in (
        p for package in ("seqtag", "ddn", "ssd_tf") for p in (ROOT / package).rglob("*.py")
    ):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        found += [
            f"{path.relative_to(ROOT)}:{node.lineno}"
            for node in nodes
            if isinstance(node, ast.Constant) and node not in docstrings
            if flag.search(str(node.value))
        ]
    assert found == []
