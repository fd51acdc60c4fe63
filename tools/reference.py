"""Rewrite the manual's reference of commands and flags from the commands themselves."""

from __future__ import annotations

import contextlib
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks import manual
from experiments.__main__ import COMMANDS, dispatch
from flags.command import Command, help_of

PAGE = Path(__file__).parent.parent / "docs/commands.md"

_Flag = tuple[str, str]  # Its name and its help.
_OWN = "Flags"  # The other sections of a command's help hold settings.
_SHARED_BY = 3


def parts() -> dict[str, str]:
    """The page's generated parts. A setting, or a flag that several commands share, stands once."""
    commands = list(map(_command, COMMANDS))
    users, groups = defaultdict[_Flag, list[str]](list), dict[str, tuple[list[_Flag], list[str]]]()
    for command in commands:
        for flag in _flags(command, _OWN):
            users[flag].append(command.name)
        for title in (title for title in command.sections if title != _OWN):
            groups.setdefault(title, (_flags(command, title), []))[1].append(command.name)
    shared = sorted(flag for flag, names in users.items() if len(names) >= _SHARED_BY)
    return {
        "commands": "\n\n".join(text for each in commands for text in _section(each, shared)),
        "shared": _table(shared, [", ".join(users[flag]) for flag in shared]),
        "settings": "\n\n".join(
            f"### {title.partition(' (')[0]}\n\nFor {_listed(names)}.\n\n{_table(flags)}"
            for title, (flags, names) in groups.items()
        ),
    }


def _command(name: str) -> Command:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        dispatch([name, "--help"])
    assert Command.running
    return Command.running


def _flags(command: Command, title: str) -> list[_Flag]:
    default = r" \(default: (.+)\)$" if title == _OWN else r" \[(.+)\]"
    return [
        (name, re.sub(default, r" Default: `\1`.", help_of(command.values[name])))
        for name in command.sections[title]
    ]


def _section(command: Command, shared: Sequence[_Flag]) -> Iterator[str]:
    flags = _flags(command, _OWN)
    yield f"### `{command.name}`"
    yield "\n".join(["```bash", *command.examples, "```"])
    for text in command.description.split("\n\n"):
        yield f"```text\n{text}\n```" if "   " in text else _markdown(text)
    yield _table([flag for flag in flags if flag not in shared])
    if common := [f"--{flag[0]}" for flag in flags if flag in shared]:
        settings = ", and [settings](#settings)" * (len(command.sections) > 1)
        yield f"It also takes the [shared flags](#shared-flags) {_listed(common)}{settings}."


def _table(flags: Iterable[_Flag], users: Sequence[str] = ()) -> str:
    header = ["Flag", "What it does", *["Commands"] * bool(users)]
    rows = [
        [f"`--{name}`", _markdown(text), *users[i : i + 1]] for i, (name, text) in enumerate(flags)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _markdown(text: str) -> str:
    return re.sub(r"(?<![\w`])(--\w+(?:=\w+)?|\$\w+)", r"`\1`", text).replace("|", r"\|")


def _listed(names: Sequence[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


if __name__ == "__main__":
    manual.fill(PAGE, parts())
