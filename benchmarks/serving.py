"""The `serve` command under many clients, each of which sends a request as its last is answered."""

from __future__ import annotations

import contextlib
import http.client
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

import ssd_tf

_ROOT = Path(__file__).parent.parent
_HOST = "127.0.0.1"
_PATIENCE = 60  # Seconds, after which an answer is lost.
_TOLERANCE = 1e-3  # Of a confidence, whose last digits depend on its batch.
_SAMPLES = 20  # Of the server's memory.
_RIGHT, _WRONG, _LOST = "right", "wrong", "lost"


class _Request(NamedTuple):
    outcome: str
    seconds: float
    words: int


def measure(
    model_dir: str | os.PathLike[str], texts: list[str], clients: int = 32, seconds: float = 300
) -> dict[str, float]:
    """Each request has one of `texts`, drawn at random. The clients run on the same machine.

    Returns:
        requests: How many were sent.
        wrong: Answers that differ from what `Tagger.extract` finds in the text.
        lost: Requests that were refused, or got no answer.
        requests_per_second, words_per_second: Of those that were answered rightly.
        median_ms, p99_ms: The time that a request took, whatever came of it.
        early_mb, late_mb: The server's mean resident memory in the second and the last quarter.
    """
    documents = ssd_tf.load(model_dir).extract(texts)
    cases = [(document.text, document.entities) for document in documents]
    with _served(model_dir) as (server, port), ThreadPoolExecutor(clients) as pool:
        started, memory = time.perf_counter(), []
        running = [pool.submit(_client, port, cases, i, started + seconds) for i in range(clients)]
        for _ in range(_SAMPLES):
            time.sleep(seconds / _SAMPLES)
            memory.append(server.memory_info().rss / 2**20)
        requests = [request for client in running for request in client.result()]
        elapsed = time.perf_counter() - started
    right = [request for request in requests if request.outcome == _RIGHT]
    median, p99 = np.percentile([1000 * request.seconds for request in requests], [50, 99]).tolist()
    return {
        "requests": len(requests),
        **{kind: sum(each.outcome == kind for each in requests) for kind in (_WRONG, _LOST)},
        "requests_per_second": len(right) / elapsed,
        "words_per_second": sum(request.words for request in right) / elapsed,
        "median_ms": median,
        "p99_ms": p99,
        "early_mb": statistics.fmean(memory[_SAMPLES // 4 : _SAMPLES // 2]),
        "late_mb": statistics.fmean(memory[-_SAMPLES // 4 :]),
    }


@contextlib.contextmanager
def _served(model_dir: str | os.PathLike[str]) -> Iterator[tuple[psutil.Process, int]]:
    """A server of our own that is ready, and its port."""
    command = [sys.executable, "-m", "ssd_tf", "serve", f"--host={_HOST}", "--port=0"]
    command.append(f"--model_dir={os.path.abspath(model_dir)}")
    with psutil.Popen(command, cwd=_ROOT, stderr=subprocess.PIPE, text=True) as server:
        said = ""
        while not (found := re.search(r"Serving on \S+:(\d+)", said)):
            if not (line := server.stderr.readline()):
                raise RuntimeError(f"serve failed:\n{said}")
            said += line
        relay = threading.Thread(target=sys.stderr.writelines, args=[server.stderr])
        relay.start()  # A full pipe would stop the server.
        try:
            yield server, int(found[1])
        finally:
            server.terminate()
            relay.join()


def _client(port: int, cases: list[tuple[str, Any]], seed: int, deadline: float) -> list[_Request]:
    requests, generator = [], random.Random(seed)
    with contextlib.closing(http.client.HTTPConnection(_HOST, port, _PATIENCE)) as connection:
        while (sent := time.perf_counter()) < deadline:
            text, entities = generator.choice(cases)
            body = _post(connection, text)
            took = time.perf_counter() - sent
            outcome = _LOST if body is None else _RIGHT if agrees(body, text, entities) else _WRONG
            requests.append(_Request(outcome, took, len(text.split())))
            if outcome == _LOST:
                time.sleep(0.1)  # A dead server would fail at once, millions of times.
    return requests


def _post(connection: http.client.HTTPConnection, text: str) -> bytes | None:
    try:
        connection.request("POST", "/tag", json.dumps({"texts": [text]}).encode())
        response = connection.getresponse()
        body = response.read()
    except (OSError, http.client.HTTPException):
        connection.close()
        return None
    return body if response.status == 200 else None


def agrees(body: bytes, text: str, entities: list[Any]) -> bool:
    """Whether an answer's `body` has just this text and its entities."""
    try:
        [document] = json.loads(body)["documents"]
        return document["text"] == text and all(
            all(found[key] == getattr(wanted, key) for key in ("label", "text", "start", "end"))
            and math.isclose(found["confidence"] or 0, wanted.confidence or 0, abs_tol=_TOLERANCE)
            for found, wanted in zip(document["entities"], entities, strict=True)
        )
    except (ValueError, KeyError, TypeError):
        return False
