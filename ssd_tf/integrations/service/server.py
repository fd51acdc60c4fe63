"""Listening on a port, and answering on it until a signal says to stop."""

from __future__ import annotations

import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)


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
    """Serves `app`. A signal that would interrupt a command lets requests in flight finish."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    for number in signal.Signals:
        if signal.getsignal(number) is signal.default_int_handler:
            signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    server.run([listener])
    logger.info("Stopped.")
