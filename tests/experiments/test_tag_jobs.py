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
from experiments.cli import models, spreading
from seqtag.corpora import demo
from seqtag.formats import registry
from seqtag.system import pools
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


@pytest.fixture
def pool_sizes(monkeypatch):
    """The size of each pool that is started, on a machine of two cores."""
    sizes, local = [], pools.local
    monkeypatch.setattr(spreading.threads, "useful_threads", lambda: 2)
    monkeypatch.setattr(pools, "local", lambda n, *x, **y: sizes.append(n) or local(n, *x, **y))
    return sizes


def test_a_large_input_gets_every_core_and_the_same_output(cli, crf_model, folder, pool_sizes):
    flags = [f"--model_dir={crf_model}", folder, "--output_format=jsonl", "--min_confidence=0.5"]
    one, two = (cli("tag", *flags, *jobs, status=3) for jobs in (["--jobs=1"], []))
    assert pool_sizes == [2]
    assert two.out == one.out
    assert '"confidence"' in two.out
    assert "Skipped: in/c.pdf" in two.err


def test_redact_spreads_a_large_input_too(cli, crf_model, write, pool_sizes):
    rows = "id,text\n" + "".join(f'{i},"{line}"\n' for i, line in enumerate(LINES * 2))
    flags = f"--model_dir={crf_model}", f"--input={write(rows, 'rows.csv')}"
    cli("redact", *flags, "--output=two.csv"), cli("redact", *flags, "--output=one.csv", "--jobs=1")
    assert pool_sizes == [2]
    assert Path("two.csv").read_text() == Path("one.csv").read_text() != rows


def test_a_small_input_starts_no_process(cli, crf_model, write, pool_sizes):
    assert cli("tag", f"--model_dir={crf_model}", f"--input={write(TEXT[:1500])}").out
    assert not pool_sizes


def test_a_model_with_an_encoder_or_in_tensorflow_is_not_copied_to_processes():
    names = "student-v1/compiled", "v1/sem-crf", "v1/mtcl", "exported-v1/int8"
    choices = [models.Choice(f"{ROOT}/tests/stored/{name}", None) for name in names]
    assert [choice.is_light for choice in choices] == [True, True, False, False]


def test_one_process_does_the_work_where_no_other_can_start(
    cli, crf_model, folder, pool_sizes, monkeypatch
):
    def refuse(*_):
        raise OSError("Function not implemented")

    monkeypatch.setattr("pebble.ProcessPool", refuse)
    flags = f"--model_dir={crf_model}", folder
    done = cli("tag", *flags, status=3)
    assert "one process goes on" in done.err
    assert done.out == cli("tag", *flags, "--jobs=1", status=3).out


@pytest.mark.parametrize("read", [2, 9])
def test_nothing_is_lost_or_repeated_if_workers_and_then_reading_fail(monkeypatch, read):
    def items():
        yield from range(read)
        raise ValueError

    def dying(function, items, processes):
        taken = [next(items) for _ in range(5)]
        yield from map(function, taken[:2])
        raise pools.WorkerDied

    monkeypatch.setattr(spreading, "locally", dying)
    monkeypatch.setattr(spreading.threads, "useful_threads", lambda: 2)
    results = []
    with pytest.raises(ValueError):
        results.extend(spreading.if_many(str, int, items(), 3, 2))
    assert results == (["0", "1", *range(2, 9)] if read == 9 else [0, 1])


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
