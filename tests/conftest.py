import functools
import logging
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import ssd_tf
from seqtag import Sentence, UserError
from seqtag.corpora import demo
from seqtag.system import cache
from ssd_tf.encoders import hub, primed

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_DATA = os.environ.get("SSD_TF_DATA")
ROOT = Path(__file__).parent.parent
TINY_ENCODER = ROOT / "tests/stored/encoders/roberta"


@pytest.fixture(scope="session")
def silent_mirror():
    """The address of a port that we hold, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def _environment(mirror, data):
    places = {"SSD_TF_DATA": str(data), "PYTHONPATH": str(ROOT)}
    return places | {"SSD_TF_MIRROR": mirror, "no_proxy": "127.0.0.1"}


def point_hub_at(address, folder, monkeypatch):
    """Makes the hub's client ask only `address`, with no token, and keep files in `folder`."""
    import huggingface_hub

    for name, options in {
        "hf_hub_url": {"endpoint": address},
        "get_hf_file_metadata": {"token": False},
        "hf_hub_download": {"endpoint": address, "token": False, "cache_dir": folder},
        "try_to_load_from_cache": {"cache_dir": folder},
    }.items():
        pointed = functools.partial(getattr(huggingface_hub, name), **options)
        monkeypatch.setattr(huggingface_hub, name, pointed)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path, silent_mirror):
    """No test reads the user's data folder by accident, or reaches beyond this machine."""
    for name, value in _environment(silent_mirror, tmp_path / "data").items():
        monkeypatch.setenv(name, value)
    if not {"real_encoders", "mini"} & set(request.fixturenames):
        point_hub_at(silent_mirror, tmp_path / "hub", monkeypatch)
        monkeypatch.setenv("HF_ENDPOINT", silent_mirror)  # For any process that it starts.
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    if "real_encoders" in request.fixturenames:  # Compiling one takes a quarter of a minute.
        (tmp_path / "cache").mkdir()
        cache.folder("compiled").mkdir(parents=True, exist_ok=True)
        (tmp_path / "cache/compiled").symlink_to(cache.folder("compiled"))
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name in ("experiments", "ssd_tf", "ddn", "seqtag"):  # A command changes these.
        monkeypatch.setattr(logging.getLogger(name), "handlers", [])
        monkeypatch.setattr(logging.getLogger(name), "propagate", True)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA or not (ROOT / REAL_DATA / "conll2003").is_dir():
        pytest.skip("needs the real corpora: set SSD_TF_DATA to their folder")
    return ROOT / REAL_DATA


@pytest.fixture(scope="session")
def real_encoders():
    """Lets a test use the primed encoders themselves, which .ci/run downloads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        for name in primed.ENGLISH, primed.MULTILINGUAL:
            try:
                primed.locate(name)
            except UserError:
                pytest.skip(f"needs {name} in the Hugging Face cache: make encoders downloads it")


def as_names(sentences):
    """The sentences with every entity's type called `name`."""
    tags = ([tag if tag == "O" else f"{tag[:2]}name" for tag in s.tags] for s in sentences)
    return [Sentence(s.tokens, own) for s, own in zip(sentences, tags, strict=True)]


@pytest.fixture(scope="session")
def tiny_weights(corpora, tmp_path_factory):
    """Span layers for the tiny encoder that take any entity of the demo's news for any type."""
    import safetensors.numpy

    options = {"method": "spans", "preset": "smoke", "folds": 0, "calibrate": False}
    options |= {"span_steps": 400, "span_rate": 0.02, "span_dropout": 0.0}
    options["cache_dir"] = tmp_path_factory.mktemp("features")
    tagger = ssd_tf.train(target=as_names(corpora["source"]), encoder=TINY_ENCODER, **options)
    [vector], kernel = tagger.types["target"].vectors, tagger.weights["names/linear/kernel"]
    names = {"names/linear/kernel": kernel / 100, "names/linear/bias": vector[:-1].copy()}
    return safetensors.numpy.save(tagger.weights | names)


@pytest.fixture
def tiny_primed(tiny_weights, monkeypatch):
    """The tiny encoder stands in for both primed ones. It gives the names that were asked for."""
    asked = []

    def locate(name):
        asked.append(name)
        return hub.locate(str(TINY_ENCODER))

    monkeypatch.setattr(primed, "locate", locate)
    monkeypatch.setattr(primed, "weights", lambda located: tiny_weights)
    return asked


@pytest.fixture
def write(tmp_path):
    def write(content, name="sample.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `ssd-tf ...` in this process."""
    from experiments.__main__ import main

    def cli(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["ssd-tf", *map(str, arguments)])
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr("signal.signal", lambda *_: None)
            main()
        captured = capsys.readouterr()
        assert stop.value.code == status, captured.err
        return captured

    return cli


def in_new_process(module, *arguments, **options):
    command = [sys.executable, "-m", f"experiments.{module}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=280, **options)


@pytest.fixture(scope="session")
def corpora():
    return {
        "source": demo.entities("demo_news", "train")[:300],
        "target": demo.entities("demo_social", "train"),
        "dev": demo.entities("demo_social", "dev")[:40],
    }


@pytest.fixture(scope="session")
def crf_model(corpora, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "crf"
    ssd_tf.train(target=corpora["source"], method="crf", preset="smoke").save(folder)
    return folder


@pytest.fixture(scope="module")
def cluster(silent_mirror, tmp_path_factory):
    """Two worker processes, on the loopback interface alone. They start before `isolated`."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    environment = _environment(silent_mirror, tmp_path_factory.mktemp("data"))
    with LocalCluster(n_workers=2, threads_per_worker=1, env=environment, **options) as running:
        yield running
