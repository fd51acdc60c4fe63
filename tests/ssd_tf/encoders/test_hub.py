"""Finding encoders, in folders and on a mock of the hub that listens on the loopback interface."""

import hashlib
import http.server
import json
import shutil
import ssl
import subprocess
import threading
from pathlib import Path

import huggingface_hub.utils
import pytest
from huggingface_hub import constants

from seqtag import UserError
from ssd_tf.encoders import hub
from tests.conftest import point_hub_at

BERT = Path(__file__).parents[2] / "stored/encoders/bert"
COMMIT = "c0" * 20
REFUSALS = {
    "gated": (401, {"X-Error-Code": "GatedRepo"}),
    "not-accepted": (403, {"X-Error-Code": "GatedRepo"}),
    "misspelt": (404, {"X-Error-Code": "RepoNotFound"}),
    "private": (401, {"X-Error-Code": "RepoNotFound"}),
    "rewritten": (404, {"X-Error-Code": "RevisionNotFound"}),
    "expired": (401, {"X-Error-Message": "Invalid credentials in Authorization header"}),
    "forbidden": (403, {}),
    "down": (503, {}),
}
INDEX = json.dumps({"weight_map": {"a": "2.safetensors", "b": "1.safetensors"}})
MODELS = {
    "whole": {"config.json": "c", "tokenizer.json": "t", "model.safetensors": "w"},
    "older": {"config.json": "c", "vocab.txt": "v", hub.SHARD_INDEX: INDEX}
    | {"1.safetensors": "1", "2.safetensors": "2"},
    "empty": {},
    "wordless": {"config.json": "c", "model.safetensors": "w"},
    "pickled": {"config.json": "c", "vocab.txt": "v", "pytorch_model.bin": "p"},
    "partial": {"config.json": "c", "vocab.txt": "v", hub.SHARD_INDEX: INDEX, "1.safetensors": "1"},
}

# Before 1.0, the client reads whether it is offline only when it opens a session.
reset_sessions = getattr(huggingface_hub.utils, "reset_sessions", lambda: None)


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        *_, model, _, _, file = self.path.split("/")  # /OWNER/MODEL/resolve/REVISION/FILE
        body = MODELS.get(model, {}).get(file, "").encode()
        found = 200, {"ETag": hashlib.sha256(body).hexdigest()}
        missing = 404, {"X-Error-Code": "EntryNotFound"}
        status, headers = REFUSALS.get(model, found if body else missing)
        self.send_response(status)
        for header in (headers | {"X-Repo-Commit": COMMIT, "Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Points the hub's client at a new mock, with an empty cache, no token and no waits."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Hub)

    def serve(tls=None):
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        address = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        point_hub_at(address, tmp_path / "hub", monkeypatch)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

    monkeypatch.setattr("time.sleep", lambda _: None)
    yield serve
    server.shutdown()
    server.server_close()
    reset_sessions()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("gated", "access gated repo.*HF_TOKEN"),
        ("not-accepted", "access gated repo"),
        ("misspelt", "Repository Not Found"),
        ("no spaces", "Repo id must"),
        ("private", "Repository Not Found.*HF_TOKEN"),
        ("rewritten", "Revision Not Found"),
        ("expired", "Invalid credentials"),
        ("forbidden", "403 Forbidden"),
        ("down", "Service Unavailable"),
        ("empty", "has no config.json"),
        ("wordless", "has no tokenizer.json or vocab.txt"),
        ("pickled", r"pickle.*from_pretrained\('lab/pickled'\).save_pretrained"),
        ("partial", "has no 2.safetensors"),
    ],
)
def test_a_failure_says_which_it_is_and_what_to_do(model, message, serve):
    serve()
    with pytest.raises(UserError, match=message):
        hub.locate(f"lab/{model}")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_that_is_not_trusted_is_named(serve):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -keyout key -out cert"
    subprocess.run(command.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    serve(tls)
    with pytest.raises(UserError, match=r"CERTIFICATE_VERIFY_FAILED.*SSL_CERT_FILE"):
        hub.locate("lab/whole")


@pytest.mark.parametrize(("model", "content"), [("whole", b"ctw"), ("older", b"cv12")])
def test_what_was_downloaded_is_found_again_offline(model, content, serve, monkeypatch):
    serve()
    found = hub.locate(f"lab/{model}")
    assert found[1:3] == (COMMIT, hashlib.sha256(content).hexdigest())
    assert hub.locate(str(found.folder)).digest == found.digest
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    reset_sessions()
    assert hub.recorded(*found[:3]) == hub.locate(f"lab/{model}") == found
    with pytest.raises(UserError, match="unset the `HF_HUB_OFFLINE`"):
        hub.locate("lab/other")


def test_a_hub_that_does_not_answer_is_not_waited_for(monkeypatch, silent_mirror, tmp_path):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    point_hub_at(silent_mirror, tmp_path / "hub", monkeypatch)
    with pytest.raises(UserError, match=r"cannot be had from the Hugging Face hub.*refused"):
        hub.locate("lab/whole")
    assert not waits


def test_a_cached_encoder_asks_nothing_of_the_hub(serve, monkeypatch):
    serve()
    found, asked = hub.locate("lab/older"), []
    monkeypatch.setattr(Hub, "do_HEAD", lambda handler: asked.append(handler.path))
    assert (hub.locate("lab/older"), asked) == (found, [])


def test_a_changed_file_changes_the_digest(tmp_path):
    folder = shutil.copytree(BERT, tmp_path / "encoder")
    before = hub.locate(str(folder)).digest
    (folder / "config.json").write_text("{}")
    assert hub.locate(str(folder)).digest != before


def test_other_files_in_a_folder_leave_its_digest_as_it_was(tmp_path):
    folder = shutil.copytree(BERT, tmp_path / "encoder")
    for name in ("vocab.txt", "tokenizer_config.json", hub.SHARD_INDEX, "pytorch_model.bin"):
        (folder / name).write_text("unused")
    assert hub.locate(str(folder)).digest == hub.locate(str(BERT)).digest


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (None, "pickle.*convert it"),
        ("{", "damaged"),
        ('{"weight_map": {"a": 1}}', "damaged"),
        ('{"weight_map": {"a": "../model.safetensors"}}', "beside it"),
    ],
)
def test_a_folder_without_usable_weights_is_one_message(index, message, tmp_path):
    folder = shutil.copytree(BERT, tmp_path / "encoder")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    if index:
        (folder / hub.SHARD_INDEX).write_text(index)
    with pytest.raises(UserError, match=message):
        hub.locate(str(folder))
