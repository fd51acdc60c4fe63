"""A round trip through a real Label Studio, on the loopback interface.

Install it in an environment of its own, and set SSD_TF_LABEL_STUDIO to its `label-studio` program.
"""

import os
import re
import secrets
import socket
import subprocess
import time
from pathlib import Path

import pytest
import requests

import seqtag
import ssd_tf
from seqtag import Document, UserError
from seqtag.text.corpus import documents_of
from tests.conftest import ROOT

PROGRAM = os.environ.get("SSD_TF_LABEL_STUDIO")
OFFLINE = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
}
TEXT = "🌧 Rain.\r\nShares of Bakocorp fell on Monday after talks in Port Zuri."

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PROGRAM, reason="needs Label Studio: set SSD_TF_LABEL_STUDIO"),
]


@pytest.fixture
def studio(tmp_path):
    """Calls the API of a new server."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token, log = secrets.token_hex(20), tmp_path / "server.log"
    command = [PROGRAM, "start", "--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
    command += [f"--data-dir={tmp_path}", "--username=test@example.com", f"--password={token}"]
    command += [f"--user-token={token}", "--enable-legacy-api-token"]
    environment = OFFLINE | {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Token {token}"

    def call(method, path, **options):
        url = f"http://127.0.0.1:{port}/api/{path}"
        response = session.request(method, url, timeout=120, **options)
        assert response.ok, response.text
        return response

    with (
        open(log, "w") as out,
        subprocess.Popen(command, env=environment, stdout=out, stderr=out) as server,
    ):
        try:
            deadline = time.monotonic() + 500
            while True:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                try:
                    call("GET", "projects")
                    break
                except requests.ConnectionError:
                    time.sleep(1)
            yield call
        finally:
            server.terminate()


def test_guesses_are_imported_and_corrections_come_back(studio, crf_model):
    [config] = re.findall(
        r"```xml\n(.*?)```", (ROOT / "docs/labelling.md").read_text("utf-8"), re.S
    )
    config = config.replace("PRODUCT", "ORG").replace("PLACE", "LOC").replace("QUANTITY", "PER")
    names = ["accepted", "corrected", "skipped", "unseen"]
    given = [Document(TEXT, name, {"desk": "city"}) for name in names]
    guessed = list(ssd_tf.load(crf_model).extract(given))
    seqtag.write(guessed, "tasks.json", format="label_studio")
    project = studio("POST", "projects", json={"title": "Letters", "label_config": config}).json()
    here = f"projects/{project['id']}"

    def exported(kind="JSON"):
        options = {"exportType": kind, "download_all_tasks": "true"}
        Path("export.json").write_bytes(studio("GET", f"{here}/export", params=options).content)
        return {d.id: d for d in documents_of(seqtag.read("export.json"))}

    with open("tasks.json", "rb") as file:
        counts = studio("POST", f"{here}/import", files={"tasks.json": file}).json()
    assert [counts[f"{kind}_count"] for kind in ("task", "prediction", "annotation")] == [4, 4, 0]
    with pytest.raises(UserError, match="no finished annotation"):
        exported()

    tasks = {task["data"]["id"]: task["id"] for task in studio("GET", f"{here}/tasks").json()}
    result = studio("GET", f"tasks/{tasks['accepted']}").json()["predictions"][0]["result"]
    for name, annotation in [
        ("accepted", {"result": result}),
        ("corrected", {"result": result}),
        ("corrected", {"result": result[-1:]}),
        ("skipped", {"result": result, "was_cancelled": True}),
    ]:
        studio("POST", f"tasks/{tasks[name]}/annotations", json=annotation)

    spans = [(e.label, e.start, e.end) for e in guessed[0].entities]
    assert len(spans) > 1
    # JSON-MIN has the task's own number in place of our id.
    for kind, ids in ("JSON", names), ("JSON_MIN", [tasks[name] for name in names]):
        back = exported(kind)
        found = {name: [(e.label, e.start, e.end) for e in d.entities] for name, d in back.items()}
        assert found == {ids[0]: spans, ids[1]: spans[-1:]}, kind
        assert (back[ids[0]].text, back[ids[0]].fields) == (TEXT, {"desk": "city"})
