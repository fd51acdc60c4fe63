"""One SSD run from the command line, shared by all that needs one: tracing it is the cost."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from tensorboard.plugins.projector.projector_plugin import _read_tensor_tsv_file

import seqtag
import ssd_tf
from experiments.papers import grids, latent_views, peeking, probing
from tests.conftest import ROOT, in_new_process
from tests.experiments.papers.test_paper_commands import results, scalars
from tests.pictures import has_data

BRIEF = ["--preset=smoke", "--pretrain_steps=5", "--model_steps=10"]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(scope="module")
def first(tmp_path_factory, silent_mirror):
    """The process and its output folder. It has no data, and a locale that is ASCII alone."""
    home = tmp_path_factory.mktemp("first")
    mirror = {"SSD_TF_MIRROR": silent_mirror, "no_proxy": "127.0.0.1"}
    env = os.environ | ASCII_LOCALE | mirror | {"PYTHONPATH": str(ROOT)}
    process = in_new_process("cross_domain", *BRIEF, "--data_dir=données", cwd=home, env=env)
    assert process.returncode == 0, process.stderr
    return process, home / "runs"


def test_with_no_data_ssd_runs_on_the_demo(first):
    process, runs = first
    assert "SYNTHETIC" in process.stdout
    assert "ON is licensed" in process.stderr
    assert not any(noise in process.stderr.lower() for noise in ("cuda", "addons", "warning:t"))
    folder, result = results(runs)["ssd"]
    assert result.keys() >= {"source", "target", "seed", "preset", "config", "versions", "seconds"}
    assert result["device"].startswith(("CPU", "GPU"))
    gold, predicted = (seqtag.read(folder / f"test_{n}.conll") for n in ("gold", "predictions"))
    assert ssd_tf.load(folder / "model").evaluate(gold).items() >= result["test"].items()
    [micro] = re.findall(r"micro avg +\S+ +\S+ +(\S+)", (folder / "test_seqeval.txt").read_text())
    assert 100 * float(micro) == pytest.approx(result["test"]["f1"], abs=0.005)
    assert seqtag.score(gold, [s.tags for s in predicted])["f1"] == result["test"]["f1"]
    assert f"{result['test']['f1']:.2f}" in process.stdout

    curves = scalars(folder)
    losses = ["total", "tagging_source", "tagging_target", "domain", "reconstruction"]
    assert curves.keys() >= {"mi/z_v", "mi/z_reconstruction", "mi/v_reconstruction"}
    assert curves.keys() >= {f"loss/{name}" for name in [*losses, "mutual_information"]}
    assert max(f1 for _, f1 in curves["dev/f1"]) == pytest.approx(result["dev"]["f1"])


def test_its_flagfile_repeats_it_under_another_locale_and_peeking_changes_nothing(cli, first):
    folder, result = results(first[1])["ssd"]
    assert "données\n".encode() in (folder / "flags.txt").read_bytes()
    flags = f"--flagfile={folder / 'flags.txt'}", "--output_dir=again", "--peek_at_test"
    assert "not a result: the best of 2 test scores" in cli("cross_domain", *flags).out
    again, repeated = results("again")["ssd"]
    assert repeated.keys() == result.keys() and not (folder / peeking.FILE).exists()
    peeked = json.loads((again / peeking.FILE).read_bytes())
    assert peeked["by_step"][str(result["best_step"])] == round(result["test"]["f1"], 2)
    assert peeked["best_seen"] == max(peeked["by_step"].values())
    for file in ("flags.txt", "model/model.json"):
        assert (again / file).read_bytes() == (folder / file).read_bytes()
    assert scalars(again) == scalars(folder)


def finished():
    return {file: file.stat().st_mtime_ns for file in Path("runs").rglob("result.json")}


def check_report(cli):
    cli("report")
    for name in grids.TABLES.keys() - {"primed"}:  # Synthetic corpora get no encoder.
        [table] = Path("runs/report").glob(f"*/{name}.md")
        assert table.with_suffix(".tex").read_text().count(r"\\") > 1
        assert len(list(csv.reader(table.with_suffix(".csv").read_text().splitlines()))) > 1
        if "figure" in name or name == "disentanglement":
            assert has_data(table.with_suffix(".png"))
    return "".join(file.read_text() for file in Path("runs/report").rglob("*.md"))


def in_this_process(jobs, *_):
    """Makes a grid's runs here, where TensorFlow and the compiled kernels are loaded already."""
    for job in jobs:
        for step in job.steps:
            step()
        yield job, None


@pytest.mark.costly
def test_every_table_and_figure_comes_out(cli, first, monkeypatch):
    monkeypatch.setattr("experiments.cli.workers.run_locally", in_this_process)
    monkeypatch.setattr(grids, "SIZES", (100,))
    monkeypatch.setattr(latent_views, "_TOKENS", 30)
    monkeypatch.setattr("ssd_tf.probes._CRITIC_STEPS", 2)
    monkeypatch.setattr("ssd_tf.probes._CRITIC_CHECKS", 1)
    monkeypatch.setitem(grids.TABLES, "disentanglement", grids.TABLES["disentanglement"][:1])
    brief = [*BRIEF, "--n_iter=1", "--crf_iterations=3"]
    cli("reproduce", "--table=all", *brief, "--method=in_domain,crf,ddn", "--fractions=0.2")
    # Two targets at two sizes, and two methods on two tasks at two sizes.
    assert len(finished()) == 12
    shutil.copytree(first[1], "runs", dirs_exist_ok=True)
    done = finished()
    cli("reproduce", "--table=disentanglement", *brief, "--method=ssd")  # It only probes.
    assert "SYNTHETIC" in check_report(cli)

    [run] = Path("runs").glob("demo_news-*/ssd-*")
    assert "no ssd_rd run" in cli("probe", f"--run={run}").err
    assert _read_tensor_tsv_file(run / "tensorboard/z.tsv").shape[0] + 1 == len(
        (run / "tensorboard/tokens.tsv").read_text().splitlines()
    )
    assert has_data(run / latent_views.PLOT)
    plain = next(Path("runs").glob("demo_source-*/crf-*"))
    assert "no z and v" in cli("probe", f"--run={plain}", status=1).err
    assert finished() == done


@pytest.mark.parametrize("name", ["probes.json", "latents.png", "tensorboard/z.tsv"])
def test_a_probe_replaces_no_file_of_the_users(cli, write, name):
    mine, text = write('{"mine": 1}', f"out/{name}"), write("Ada left.")
    flags = ["--model_dir=model", f"--source={text}", f"--target={text}", "--output_dir=out"]
    assert "Choose another --output_dir" in cli("probe", *flags, status=1).err
    assert "is an input too" in cli("probe", *flags, f"--source={mine}", status=1).err
    assert mine.read_text() == '{"mine": 1}'


@pytest.mark.slow
def test_every_cell_of_every_table_is_filled(cli):
    cli("reproduce", "--table=all", "--preset=smoke", "--jobs=2")
    assert "not run" not in check_report(cli)


def test_a_run_is_probed_beside_its_control_of_the_same_data_and_seed(write):
    def run(method, seed, more=""):
        name = f"{method}-cpu-seed{seed}-{len(more)}"
        write(f"--method={method}\n--seed={seed}\n{more}", f"{name}/flags.txt")
        return write("{}", f"{name}/result.json").parent

    ours, papers = run("ssd_plus", 1, "--distance_weight=2\n"), run("ssd", 1)
    run("ssd", 0), run("ssd_rd", 1, "--units=3\n")
    assert probing.control_of(ours) == ("ssd", papers)
    assert probing.control_of(papers) == ("ssd_rd", None)
