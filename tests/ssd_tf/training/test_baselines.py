"""What sets each of the SSD paper's other systems apart."""

import numpy as np
import pytest
import tensorflow as tf

import ssd_tf
from ssd_tf import layers
from ssd_tf.training import fitting
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.steps import Steps
from tests.ssd_tf.training.test_objective import SEED, fresh, moved_by, setup

BOTH = {"encoder/domain_specific", "encoder/domain_invariant"}


def parts(names):
    return {"/".join(n.split("/")[: 2 if n.startswith("encoder") else 1]) for n in names}


@pytest.mark.parametrize(
    ("method", "encoders", "attention", "losses"),
    [
        ("ssd", BOTH, True, "domain reconstruction mutual_information"),
        ("ssd_nattn", BOTH, False, "domain reconstruction mutual_information"),
        ("ssd_rd", BOTH, True, "domain reconstruction"),
        ("ssd_ds", {"encoder/domain_specific"}, True, "domain"),
        ("two_encoders", BOTH, True, ""),
        ("simple_attn", {"encoder/shared"}, True, ""),
        ("multi", {"encoder/shared"}, False, ""),
    ],
)
def test_an_ablation_has_just_its_layers_and_losses(method, encoders, attention, losses):
    objective, batches = setup(method)
    names = objective.model_variables
    assert {part for part in parts(names) if part.startswith("encoder")} == encoders
    assert any("/attention/" in name for name in names) == attention
    found = {name[5:] for name in objective.values(batches, SEED) if name.startswith("loss/")}
    assert found == {"total", "tagging_source", "tagging_target", *losses.split()}


@pytest.mark.parametrize(
    ("method", "shared"),
    [("mtcl", {"characters"}), ("cltl", {"characters", "words", "encoder/shared"})],
)
def test_what_the_languages_share(method, shared):
    objective, batches = setup(method)
    source, target = (moved_by(f"loss/tagging_{d}", objective, batches) for d in batches)
    assert parts(source & target) == shared
    assert {"encoder/private_source", "encoder/private_target"} < parts(source ^ target)
    assert ("characters/bilstm/forward/kernel" in source) == (method == "mtcl")


def test_a_word_is_read_by_the_character_lstm_as_it_would_be_alone():
    layer, words = layers.CharLSTM(9, 2, 6), [[4, 5, 6], [7]]
    outputs = layer(tf.constant([[0, c, 0] for w in words for c in w]), tf.constant([0, 0, 0, 1]))
    for word, output in zip(words, outputs, strict=True):
        embedded = tf.gather(tf.convert_to_tensor(layer.embedding), [word])
        ends = layer.bilstm.forward(embedded), layer.bilstm.backward(embedded[:, ::-1])
        np.testing.assert_allclose(output, tf.concat([e[0, -1] for e in ends], 0), atol=1e-5)


def test_cltls_common_encoder_works_against_its_discriminator():
    objective, batches = fresh("cltl")

    def loss():
        return objective.values(batches, SEED)["loss/adversary"]

    for part, sign in (("domain_predictor", -1), ("encoder/shared", 1)):
        own = [v for name, v in objective.model_variables.items() if name.startswith(part)]
        with tf.GradientTape() as tape:
            before = loss()
        for weight, gradient in zip(own, tape.gradient(before, own), strict=True):
            weight.assign_sub(0.05 * gradient)
        assert np.sign(loss() - before) == sign


def test_cltls_language_model_cannot_see_the_word_that_it_predicts():
    objective, batches = fresh("cltl", dropout=0.0)
    loss, batch, seen = objective.losses["language_model"], batches["target"], []
    model, ranks = loss.models["target"], loss.ranks["target"]
    spy = {"words": model.words, "__call__": lambda _, *given: seen.extend(given) or [0.0]}
    loss.models["target"] = type("Spy", (), spy)()
    forward = ForwardPass(objective.network, "target", batch, SEED)
    forward.features = tf.constant(np.stack(np.indices(batch.words.shape), axis=2), tf.float32)
    loss({"target": forward})
    for (b, t), neighbours in zip(seen[0].numpy().astype(int), seen[1].numpy(), strict=True):
        words = [model.words - 1, *ranks[batch.words[b, : batch.lengths[b]]], model.words - 1]
        assert neighbours.tolist() == [words[t], words[t + 2]]
    states = tf.ones([1, 32])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(states)
        gap = model(states, tf.constant([[1, 1]])) - model(states, tf.constant([[1, 2]]))
    forward, backward = np.abs(tape.gradient(gap, states)).reshape(2, -1).max(axis=1)
    assert forward > 1e-3 > 1e-6 > backward


def test_layer_adaptation_moves_the_sources_layers_at_their_own_rate():
    objective, batches = fresh("layer_adaptation", source_rate=0.25, learning_rate=0.01)
    before = {name: v.numpy() for name, v in objective.model_variables.items()}
    Steps(objective).model(batches, SEED)
    for name, weight in objective.model_variables.items():  # Adam's first step is its rate.
        rate = 0.01 if name.startswith(("adapter/", "crf/")) else 0.0025
        assert np.abs(weight.numpy() - before[name]).max() == pytest.approx(rate, rel=0.02), name
    assert sum(name.startswith("adapter/") for name in before) == 12


def test_one_source_model_starts_both_methods_that_need_it(corpora, monkeypatch, tmp_path):
    starts, copy = [], fitting.warm_start.copy_weights

    def spy(old, new, crfs):
        copy(old, new, crfs)
        starts.append([{n: v.numpy() for n, v in each.variables.items()} for each in (old, new)])

    monkeypatch.setattr(fitting.warm_start, "copy_weights", spy)
    for method, trains_source in (("init_tuning", True), ("layer_adaptation", False)):
        seen, quick = [], {"preset": "smoke", "rounds": 1, "model_steps": 1}
        ssd_tf.train(**corpora, method=method, cache_dir=tmp_path, progress=seen.append, **quick)
        assert (("source training", 0) in [now[:2] for now in seen]) == trains_source
        old, new = starts[-1]
        kernel = "encoder/shared/bilstm/forward/kernel"
        np.testing.assert_array_equal(new[kernel], starts[0][0][kernel])
        assert old["crf/target/transitions"].any()
        assert not new["crf/target/transitions"].any()
