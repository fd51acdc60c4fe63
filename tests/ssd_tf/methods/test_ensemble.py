import numpy as np
import pytest
import safetensors.numpy

import ssd_tf
from seqtag.corpora import demo
from ssd_tf.inputs.batches import Encoded
from tests.conftest import ROOT

TEST = demo.entities("demo_social", "test")[:20]
QUICK = {"preset": "smoke", "rounds": 1, "pretrain_steps": 0, "model_steps": 10, "eval_steps": 5}
QUICK["encoder"] = "none"


class Stop(Exception):
    pass


def weights(network):
    return {name: variable.numpy() for name, variable in network.variables.items()}


@pytest.fixture(scope="module")
def job(corpora, tmp_path_factory):
    vectors = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    vectors.write_text("saw 1 2 3\nunseen 4 5 6\n")
    return {"target": corpora["target"], "dev": corpora["dev"], "embeddings": vectors, **QUICK}


@pytest.fixture(scope="module")
def pair(job):
    return ssd_tf.train(**job, ensemble=2)


def test_it_decodes_the_mean_of_its_networks_scores(pair, job):
    first, second = pair.networks
    assert not np.allclose(*(weights(each)["crf/target/transitions"] for each in (first, second)))
    for sentence in TEST[:5]:
        encoded = Encoded([sentence.tokens], first.vocabulary, 3, first.context.extras)
        batch = encoded.batch(np.array([0]))
        (a, b), (c, d) = (network.scores(batch, "target") for network in (first, second))
        scores = ((a + c) / 2).numpy()[0], ((b + d) / 2).numpy()[None]
        [found] = pair.tag_scores([sentence])
        for ours, mean in zip(found, scores, strict=True):
            np.testing.assert_allclose(ours, mean, rtol=1e-5, atol=1e-5)
    assert pair.summary["dev"] == pair.evaluate(job["dev"])


def test_it_loads_whole_and_stores_the_frozen_vectors_once(pair, tmp_path):
    pair.save(tmp_path / "model")
    loaded = ssd_tf.load(tmp_path / "model")
    np.testing.assert_equal(*([weights(n) for n in each.networks] for each in (loaded, pair)))
    assert "words/frozen" not in safetensors.numpy.load_file(
        tmp_path / "model/weights2.safetensors"
    )
    adapted = ssd_tf.train(target=TEST, init_from=loaded, **QUICK, folds=0, learning_rate=1e-10)
    for new, old in zip(adapted.networks, pair.networks, strict=True):
        name = "crf/target/transitions"
        np.testing.assert_allclose(weights(new)[name], weights(old)[name], atol=1e-6)


def test_it_resumes_and_its_first_network_is_the_single_one(pair, job, tmp_path):
    def stop(now):
        if (now.task, now.done) == ("training 2 of 2", 7):
            raise Stop

    state, seen = tmp_path / "run" / "state", []
    single = ssd_tf.train(**job, checkpoint=state)
    with pytest.raises(Stop):
        ssd_tf.train(**job, ensemble=2, checkpoint=state, progress=stop)
    resumed = ssd_tf.train(**job, ensemble=2, checkpoint=state, progress=seen.append)
    assert [now[:2] for now in seen[:2]] == [("training 1 of 2", 10), ("training 2 of 2", 5)]
    np.testing.assert_equal(*([weights(n) for n in each.networks] for each in (resumed, pair)))
    np.testing.assert_equal(weights(single.network), weights(pair.network))
    assert [file.name for file in state.parent.iterdir()] == ["state"]


def test_a_resumed_ensemble_keeps_its_models_of_the_source(corpora, tmp_path):
    def stop(now):
        if now.task == "source training 2 of 2":
            raise Stop

    state, seen = tmp_path / "run" / "state", []
    job = {**corpora, **QUICK, "method": "init_tuning", "ensemble": 2, "checkpoint": state}
    with pytest.raises(Stop):
        ssd_tf.train(**job, progress=stop)
    ssd_tf.train(**job, progress=seen.append)
    assert [now.done for now in seen if now.task == "source training 1 of 2"] == [10]
    assert [file.name for file in state.parent.iterdir()] == ["state"]


def test_auto_gives_each_neural_candidate_all_its_networks(job):
    seen = []
    tagger = ssd_tf.train(**job, method="auto", ensemble=2, progress=seen.append)
    ended = {now.task for now in seen if now.done == 10 and now.task.startswith("in_domain")}
    assert ended == {f"in_domain_target: training {i} of 2" for i in (1, 2)}
    assert {row["status"] for row in tagger.summary["auto"]["candidates"]} == {"finished"}


@pytest.mark.costly
def test_each_network_tunes_an_encoder_of_its_own(job, tmp_path):
    encoder = {"encoder": ROOT / "tests/stored/encoders/bert", "finetune_layers": 1}
    tagger = ssd_tf.train(**job | {"model_steps": 2} | encoder, ensemble=2)
    tagger.save(tmp_path / "model")
    first, second = map(weights, ssd_tf.load(tmp_path / "model").networks)
    np.testing.assert_equal([first, second], [weights(network) for network in tagger.networks])
    assert any((first[n] != second[n]).any() for n in first if n.startswith("pretrained/"))
