import socket

import pytest

from experiments.cli import workers


@pytest.fixture(scope="session")
def silent_mirror():
    """The address of a port that we hold, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def offline(isolated, silent_mirror, monkeypatch):
    monkeypatch.setenv("SSD_TF_MIRROR", silent_mirror)


@pytest.fixture
def in_this_process(monkeypatch):
    """Makes a grid's runs here, where TensorFlow and the compiled kernels are loaded already."""

    def run_locally(jobs, *_):
        for job in jobs:
            for step in job.steps:
                step()
            yield job, None

    monkeypatch.setattr(workers, "run_locally", run_locally)
