"""What every command shares: results on standard output, and all else on standard error."""

from __future__ import annotations

import contextlib
import gc
import io
import logging
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from experiments.cli import interrupts
from flags import hints
from flags.command import Command
from seqtag.formats.highlighting import printable
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress
from seqtag.system.skipping import Skips

logger = logging.getLogger("experiments")

_PACKAGES = ("experiments", "ssd_tf", "ddn", "seqtag")
_LOG_SECONDS = 15


class _Handler(logging.Handler):
    """Looks standard error up for each record, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(spelt(record.getMessage())), file=sys.stderr, flush=True)


_HANDLER = _Handler()


def take_streams() -> None:
    """Shows our packages' messages on standard error, and makes standard output UTF-8."""
    for package in map(logging.getLogger, _PACKAGES):
        package.addHandler(_HANDLER)
        package.setLevel(logging.INFO)
        package.propagate = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def run(main: Callable[[Sequence[str]], None]) -> NoReturn:
    """Runs a command. A user's mistake becomes one message and a non-zero exit."""
    take_streams()
    Command.running, Skips.total = None, 0
    gc.set_threshold(20_000)  # A corpus is many small objects, which Python would scan too often.
    try:
        with interrupts.unwinding(), atomic.watched(_before_replacing):
            main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        _fail("Interrupted.", 130)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(141) from None
    except UserError as error:
        _fail(f"error: {spelt(str(error), error=True)}", 1)
    except OSError as error:
        _fail(f"error: {error.filename or 'output'}: {error.strerror or error}.", 1)
    except ModuleNotFoundError as error:  # An installation for exported models leaves much out.
        _fail(f"error: This needs {error.name}, which is missing. Install ssd-tf in full.", 1)
    except Exception as error:
        # TensorFlow's own error is told by its name, so that TensorFlow need not be imported.
        if not isinstance(error, MemoryError) and type(error).__name__ != "ResourceExhaustedError":
            raise
        traceback.clear_frames(error.__traceback__)  # They hold what filled the memory.
        _fail(_out_of_memory(), 1)
    exit_if_skipped(Skips.total, "The rest were used.")
    raise SystemExit(0)


def _before_replacing(real: Path, draft: Path) -> None:
    if Command.running:
        Command.running.replaces(real, draft)


def _out_of_memory() -> str:
    inputs = Command.running.inputs if Command.running else []
    names = ", ".join("standard input" if path == "-" else path for _, path in inputs)
    cause = f"There is not enough memory{names and ' for '}{names}."
    return f"error: {cause} Use less data at a time, or a machine with more memory."


def spelt(message: str, *, error: bool = False) -> str:
    """A library's message, with the settings that it names as the running command's flags."""
    command = Command.running
    if command is None:
        return message
    return hints.spell(message, set(command.values), command.given, error=error)


def _fail(message: str, status: int) -> NoReturn:
    with contextlib.suppress(OSError):  # The terminal may have hung up.
        print(printable(message), file=sys.stderr)
    raise SystemExit(status)


def exit_if_skipped(files: int, rest: str) -> None:
    """Exits with status 3 if there is output, but not from every file. `rest` tells of the rest."""
    if files:
        logger.warning(f"{files:,} file(s) or part(s) of files were skipped. {rest}")
        sys.stdout.flush()
        raise SystemExit(3)


@contextlib.contextmanager
def warnings_alone(*kept: str) -> Iterator[None]:
    """Drops notes, but for those of the `kept` packages, and each message after its first time."""
    seen: set[str] = set()

    def wanted(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in seen
        seen.add(record.getMessage())
        return new and (record.levelno >= logging.WARNING or record.name.startswith(kept))

    _HANDLER.addFilter(wanted)
    try:
        yield
    finally:
        _HANDLER.removeFilter(wanted)


def import_tensorflow(*, large_operations: bool = False) -> None:
    """Imports TensorFlow, and sets it up for the whole process, as `configure_process` says.

    Its start-up noise, some of which no setting turns off, is hidden unless the user asks for it
    with TF_CPP_MIN_LOG_LEVEL. Our own warning about a GPU that cannot be used is never hidden.
    """
    wanted = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") in ("0", "1")
    if not wanted and "tensorflow" not in sys.modules:
        with _standard_error_hidden():
            import tensorflow  # noqa: F401
        logging.getLogger("tensorflow").setLevel(logging.ERROR)
    from ssd_tf.ops import stack

    stack.configure_process(large_operations=large_operations)


@contextlib.contextmanager
def _standard_error_hidden() -> Iterator[None]:
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextlib.contextmanager
def progress_bars(resumes: bool = True) -> Iterator[OnProgress]:
    """Shows training with its time left: as a bar on a terminal, else as an occasional line."""
    try:
        with _bars() if sys.stderr.isatty() else contextlib.nullcontext(_ProgressLog()) as show:
            yield show
    except KeyboardInterrupt:
        if resumes:
            logger.info("The same command resumes from the last checkpoint.")
        raise


@contextlib.contextmanager
def _bars() -> Iterator[OnProgress]:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        "{task.fields[note]}",
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=2,
    )
    with contextlib.ExitStack() as stack:
        tasks: dict[str, progress.TaskID] = {}

        def show(now: Progress) -> None:
            if not tasks:  # Not sooner: it would hide the hub's own bar for an encoder's download.
                stack.enter_context(bars)
            if now.task not in tasks:
                tasks[now.task] = bars.add_task(now.task, completed=now.done, note="")
            bars.update(tasks[now.task], completed=now.done, total=now.total, note=now.note)

        yield show


class _ProgressLog:
    """Tasks may go side by side. One that had ended begins again if it follows another."""

    def __init__(self) -> None:
        self._tasks: dict[str, _TaskLog] = {}
        self._latest = ""

    def __call__(self, now: Progress) -> None:
        own, went_on = self._tasks.get(now.task), now.task == self._latest
        self._latest = now.task
        if own and now.done >= own.last.done and (went_on or own.last.done < own.last.total):
            own.update(now)
        else:
            self._tasks[now.task] = _TaskLog(now)


class _TaskLog:
    """The time left is from the mean pace after the first step, which also compiles or loads.

    None is given until as long again has passed, as parallel runs end in bursts.
    """

    def __init__(self, first: Progress) -> None:
        self.last = first
        self._started = self._printed = time.monotonic()
        self._first_step: tuple[int, float] | None = None

    def update(self, now: Progress) -> None:
        last, self.last, when = self.last, now, time.monotonic()
        if (now.done, now.total) == (last.done, last.total):
            return
        done, since = self._first_step = self._first_step or (now.done, when)
        if when - self._printed > _LOG_SECONDS or now.done == now.total:
            left = ""
            if now.done > done and when - since >= since - self._started:
                pace = (when - since) / (now.done - done)
                minutes, seconds = divmod(round(pace * (now.total - now.done)), 60)
                left = f"{minutes}:{seconds:02} left"
            count = f"{now.task} {now.done}/{now.total}"
            logger.info(", ".join(filter(None, (count, left, now.note))))
            self._printed = when


def cell_text(cell: object) -> str:
    """What a table shows of a number, a text or None."""
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.2f}"
    return "" if cell is None else printable(str(cell))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table. Numbers are set right, and no cell is read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for i, name in enumerate(header):
        numeric = any(isinstance(row[i], int | float) for row in rows)
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell_text(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    print()
