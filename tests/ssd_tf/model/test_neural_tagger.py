"""A neural tagger inside a program that has processes and Keras settings of its own."""

import copy
import functools
import multiprocessing
import pickle

import pytest

import ssd_tf
from seqtag import UserError
from seqtag.corpora import demo
from ssd_tf.ops.stack import keras
from tests.conftest import ROOT

STORED = ROOT / "tests/stored/v1"
SENTENCES = demo.entities("demo_social", "train")[:20]
JOB = {"target": SENTENCES, "dev": SENTENCES, "encoder": "none", "preset": "smoke"}
JOB |= {"rounds": 1, "pretrain_steps": 0, "model_steps": 20}

forking = pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="no fork"
)


def entities(tagger):
    return [sentence.entities for sentence in tagger.annotate(SENTENCES)]


@pytest.fixture(scope="module")
def trained():
    """It is trained under a caller's policy of mixed precision."""
    keras.mixed_precision.set_global_policy("mixed_float16")
    try:
        tagger = ssd_tf.train(**JOB)
        assert keras.mixed_precision.global_policy().name == "mixed_float16"
        return tagger
    finally:
        keras.mixed_precision.set_global_policy("float32")


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
def test_a_copy_made_under_the_usual_policy_tags_the_same(trained, copied):
    assert any(entities(trained))
    other = copied(trained)
    assert (entities(other), other.summary) == (entities(trained), trained.summary)
    assert other.network is not trained.network


def inherited():
    return IN_PARENT[0].tag(SENTENCES)


IN_PARENT = []


def in_forked_worker(work):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(work).get(timeout=120)


@forking
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "how", ["inherits", "is sent", "loads", "trains", "trains with an encoder"]
)
def test_a_forked_worker_is_told_to_spawn(trained, how, monkeypatch):
    monkeypatch.setitem(globals(), "IN_PARENT", [trained])
    work = {
        "inherits": inherited,
        "is sent": functools.partial(trained.tag, SENTENCES),
        "loads": functools.partial(ssd_tf.load, STORED / "ssd-paper-stack"),
        "trains": functools.partial(ssd_tf.train, **JOB),
        "trains with an encoder": functools.partial(
            ssd_tf.train, **JOB | {"encoder": STORED.parent / "encoders/bert"}
        ),
    }
    with pytest.raises(UserError, match="spawn"):
        in_forked_worker(work[how])


@forking
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.usefixtures("trained")
def test_a_feature_tagger_still_works_in_a_forked_worker():
    work = functools.partial(ssd_tf.load(STORED / "ddn-chunker").tag, SENTENCES)
    assert work() == in_forked_worker(work)
