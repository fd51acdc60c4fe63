"""One command's own flags: their help, their errors, and the files that they name."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from absl import flags as absl_flags

from flags import flagfiles, overwriting
from flags.flagfiles import Argument
from flags.overwriting import GivenPath
from seqtag.system import receipts
from seqtag.system.errors import UserError, unknown
from seqtag.system.textfile import PathLike


class Command:
    """A `FlagValues` of its own: absl's global one allows each name once in a process.

    Define a flag that names a file with `input`, `files` or `output`. `parse` then refuses an
    output that would replace an input, and a repeat of the flag that would lose a file. A command
    with an `output` gets --overwrite, without which it replaces only its own unchanged files.

    Args:
        usage: What follows the command's name, if it takes arguments besides flags.
        examples: One or two whole command lines, for the help.

    Attributes:
        values: The flags, as attributes.
        arguments: What was on the command line besides flags.
        inputs: The files and folders that it reads.
        sections: The names of its flags, under each title of the help.
        given: Every value that the user gave.
        running: The command that was parsed last, whose flags the console's hints name.
    """

    running: ClassVar[Command | None] = None

    def __init__(
        self,
        name: str,
        description: str,
        usage: str = "",
        *,
        program: str = "ssd-tf",
        examples: Sequence[str] = (),
    ) -> None:
        self.name, self.description, self._usage = name, description, usage
        self._program, self.examples = program, examples
        self.values = absl_flags.FlagValues()
        self.values.set_gnu_getopt(True)
        self.arguments: list[str] = []
        self.given: list[str] = []
        self.sections: dict[str, list[str]] = {}
        self._common: list[str] = []
        self._input_flags: list[str] = []
        self._output_flags: list[str] = []
        self._additive: set[str] = set()
        self.inputs: list[GivenPath] = []
        self._outputs: list[str] = []
        self._guarded: dict[str, str] = {}  # The outputs that need --overwrite, by real path.
        self.section("Flags")

    def section(self, title: str) -> None:
        """Lists the flags that follow under `title`."""
        self._section = self.sections.setdefault(title, [])

    def common(self, *names: str) -> None:
        """Chooses the flags that --help lists. --helpfull lists them all."""
        self._common += names

    def string(self, name: str, help: str, default: str | None = None) -> None:
        """Adds a text flag."""
        self._define(absl_flags.DEFINE_string, name, default, help)

    def boolean(self, name: str, help: str, default: bool | None = False) -> None:
        """Adds a switch."""
        self._define(absl_flags.DEFINE_boolean, name, default, help)

    def integer(self, name: str, help: str, default: int | None = None, **bounds: int) -> None:
        """Adds a flag for a whole number, within any `lower_bound` and `upper_bound`."""
        self._define(absl_flags.DEFINE_integer, name, default, help, **bounds)

    def real(self, name: str, help: str, default: float | None = None) -> None:
        """Adds a flag for any number."""
        self._define(absl_flags.DEFINE_float, name, default, help)

    def choice(
        self, name: str, choices: Sequence[str], help: str, default: str | None = None
    ) -> None:
        """Adds a flag that takes one of `choices`."""
        self._define(absl_flags.DEFINE_enum, name, default, help, enum_values=list(choices))

    def input(self, name: str, help: str, default: str | None = None) -> None:
        """Adds a flag that names one file or folder to read."""
        self.string(name, help, default)
        self._input_flags.append(name)

    def files(
        self, name: str, help: str, default: str | None = None, *, additive: bool = True
    ) -> None:
        """Adds a flag that names files or folders to read, and can be repeated.

        Its values add to those of an earlier flagfile, or if not `additive` override them.
        """
        self._define(absl_flags.DEFINE_multi_string, name, default, help)
        self._input_flags.append(name)
        if additive:
            self._additive.add(name)

    def output(self, name: str, help: str, default: str | None = None) -> None:
        """Adds a flag that names a file to write."""
        self.string(name, help, default)
        self._output_flags.append(name)

    def parse(self, argv: Sequence[str]) -> Any:
        """Returns the flags' values, or prints the help and exits."""
        if self._output_flags and "overwrite" not in self.values:
            help = f"Replace a file even if {self.name} did not write it, or it has changed since."
            self.boolean("overwrite", help)
        Command.running = self
        if asked := {"--help", "-h", "-help", "--helpfull", "-helpfull"} & set(argv):
            print(self._help(full=any(flag.endswith("full") for flag in asked)))
            raise SystemExit(0)
        arguments = flagfiles.expand(argv)
        self._parse([argument.text for argument in arguments])
        occurrences = self._occurrences(arguments)
        self.given = self.arguments + [e.text for each in occurrences.values() for e in each]
        for name in {*self._input_flags, *self._output_flags} - self._additive:
            if name in occurrences:
                self._settle_repeats(name, occurrences[name])
        self.inputs = [GivenPath(f"--{n}", p) for n in self._input_flags for p in self._paths(n)]
        self.inputs += [GivenPath("--flagfile", f) for f in {a.flagfile for a in arguments} if f]
        self._outputs, self._guarded = [], {}
        self.writes(*(path for name in self._output_flags for path in self._paths(name)))
        return self.values

    def require(self, *names: str) -> None:
        """Raises unless each flag has a value."""
        for name in names:
            if not self._paths(name):
                raise UserError(f"{self.name} needs --{name}. See --help.")

    def reads(self, *paths: PathLike) -> None:
        """Declares inputs that no flag names, and checks the outputs against them."""
        self.inputs += [GivenPath("given as", os.fspath(path)) for path in paths]
        for output in self._outputs:
            overwriting.check(self.inputs, output)

    def writes(self, *paths: PathLike) -> None:
        """Declares files to write that no flag names, and checks them as it would a flag's."""
        arguments = [GivenPath("given as", each) for each in self.arguments]
        for path in paths:
            output = os.fspath(path)
            overwriting.check(self.inputs + arguments, output)
            self._outputs.append(output)
            if self._output_flags and output != "-":
                self._guarded[os.path.realpath(output)] = output
                self._check_own(output)

    def replaces(self, real: Path, draft: Path) -> None:
        """Checks an output again, as someone may have saved it meanwhile, and keeps a receipt."""
        if (output := self._guarded.get(os.fspath(real))) and draft.is_file():
            self._check_own(output)
            receipts.keep(real, draft, self.name)

    def _define(
        self, define: Callable[..., Any], name: str, default: Any, help: str, **options: Any
    ) -> None:
        """Adds a flag, given one of absl's `DEFINE_` functions."""
        define(name, default, help=help, flag_values=self.values, module_name=self.name, **options)
        self._section.append(name)

    def _check_own(self, output: str) -> None:
        if not self.values.overwrite:
            overwriting.check_own(output, self.name)

    def _paths(self, name: str) -> list[Any]:
        value = self.values[name].value
        return [each for each in (value if isinstance(value, list) else [value]) if each]

    def _parse(self, argv: Sequence[str]) -> None:
        try:
            self.arguments = self.values([self.name, *argv])[1:]
        except absl_flags.UnrecognizedFlagError as error:
            known = [f"--{name}" for name in self.values]
            problem = str(unknown("flag", f"--{error.flagname}", known)).partition(" Choose")[0]
            raise UserError(f"{problem} See --helpfull.") from error
        except absl_flags.Error as error:
            problem = " ".join(str(error).split())
            raise UserError(f"{problem.rstrip('.')}. See --helpfull.") from error
        if self.arguments and not self._usage:
            raise UserError(
                f"Unexpected argument {self.arguments[0]!r}. Flags look like --name=value."
            )

    def _occurrences(self, arguments: Iterable[Argument]) -> dict[str, list[Argument]]:
        """Each value that each flag was given, of which absl keeps only the outcome."""
        found: dict[str, list[Argument]] = {}
        rest = iter(arguments)
        for text, flagfile in rest:
            if text == "--":
                break
            name, equals, value = text.lstrip("-").partition("=")
            if text.startswith("-") and name in self.values and not self.values[name].boolean:
                value = value if equals else next(rest).text
                found.setdefault(name, []).append(Argument(value, flagfile))
        return found

    def _settle_repeats(self, name: str, occurrences: Sequence[Argument]) -> None:
        """The command line or flagfile that names the flag last decides, and loses no file."""
        last = occurrences[-1]
        paths = list(dict.fromkeys(e.text for e in occurrences if e.flagfile == last.flagfile))
        paths = [path for path in paths if path]
        if isinstance(self.values[name].value, list):
            self.values[name].value = paths
        elif len(paths) > 1 and last.text:
            raise UserError(f"--{name} is given as both {paths[0]} and {paths[1]}. Give it once.")

    def _help(self, full: bool) -> str:
        usage = f"Usage: {self._program} {self.name} {self._usage or '[flags]'}"
        lines = [usage, "", self.description]
        if self.examples:
            lines += ["", "Examples:", *(f"  {example}" for example in self.examples)]
        brief = self._common and not full
        for title, names in ({"Flags": self._common} if brief else self.sections).items():
            lines += ["", f"{title}:"] if names else []
            lines += (line for name in names for line in _described(self.values[name]))
        ending = (
            "--helpfull lists every flag."
            if brief
            else "--flagfile=FILE reads more flags from a UTF-8 file, one on each line."
        )
        return "\n".join([*lines, "", ending])


def help_of(flag: absl_flags.Flag[Any]) -> str:
    """What a flag does, its choices and its default, on one line."""
    text = " ".join((flag.help or "").partition(";\n")[0].split())
    if isinstance(flag.parser, absl_flags.EnumParser):  # absl puts "<a|b>: " first.
        text = f"{text.partition('>: ')[2]} Choose from: {', '.join(flag.parser.enum_values)}."
    if flag.default not in (None, False):
        default = ", ".join(flag.default) if isinstance(flag.default, list) else flag.default
        text += f" (default: {default})"
    return text


def _described(flag: absl_flags.Flag[Any]) -> list[str]:
    label = f"  --{flag.name}".ljust(25) + " "
    return textwrap.wrap(help_of(flag), 100, initial_indent=label, subsequent_indent=" " * 26)
