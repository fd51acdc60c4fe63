import numpy as np
import pytest
from sklearn.base import clone

import ddn
import ssd_tf
from ddn.em import stepwise
from ddn.em.blocks import make_blocks
from ddn.em.initialise import Counts
from seqtag.corpora import demo

SOURCE, TEXT = demo.syntax("source", "train", 200), demo.syntax("target", "train", 2000)
DATA = SOURCE, [sentence.columns["pos"] for sentence in SOURCE], TEXT


class Stop(Exception):
    pass


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("ddn.em.stepwise.LEAST_TOKENS", 1000)
    monkeypatch.setattr("ddn.em.blocks._BLOCK_TOKENS", 64)


@pytest.mark.parametrize(("sentences", "parts"), [(1, 1), (19_999, 1), (30_000, 3), (90_000, 4)])
def test_the_parts_hold_each_sentence_once_and_none_is_small(sentences, parts):
    found = stepwise.split(make_blocks([[0] * 10] * sentences), 4)
    rows = np.concatenate([block.rows for part in found for block in part])
    assert (len(found), sorted(rows)) == (parts, list(range(sentences)))


def test_a_part_moves_each_word_by_its_evidence_and_keeps_the_totals():
    words = np.array([[1000.0, 0], [2, 0], [3, 1]])
    running = Counts(np.array([10.0, 0]), np.full((2, 2), 5.0), words)
    part = Counts(np.array([0, 1.0]), np.zeros((2, 2)), np.array([[0, 95.0], [0, 1], [0, 0]]))
    stepwise.blend(running, part)
    np.testing.assert_allclose(running.start, [1, 9])
    np.testing.assert_allclose(running.transitions, 5)  # Sentences of one token have none.
    np.testing.assert_allclose(running.emissions, [[145, 855], [1, 1], [3, 1]])


@pytest.mark.parametrize("kind", [ddn.HMM, ddn.DDN])
def test_its_first_pass_is_plain_and_later_ones_get_further(kind, small_parts):
    plain = kind(12, 1, tol=None, init="random", dtype="float64", random_state=0)
    first = clone(plain).set_params(em_steps=6).fit(*DATA)
    np.testing.assert_allclose(first.emissions_, plain.fit(*DATA).emissions_)
    stepped = first.set_params(n_iter=4).fit(*DATA)
    assert stepped.score(TEXT) > plain.set_params(n_iter=8).fit(*DATA).score(TEXT)


def test_a_small_corpus_gets_plain_em():
    plain, asked = (ddn.HMM(5, 3, em_steps=n, random_state=0).fit(*DATA) for n in (1, 12))
    np.testing.assert_array_equal(asked.emissions_, plain.emissions_)


def test_it_resumes_to_the_same_model_and_saves_no_counts(small_parts, tmp_path):
    job = {"source": SOURCE, "dev": TEXT[:20], "unlabelled": TEXT[:400], "preset": "smoke"}
    job |= {"method": "ddn", "word_shape": "on", "crf_iterations": 2, "keep_rare_words": True}

    def stop(now):
        if (now.task, now.done) == ("EM", 3):
            raise Stop

    with pytest.raises(Stop):
        ssd_tf.train(**job, checkpoint=tmp_path / "state", progress=stop)
    resumed, unbroken = ssd_tf.train(**job, checkpoint=tmp_path / "state"), ssd_tf.train(**job)
    assert resumed.extractor.representation.states[0]._running is not None
    files = resumed.extractor.representation.files()
    assert files == unbroken.extractor.representation.files()
    assert b"running" not in files["states.safetensors"]
