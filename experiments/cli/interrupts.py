"""Ctrl-C, a kill and a hangup all unwind a command, which removes any half-written file."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn

_RETRY_SECONDS = 0.1


@contextlib.contextmanager
def unwinding() -> Iterator[None]:
    """Each of those signals that is not ignored ends the block with `KeyboardInterrupt`.

    Python drops an exception that lands in a finaliser, and TensorFlow runs thousands as it traces.
    Other code swallows it, or makes another error of it. None of that saves the command.
    """
    received, ended, usual_hook = list[int](), threading.Event(), sys.unraisablehook

    def again() -> None:
        if not ended.wait(_RETRY_SECONDS):
            signal.raise_signal(received[-1])

    class Interrupt(KeyboardInterrupt):
        def __del__(self) -> None:
            if not ended.is_set():  # It was dropped on its way out.
                threading.Thread(target=again, daemon=True).start()

    def interrupt(number: int, _: object) -> NoReturn:
        received.append(number)
        raise Interrupt

    def report_others(dropped: Any) -> None:
        if dropped.exc_type is not Interrupt:
            usual_hook(dropped)

    signal.signal(signal.SIGTERM, interrupt)
    for name in "SIGINT", "SIGHUP":  # A shell's `&` ignores the first, and nohup the second.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    sys.unraisablehook = report_others
    try:
        yield
    except Exception as error:
        if received:
            raise KeyboardInterrupt from error
        raise
    finally:
        ended.set()
        sys.unraisablehook = usual_hook
