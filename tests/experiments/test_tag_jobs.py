"""`tag` in several processes and on a cluster, and taggers in other people's."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import ssd_tf
from seqtag.corpora import demo
from seqtag.formats import registry
from seqtag.tagging import route
from tests.conftest import ROOT

LINES = [" ".join(s.tokens[:-1]) + s.tokens[-1] for s in demo.entities("demo_social", "test")[:60]]
TEXT = "".join(f"{line}\n" for line in LINES)
STORED = ["v1/ddn-chunker", "v1/ssd-current-stack", "exported-v1/plus"]
USUAL_PARCEL = route._PARCEL_CHARACTERS


@pytest.fixture(autouse=True)
def small_parcels(monkeypatch):
    monkeypatch.setattr(route, "_PARCEL_CHARACTERS", 500)


@pytest.fixture
def folder(write):
    write(TEXT, "in/a.txt"), write("", "in/b.txt"), write(TEXT[::-1], "in/d/e.txt")
    write(b"%PDF-1.4\n" + bytes(range(256)), "in/c.pdf")
    write("id,text\n" + "".join(f'{i},"{line}"\n' for i, line in enumerate(LINES)), "in/f.csv")
    return "--input=in"


def test_two_processes_write_what_one_does(cli, crf_model, folder):
    flags = [f"--model_dir={crf_model}", folder, "--output_format=jsonl", "--min_confidence=0.5"]
    one, two = (cli("tag", *flags, f"--jobs={jobs}", status=3) for jobs in (1, 2))
    assert two.out == one.out
    assert '"confidence"' in two.out
    assert "Skipped: in/c.pdf" in two.err


@pytest.mark.slow
@pytest.mark.parametrize("model", STORED)
def test_every_kind_of_model_gives_the_same_to_the_last_digit(cli, cluster, write, model):
    flags = [f"--model_dir={ROOT}/tests/stored/{model}", f"--input={write(TEXT)}"]
    ways = "--jobs=1", "--jobs=2", f"--scheduler={cluster.scheduler_address}"
    [output] = {cli("tag", *flags, "--output_format=jsonl", way).out for way in ways}
    assert '"confidence"' in output


@pytest.mark.slow
@pytest.mark.parametrize(
    "format", sorted({*registry.writable()} - {"text", "tokens", "xlsx", "spacy"})
)
def test_a_cluster_writes_each_format_as_one_process_does(cli, cluster, crf_model, folder, format):
    def written(name, *flags):
        flags = [*flags, folder, f"--output={name}/tags", f"--output_format={format}"]
        cli("tag", f"--model_dir={crf_model}", *flags, status=3)
        return [path.read_bytes() for path in sorted(Path(name).rglob("*")) if path.is_file()]

    assert written("two", f"--scheduler={cluster.scheduler_address}") == written("one") != []


@pytest.mark.slow
def test_a_workers_refusal_is_the_commands(cli, crf_model, write):
    flags = [f"--model_dir={crf_model}", f"--input={write(TEXT)}", "--min_confidence=2"]
    assert "--min_confidence must be from 0 to 1" in cli("tag", *flags, "--jobs=2", status=1).err


@pytest.mark.slow
@pytest.mark.parametrize(("end", "status"), [("ctrl-c", 130), ("pipe", 141), ("kill", -9)])
def test_no_worker_outlasts_the_command(crf_model, write, end, status):
    command = [sys.executable, "-m", "ssd_tf", "tag", f"--model_dir={crf_model}", "--jobs=2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        open(write(TEXT * 400)) as text,
        subprocess.Popen(command, stdin=text, start_new_session=True, **pipes) as process,
    ):
        process.stdout.read(500_000)  # Both workers have answered, and more is to come.
        children = psutil.Process(process.pid).children()
        assert len(children) >= 2
        if end == "pipe":
            process.stdout.close()
        elif end == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        _, said = process.communicate(timeout=120)  # Each worker holds standard error open.
    assert process.returncode == status
    assert b"Traceback" not in said
    for child in psutil.wait_procs(children, timeout=2)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE


def entities(tagger, texts):
    return [document.entities for document in tagger.extract(texts)]


@pytest.mark.slow
def test_taggers_work_in_dask_and_in_a_spawned_pool(cluster, monkeypatch):
    monkeypatch.setattr(route, "_PARCEL_CHARACTERS", USUAL_PARCEL)  # As in the other processes.
    taggers = [ssd_tf.load(ROOT / "tests/stored" / model) for model in STORED]
    wanted = [entities(tagger, LINES) for tagger in taggers]
    assert all(map(any, wanted))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.starmap(entities, [(tagger, LINES) for tagger in taggers]) == wanted
    with cluster.get_client() as client:
        sent = [client.scatter(tagger, hash=False) for tagger in taggers]
        assert client.gather(client.map(entities, sent, texts=LINES)) == wanted
