import subprocess
import sys
from pathlib import Path

import pytest

CLUSTER = """
import sys
from distributed import LocalCluster

def hide():
    sys.modules["seqtag"] = None

options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
    with cluster.get_client() as client:
        hide() if sys.argv[1] == "The scheduler" else client.run(hide)
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.mark.costly
@pytest.mark.parametrize("lacking", ["The scheduler", "A worker of"])
def test_a_cluster_that_lacks_our_code_is_one_message(cli, crf_model, write, lacking):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    flags = f"--model_dir={crf_model}", f"--input={write('Ada left.')}", "--output=found.jsonl"
    with subprocess.Popen([sys.executable, "-c", CLUSTER, lacking], **pipes) as process:
        address = process.stdout.readline().strip()
        printed = cli("tag", *flags, f"--scheduler={address}", status=1).err
    assert f"{lacking} {address} cannot run ssd-tf" in printed
    assert "for the scheduler and for every worker" in printed
    assert "Traceback" not in printed
    assert not Path("found.jsonl").exists()
