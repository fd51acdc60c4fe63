"""Listening on a port, and answering on it until a signal says to stop."""

from __future__ import annotations

import logging
import os
import signal
import socket
import threading

import uvicorn
from fastapi import FastAPI

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

STOP_SECONDS = 20


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Those who connect to it wait until `run` answers."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another `host` or `port`."
        ) from error
    # asyncio leaves this off on such a socket, which delays each answer on a reused connection.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serves `app`. A signal that would interrupt a command lets requests in flight finish.

    If they have not within `STOP_SECONDS`, the process ends.
    """
    server = _Server(uvicorn.Config(app, log_level="warning"))
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and callable(signal.getsignal(number)):
            signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    server.run([listener])
    logger.info("Stopped.")


class _Server(uvicorn.Server):
    """uvicorn's own time limit would still wait for the thread in which the model is tagging."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        timer = threading.Timer(STOP_SECONDS, _give_up)
        timer.daemon = True
        timer.start()
        await super().shutdown(sockets)


def _give_up() -> None:
    logger.warning("Stopped after %d seconds, with a request not answered in full.", STOP_SECONDS)
    os._exit(0)
