"""The E-step on a real local Dask cluster."""

import os
import signal

import numpy as np
import pytest
from distributed import Client
from sklearn.base import clone

import ddn
from seqtag import UserError
from seqtag.corpora import demo

LABELLED = demo.syntax("source", "train", 200)
DATA = LABELLED, [s.columns["pos"] for s in LABELLED], demo.syntax("target", "train", 300)


def test_stepwise_em_is_the_same_there(cluster, monkeypatch):
    monkeypatch.setattr("ddn.em.stepwise.LEAST_TOKENS", 1000)
    local = ddn.DDN(8, 3, em_steps=2, tol=None, dtype="float64", random_state=0).fit(*DATA)
    remote = clone(local).set_params(scheduler=cluster.scheduler_address).fit(*DATA)
    assert remote._running is not None
    np.testing.assert_allclose(remote.emissions_, local.emissions_, atol=1e-6)


def test_shards_stay_on_their_workers_and_a_killed_ones_are_made_again(cluster):
    local = ddn.DDN(8, 6, tol=None, dtype="float64", random_state=0).fit(*DATA)
    remote = clone(local).set_params(scheduler=cluster.scheduler_address)
    iterations = remote._iterate(*DATA)
    with Client(cluster, set_as_default=False) as client:

        def shards():
            """Who holds the data that was sent first."""
            tasks = cluster.scheduler.tasks.values()
            held = {t.key: {w.address for w in t.who_has or ()} for t in tasks}
            return {key: who for key, who in held.items() if key.startswith("shard")}

        next(iterations)
        first = shards()
        assert sorted(map(len, first.values())) == [1, 1]
        assert len(set.union(*first.values())) == 2
        next(iterations)
        assert shards() == first
        victim, pid = min(client.run(os.getpid).items())
        os.kill(pid, signal.SIGKILL)
        next(iterations)
        assert all(who and victim not in who for who in shards().values())
        list(iterations)
    np.testing.assert_allclose(remote.emissions_, local.emissions_, atol=1e-6)
    np.testing.assert_allclose(remote.log_likelihoods_, local.log_likelihoods_)


def test_a_scheduler_that_does_not_answer_is_one_message(monkeypatch, silent_mirror):
    monkeypatch.setattr("seqtag.system.cluster._CONNECT_SECONDS", 0.2)
    with pytest.raises(UserError, match="No Dask scheduler answers"):
        ddn.HMM(2, scheduler=silent_mirror.replace("http", "tcp")).fit(LABELLED)
