"""Which loss moves which weights, and what padding may not change."""

import functools

import numpy as np
import pytest
import tensorflow as tf

import ssd_tf
from seqtag import Sentence
from seqtag.corpora import demo
from seqtag.text import schemes
from seqtag.text.sentence import tags_of
from ssd_tf.config.methods import NEURAL_METHODS, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.inputs.batches import TrainingBatches
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context
from ssd_tf.model.network import Network
from ssd_tf.ops import mine
from ssd_tf.training import sampling
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses import LOSSES
from ssd_tf.training.losses.base import Loss, Value
from ssd_tf.training.objective import Objective
from ssd_tf.training.steps import Steps

SEED = np.array([1, 2])
CORPORA = {
    "target": demo.entities("demo_social", "train")[:8],
    "source": demo.entities("demo_news", "train")[:8],
}


def batches_of(corpus, vocabulary, size=8, even=False):
    tags, never = schemes.tag_set(tags_of(corpus)), np.zeros(vocabulary.trained_size)
    return TrainingBatches(
        corpus,
        vocabulary,
        tags,
        width=3,
        size=size,
        even=even,
        unknown_chance=never,
        seed=[0],
        extras=Context().extras,
    )


def fresh(method="ssd", **settings):
    method = NEURAL_METHODS[method]
    corpora = CORPORA if method.source else {"target": CORPORA["target"]}
    vocabulary = Vocabulary.of([s for corpus in corpora.values() for s in corpus], ["frozen"])
    tag_sets = {domain: schemes.tag_set(tags_of(corpus)) for domain, corpus in corpora.items()}
    network = Network(
        NeuralConfig.from_preset("smoke", **settings), method, vocabulary, tag_sets, Context()
    )
    batches = {domain: batches_of(corpus, vocabulary) for domain, corpus in corpora.items()}
    return Objective(network, batches), {domain: each[0] for domain, each in batches.items()}


@functools.cache
def setup(method="ssd", **settings):
    """An objective that no test changes."""
    return fresh(method, **settings)


def moved_by(loss, objective, batches):
    with tf.GradientTape() as tape:
        value = objective.values(batches, SEED)[loss]
    gradients = tape.gradient(value, objective.model_variables)
    return {n for n, g in gradients.items() if g is not None and np.any(tf.convert_to_tensor(g))}


@pytest.mark.parametrize(
    ("method", "settings"),
    [*((name, {}) for name in NEURAL_METHODS), ("ssd", {"crf": "pairwise", "residual": False})],
)
def test_every_parameter_gets_a_gradient(method, settings):
    objective, batches = setup(method, **settings)
    assert moved_by("loss/total", objective, batches) == set(objective.model_variables)


@pytest.mark.parametrize(
    ("loss", "roles"),
    [
        ("domain", {"domain_specific"}),
        ("reconstruction", {"domain_specific", "domain_invariant"}),
        ("mutual_information", {"domain_specific", "domain_invariant"}),
    ],
)
def test_each_loss_moves_its_encoders(loss, roles):
    objective, batches = setup()
    moved = moved_by(f"loss/{loss}", objective, batches)
    wanted = {name for name in objective.model_variables if name.split("/")[1] in roles}
    assert {name for name in moved if name.startswith("encoder/")} == wanted
    assert any(name.startswith("decoder/") for name in moved) == (loss != "domain")


@pytest.fixture(scope="module")
def traced():
    """SSD's steps, which take seconds to trace, and the first values of all that they change."""
    objective, batches = fresh(critic_steps=60)
    steps = Steps(objective)
    return objective, batches, steps, {name: v.numpy() for name, v in steps.state.items()}


@pytest.fixture
def ssd(traced):
    objective, batches, steps, first = traced
    for name, value in first.items():
        steps.state[name].assign(value)
    return objective, batches, steps


def test_critic_steps_change_only_critics_and_model_steps_never_do(ssd):
    objective, batches, steps = ssd
    variables = objective.model_variables | objective.critic_variables
    variables |= objective.network.variables

    def changed_by(action):
        before = {name: v.numpy() for name, v in variables.items()}
        action()
        return {name for name, v in variables.items() if np.any(v.numpy() != before[name])}

    def bounds():
        [sample] = objective.samples("target", batches["target"], SEED).values()
        scores = objective.losses["mutual_information"].scores(sample)
        return mine.lower_bound(*scores).numpy()

    model = set(objective.model_variables)
    pretrained = changed_by(lambda: steps.model(batches, SEED, pretraining=True))
    assert pretrained == {name for name in model if not name.startswith("decoder/")}
    assert changed_by(lambda: steps.model(batches, SEED)) == model
    before, pools = bounds(), {domain: [batch] for domain, batch in batches.items()}
    assert changed_by(lambda: steps.critics(pools, SEED)) == set(objective.critic_variables)
    assert (bounds() > before).all()  # Each critic ascends its own bound, I(z;v)'s too.


def test_the_mi_loss_is_eq_24_with_a_floor(ssd):
    objective, batches, steps = ssd
    forward = ForwardPass(objective.network, "target", batches["target"], SEED)
    signs = set()
    for _ in range(2):
        loss, curves = objective.losses["mutual_information"]({"target": forward})
        z_v, z_w, v_w = (curves[f"mi/{t}"] for t in ("z_v", "z_reconstruction", "v_reconstruction"))
        assert float(loss) == pytest.approx(float(max(z_v, 0) - z_w - v_w))
        signs.add(bool(z_v > 0))
        steps.critics({domain: [batch] * 10 for domain, batch in batches.items()}, SEED)
    assert signs == {False, True}


@pytest.mark.parametrize("crf", ["standard", "pairwise"])
def test_padding_changes_no_loss(crf):
    objective, batches = setup(dropout=0.0, crf=crf)

    def padded(batch):
        real = np.arange(batch.words.shape[1] + 5) < batch.lengths[:, None]
        wider = {
            name: np.where(real, np.pad(getattr(batch, name), [(0, 0), (0, 5)]), 2).astype(np.int32)
            for name in ("words", "spellings", "tags")
        }
        return batch._replace(**wider)

    plain = objective.values(batches, SEED)
    wide = objective.values({d: padded(b) for d, b in batches.items()}, SEED)
    for name, value in plain.items():
        assert float(wide[name]) == pytest.approx(float(value), abs=1e-5), name


def test_dropout_has_its_rate_and_keeps_the_mean():
    dropped = sampling.dropout(tf.ones([7, 9999]), 0.3, SEED).numpy()
    assert ((dropped == 0).mean(), dropped.mean()) == pytest.approx((0.3, 1), abs=0.01)


@pytest.mark.parametrize("even", [False, True])
def test_an_epoch_has_each_token_once_and_long_sentences_are_cut_legally(even):
    long = Sentence([f"w{chr(97 + i % 26)}" for i in range(400)], ["B-X"] + ["I-X"] * 399)
    corpus = [*demo.entities("demo_news", "train")[:60], long]
    vocabulary, names = Vocabulary.of(corpus, []), schemes.tag_set(tags_of(corpus))
    batches = batches_of(corpus, vocabulary, size=16, even=even)
    epoch = [batches[number] for number in range(4)]
    assert sum(batch.lengths.sum() for batch in epoch) == sum(map(len, corpus))
    for batch in epoch:
        for row, length in zip(batch.tags, batch.lengths, strict=True):
            tags = [names[k] for k in row[:length]]
            assert schemes.convert(tags) == tags


@pytest.mark.parametrize("method", ["ssd", "cltl"])
def test_no_sum_of_gradients_depends_on_which_thread_comes_first(method, ssd):
    """AddN starts from whichever input's buffer is free, so three terms can round two ways."""
    steps = ssd[2] if method == "ssd" else Steps(setup(method)[0])
    graph = steps._model_step(False, False).get_concrete_function().graph
    assert not [op.name for op in graph.get_operations() if op.type == "AddN" and op.inputs[2:]]


class MeanDistance(Loss):
    """A loss that compares the domains."""

    def __init__(self, setup):
        self.weight = 10.0

    def __call__(self, passes):
        means = [tf.reduce_mean(p.sampled(p.latents["shared"]), axis=0) for p in passes.values()]
        gap = means[0] - means[1]
        return Value(tf.reduce_sum(tf.square(gap)), {"means/largest": tf.reduce_max(tf.abs(gap))})


def test_a_new_loss_and_method_need_only_their_registry_lines(corpora, monkeypatch):
    monkeypatch.setitem(LOSSES, "means", MeanDistance)
    monkeypatch.setitem(NEURAL_METHODS, "aligned", Method(source=True, losses=("means",)))
    monkeypatch.setattr("ssd_tf.request.METHODS", tuple(NEURAL_METHODS))
    objective, batches = fresh("aligned")
    values = {name: float(x) for name, x in objective.values(batches, SEED).items()}
    tagging = values["loss/tagging_target"] + values["loss/tagging_source"]
    assert values["loss/total"] == pytest.approx(tagging + 10 * values["loss/means"])
    assert 0 < values["means/largest"] ** 2 < values["loss/means"]
    assert "encoder/shared/bilstm/forward/kernel" in moved_by("loss/means", objective, batches)
    ssd_tf.train(**corpora, method="aligned", preset="smoke", rounds=1).save("model")
    assert ssd_tf.load("model").network.method == NEURAL_METHODS["aligned"]
