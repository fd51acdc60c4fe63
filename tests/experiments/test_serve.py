import json
import signal
import socket
import subprocess
import sys

import pytest
import requests

import ssd_tf
from tests.conftest import ROOT
from tests.ssd_tf.integrations.service.test_api import TEXTS, answer_of, post, start_upload


@pytest.fixture
def start():
    """Starts the command on a free port. Gives the process and its address."""
    started = []

    def start(model_dir, program=("-m", "experiments.serve")):
        command = [sys.executable, *program, f"--model_dir={model_dir}", "--port=0"]
        started.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        line = process.stderr.readline()
        assert line.startswith("Serving on http://127.0.0.1:"), line
        return process, line.split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(
    "name",
    ["SIGTERM", *(pytest.param(name, marks=pytest.mark.slow) for name in ("SIGINT", "SIGHUP"))],
)
def test_a_signal_lets_a_request_in_flight_finish(start, crf_model, name):
    process, url = start(crf_model)
    body = json.dumps({"texts": TEXTS}).encode()
    connection = start_upload(url, len(body), ("Expect", "100-continue"))
    assert b"100 Continue" in connection.sock.recv(100)

    process.send_signal(getattr(signal, name))
    with pytest.raises(requests.ConnectionError):
        for _ in range(10_000):
            requests.get(f"{url}/health", timeout=60)
    connection.send(body)

    assert json.load(connection.getresponse()) == answer_of(ssd_tf.load(crf_model), *TEXTS)
    assert (process.wait(60), process.stderr.read()) == (0, "Stopped.\n")


IMPATIENT = """
import runpy, sys, threading
from types import SimpleNamespace
from seqtag.tagging.tagger import Tagger
from ssd_tf.integrations.service import server

def extract(self, texts, real=Tagger.extract, **options):
    if texts == ["for ever"]:
        print("Tagging", file=sys.stderr, flush=True)
        threading.Event().wait()
    if texts == ["at length"]:  # More than the system's buffers hold.
        return [SimpleNamespace(text="x" * 20_000_000, entities=[])]
    return real(self, texts, **options)

server.STOP_SECONDS, Tagger.extract = 1, extract
runpy.run_module("experiments.serve", run_name="__main__")
"""


@pytest.mark.costly
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("unread", [True, False], ids=["an unread answer", "a slow model"])
def test_a_signal_ends_the_service_in_time_whatever_is_in_flight(start, crf_model, unread):
    process, url = start(crf_model, ("-c", IMPATIENT))
    body = json.dumps({"texts": ["at length" if unread else "for ever"]}).encode()
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.connect(("127.0.0.1", int(url.rpartition(":")[2])))
        head = f"POST /tag HTTP/1.1\r\nHost: here\r\nContent-Length: {len(body)}\r\n\r\n"
        client.sendall(head.encode() + body)
        if unread:
            assert client.recv(12) == b"HTTP/1.1 200"
        else:
            assert process.stderr.readline() == "Tagging\n"
        process.terminate()
        assert process.wait(60) == 0
    assert "a request not answered in full" in process.stderr.read()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["v1/ssd-paper-stack", "exported-v1/plus"])
def test_a_neural_model_is_served(start, name):
    folder = ROOT / "tests/stored" / name
    _, url = start(folder)
    served = post(url, *TEXTS).json()
    assert served == answer_of(ssd_tf.load(folder), *TEXTS)
    assert any(document["entities"] for document in served["documents"])


def test_what_cannot_be_served_is_refused_at_the_start(cli, crf_model):
    def refusal(*flags):
        return cli("serve", f"--model_dir={crf_model}", *flags, status=1).err

    with socket.create_server(("127.0.0.1", 0)) as held:
        assert "Choose another --host or --port" in refusal(f"--port={held.getsockname()[1]}")
    assert "65535" in refusal("--port=70000")
    assert "needs --host" in refusal("--host=")
    assert "has no source labels" in refusal("--port=0", "--labels=source")


def test_the_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.delattr("ssd_tf.integrations.service.server")
    monkeypatch.delitem(sys.modules, "ssd_tf.integrations.service.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "its serve extra" in cli("serve", "--model_dir=model", status=1).err
