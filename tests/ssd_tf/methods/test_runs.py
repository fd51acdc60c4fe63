"""Folds, a learning curve and the audit side by side, with a tiny encoder that is compiled."""

import threading
from pathlib import Path

import numpy as np
import pytest

import ssd_tf
from seqtag.corpora import demo
from ssd_tf.encoders import primed
from ssd_tf.labelling import audit
from ssd_tf.labelling.learning_curve import learning_curve
from ssd_tf.methods import runs
from ssd_tf.methods.spans import training
from ssd_tf.onnx import compiled
from ssd_tf.onnx.export import model as exporting
from ssd_tf.training import resumable

NEWS = demo.entities("demo_news", "dev")[:24]
QUICK = {"target": NEWS, "preset": "smoke", "span_steps": 30, "folds": 2, "recased": 0.3}

_graphs = []


@pytest.fixture
def threads_used(tiny_primed, monkeypatch):
    """The thread of each run of `spans`."""
    used, fit, export = [], training.fit, exporting.shared_graphs

    def once(*given):
        _graphs.extend([] if _graphs else [export(*given)])
        return _graphs[0]

    monkeypatch.setattr(primed, "has_weights", lambda encoder: True)
    monkeypatch.setattr(compiled, "_OPEN", type(compiled._OPEN)())
    monkeypatch.setattr(exporting, "shared_graphs", once)
    monkeypatch.setattr(training, "fit", lambda *x: used.append(threading.get_ident()) or fit(*x))
    return used


def test_folds_side_by_side_give_the_same_model_even_if_they_are_interrupted(
    threads_used, monkeypatch, caplog
):
    here, told = threading.get_ident(), set()
    wanted = ssd_tf.train(**QUICK, jobs=1, cache_dir="one").stored()
    assert threads_used == [here] * 3
    monkeypatch.setattr(resumable, "_SECONDS_BETWEEN_SAVES", -1)

    def interrupt(now):
        told.add(threading.get_ident())
        if now.task == "training":  # The final run, which starts once a fold has ended.
            raise KeyboardInterrupt

    given = QUICK | {"jobs": 2, "cache_dir": "two", "checkpoint": "work/run.safetensors"}
    with pytest.raises(KeyboardInterrupt):
        ssd_tf.train(**given, progress=interrupt)
    assert told == {here} and len(set(threads_used) - {here}) == 2
    with caplog.at_level("INFO", "ssd_tf"):
        assert ssd_tf.train(**given).stored() == wanted
    assert "of the 2 runs are done already" in caplog.text
    assert not Path("work/run.folds").exists()


def test_all_the_runs_open_their_encoder_once(threads_used, monkeypatch):
    opened, graphs = [], compiled._graphs
    monkeypatch.setattr(compiled, "_graphs", lambda *x: opened.append(x) or graphs(*x))
    ssd_tf.train(**QUICK | {"span_steps": 1}, jobs=1)
    assert (len(threads_used), len(opened)) == (3, 1)


@pytest.mark.costly
def test_adapting_side_by_side_leaves_the_first_model_as_it_was(threads_used):
    first = ssd_tf.train(**QUICK | {"folds": 0}, calibrate=False)
    before = first.stored()
    one, three = (ssd_tf.train(**QUICK, init_from=first, jobs=n, cache_dir=f"{n}") for n in (1, 3))
    assert len(set(threads_used)) > 2
    assert one.stored() == three.stored()
    assert first.stored() == before and first._cache is None


@pytest.mark.costly
def test_a_learning_curve_and_the_audit_are_the_same_on_any_cores(threads_used, monkeypatch):
    def on(cores):
        monkeypatch.setattr(runs.threads, "useful_threads", lambda: cores)
        monkeypatch.setattr(audit, "_FOLDS", 2)
        given = QUICK | {"target": demo.entities("demo_news", "dev")[:44], "cache_dir": f"{cores}"}
        scores = [each.scores.emissions for each in audit.predict(NEWS, primed.ENGLISH)]
        return learning_curve(**given), np.concatenate(scores).tolist()

    assert on(2) == on(1)
    assert threading.get_ident() not in threads_used[:6]


@pytest.mark.parametrize("reason", ["gpu", "adapters", "memory"])
def test_runs_go_one_by_one_where_two_would_not_fit(threads_used, monkeypatch, reason):
    job, plan = ssd_tf.api.request_for(**QUICK, jobs=2).checked()

    def used(plan):
        return set(runs.results([runs.Run(job, plan, lambda *_: threading.get_ident())] * 2))

    assert threading.get_ident() not in used(plan)
    if reason == "gpu":
        monkeypatch.setattr("ssd_tf.ops.stack.HAS_GPU", True)
    elif reason == "adapters":
        _, plan = ssd_tf.api.request_for(**QUICK, tune_adapters="on").checked()
    else:
        monkeypatch.setattr(runs, "_WORDS_AT_ONCE", 2 * sum(map(len, NEWS)) - 1)
    assert used(plan) == {threading.get_ident()}
