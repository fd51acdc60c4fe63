"""One command's own flags, with help that lists them and errors that are one line."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from absl import flags as absl_flags

from seqtag.system.errors import UserError, unknown


class Command:
    """A `FlagValues` of its own: absl's global one allows each name once in a process.

    Attributes:
        values: The flags, as attributes.
        arguments: What was on the command line besides flags.
    """

    def __init__(
        self, name: str, description: str, usage: str = "", *, program: str = "ssd-tf"
    ) -> None:
        self.name, self._description, self._usage = name, description, usage
        self._program = program
        self.values = absl_flags.FlagValues()
        self.values.set_gnu_getopt(True)
        self.arguments: list[str] = []
        self._sections: dict[str, list[str]] = {}
        self.section("Flags")

    def section(self, title: str) -> None:
        """Lists the flags that follow under `title`."""
        self._section = self._sections.setdefault(title, [])

    def define(
        self, define: Callable[..., Any], name: str, default: Any, help: str, **options: Any
    ) -> None:
        """Adds a flag, given one of absl's `DEFINE_` functions."""
        define(name, default, help=help, flag_values=self.values, module_name=self.name, **options)
        self._section.append(name)

    def string(self, name: str, help: str, default: str | None = None) -> None:
        """Adds a text flag."""
        self.define(absl_flags.DEFINE_string, name, default, help)

    def boolean(self, name: str, help: str) -> None:
        """Adds a switch that is off by default."""
        self.define(absl_flags.DEFINE_boolean, name, False, help)

    def choice(
        self, name: str, choices: Sequence[str], help: str, default: str | None = None
    ) -> None:
        """Adds a flag that takes one of `choices`."""
        self.define(absl_flags.DEFINE_enum, name, default, help, enum_values=list(choices))

    def files(self, name: str, help: str) -> None:
        """Adds a flag that can be repeated."""
        self.define(absl_flags.DEFINE_multi_string, name, None, help)

    def parse(self, argv: Sequence[str]) -> Any:
        """Returns the flags' values, or prints the help and exits."""
        if {"--help", "-h", "--helpfull", "-help"} & set(argv):
            print(self._help())
            raise SystemExit(0)
        try:
            self.arguments = self.values([self.name, *argv])[1:]
        except absl_flags.UnrecognizedFlagError as error:
            known = [f"--{name}" for name in self.values]
            problem = str(unknown("flag", f"--{error.flagname}", known)).partition(" Choose")[0]
            raise UserError(f"{problem} See --help.") from None
        except (absl_flags.Error, UnicodeError) as error:
            problem = " ".join(str(error).split()).removeprefix("ERROR:: ")
            raise UserError(f"{problem.rstrip('.')}. See --help.") from None
        if self.arguments and not self._usage:
            raise UserError(
                f"Unexpected argument {self.arguments[0]!r}. Flags look like --name=value."
            )
        return self.values

    def require(self, *names: str) -> None:
        """Raises unless each flag has a value."""
        for name in names:
            if not self.values[name].value:
                raise UserError(f"{self.name} needs --{name}. See --help.")

    def _help(self) -> str:
        usage = f"Usage: {self._program} {self.name} {self._usage or '[flags]'}"
        lines = [usage, "", self._description]
        for title, names in self._sections.items():
            lines += ["", f"{title}:"] if names else []
            for flag in (self.values[name] for name in names):
                text = " ".join(flag.help.partition(";\n")[0].split())
                if flag.default not in (None, False):
                    text += f" (default: {flag.default})"
                label = f"  --{flag.name}".ljust(25) + " "
                lines += textwrap.wrap(text, 100, initial_indent=label, subsequent_indent=" " * 26)
        return "\n".join([*lines, "", "--flagfile=FILE reads more flags from a file, one a line."])
