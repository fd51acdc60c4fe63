"""Grids on the demo corpora, which stand in when no real one can be had."""

import json
import pickle
import subprocess
import sys
import time
from pathlib import Path

import pytest

from experiments.papers import transfer
from tests.conftest import ROOT

SMOKE = "--preset=smoke"


def results():
    return {file: file.stat().st_mtime_ns for file in Path("runs").rglob("result.json")}


@pytest.mark.costly
def test_a_killed_grid_finishes_without_redoing_its_finished_runs(cli):
    flags = [
        "--table=ddn_table3",
        SMOKE,
        "--method=crf",
        "--seeds=8",
        "--crf_iterations=3",
    ]
    command = [sys.executable, "-m", "experiments.reproduce", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while len(results()) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    time.sleep(0.5)
    before = results()
    assert 2 <= len(before) < 8
    plan = cli("reproduce", *flags, "--jobs=2").out
    assert ["together", "8", str(len(before)), str(8 - len(before))] in map(
        str.split, plan.splitlines()
    )
    assert len(results()) == 8
    assert before.items() <= results().items()
    plan = cli("reproduce", *flags, "--crf_l2=2", "--dry_run").out
    assert ["together", "8", "0", "8"] in map(str.split, plan.splitlines())


@pytest.mark.costly
def test_a_failed_run_is_listed_and_the_rest_finish_on_a_cluster(cli, cluster):
    flags = ["--table=ddn_table3", SMOKE, "--method=crf", "--seeds=2"]
    cli("pos_tagging", SMOKE, "--method=crf")
    [first] = results()
    first.unlink()
    first.with_name("checkpoint.safetensors").write_text("damaged")
    shown = cli("reproduce", *flags, f"--scheduler={cluster.scheduler_address}", status=1)
    assert "1 of 2 runs failed" in shown.err
    assert first.parent.name in shown.out
    assert [json.loads(file.read_text())["seed"] for file in results()] == [1]
    assert cluster.scheduler.n_tasks == 2


def test_a_table_runs_what_it_can_and_names_the_corpus_that_it_lacks(cli, real_data, tmp_path):
    for folder in ("ritter", "gum", "mit_movie"):
        (tmp_path / "some").mkdir(exist_ok=True)
        (tmp_path / "some" / folder).symlink_to(real_data / folder)
    shown = cli("reproduce", "--table=ssd_table5", "--data_dir=some", "--dry_run")
    # Six directions by four methods, and in_domain once for each of three targets.
    assert ["ssd_table5", "27", "0", "27", "ON"] in map(str.split, shown.out.splitlines())
    assert "LDC" in shown.err


def test_the_committed_runs_are_found_finished(cli, real_data):
    flags = ["--table=ssd_table5", "--pairs=ON-R1", "--dry_run", f"--data_dir={real_data}"]
    plan = cli("reproduce", *flags, f"--output_dir={ROOT / 'results'}").out
    assert ["together", "5", "5", "0"] in map(str.split, plan.splitlines())


def test_a_worker_is_sent_the_choice_of_data_and_not_the_corpora():
    data = transfer.TransferData("cross_domain", "demo_news", "demo_social", Path("data"), 0.5)
    digest, sent = data.tasks["ssd"].digest, pickle.dumps(data)
    assert len(sent) < 1000
    assert pickle.loads(sent).tasks["ssd"].digest == digest


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--table=ssd_tabel5", "Did you mean ssd_table5"),
        ("--seeds=many", "--seeds must be numbers"),
        ("--pairs=ON-D", "Unknown pair"),
        ("--dropout=2", "dropout"),
    ],
)
def test_a_bad_flag_is_one_message(cli, flag, message):
    assert message in cli("reproduce", "--table=ssd_table8", flag, status=1).err
