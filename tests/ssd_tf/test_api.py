"""What `train` makes of its arguments."""

import dataclasses
import itertools
from unittest.mock import MagicMock

import pytest

import ssd_tf
from ddn.config import FeatureConfig
from ddn.representations import learners
from seqtag import Sentence, UserError, tokenise
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.text.splitting import Splitting
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.methods import neural
from ssd_tf.training import preparation

CRF = {"method": "crf", "preset": "smoke", "word_shape": "on"}


@pytest.fixture(scope="module", params=["multi", "crf"])
def start(request, trained):
    return trained(request.param)


@pytest.fixture
def contexts(monkeypatch):
    """Stops a neural run before its network is built, and collects the context that it had."""
    found = []

    def fit(job, config, embeddings, start, context):
        found.append(context)
        return MagicMock()

    monkeypatch.setattr(neural, "fit", fit)
    return found


@pytest.mark.parametrize(
    ("method", "settings", "named"),
    [
        ("ssd", {"adversary_weight": 1, "mi_weight": 1, "l2": 1}, "`adversary_weight`, `l2`"),
        ("crf", {"n_states": 3, "crf_iterations": 2, "units": 3}, "`n_states`, `units`"),
        ("multi", dataclasses.asdict(NeuralConfig()), None),
    ],
)
def test_unused_settings_get_a_warning(method, settings, named, corpora, contexts, caplog):
    ssd_tf.train(**corpora, method=method, **settings)
    warnings = [message for message in caplog.messages if "does not use" in message]
    assert warnings == ([f"This run of {method} does not use {named}"] if named else [])


def test_an_unknown_setting_is_not_taken_for_one_that_the_method_ignores(corpora):
    with pytest.raises(UserError, match="Unknown setting 'adversary'") as error:
        ssd_tf.train(**corpora, adversary=True)
    assert "adversary_weight" not in str(error.value)


@pytest.mark.parametrize(("settings", "states", "most"), [({}, 16, 5), ({"n_states": 9}, 9, 5)])
def test_a_networks_states_follow_the_preset_and_the_settings(
    settings, states, most, corpora, contexts, caplog
):
    settings = {"preset": "smoke", "keep_rare_words": True, **settings}  # The learner is then kept.
    ssd_tf.train(**corpora, unlabelled=corpora["dev"], encoder="none", **settings)
    [model] = contexts[0].states.states
    assert (model.n_states, model.n_iter) == (states, most)
    assert "does not use" not in caplog.text


def test_states_resume_from_a_released_checkpoint_but_not_from_other_settings(corpora, tmp_path):
    few, places = corpora["dev"][:10], Places(tmp_path / "run")
    job = Job("ddn", target=few, dev=few, unlabelled=few, places=places)
    released = fingerprint(itertools.chain(job.labelled_content()[1:], (s.tokens for s in few)))
    checkpoint = Checkpoint(tmp_path / "run.states", released)
    learners.learn(job, FeatureConfig(n_iter=1), Stages(checkpoint))

    def states(**settings):
        config = FeatureConfig.from_preset("smoke", **settings)
        return preparation.context_for(job, NeuralConfig(), None, config).states.states[0].n_states

    assert states() == 80
    checkpoint.path.unlink()
    assert states() == 16
    with pytest.raises(UserError, match="other data or settings"):
        states(n_states=9)


def test_adapting_says_that_the_sources_labels_go(start, corpora, contexts, caplog):
    ssd_tf.train(target=corpora["target"], init_from=start, preset="smoke", dev=corpora["dev"])
    assert "loses the source's labels LOC, ORG, PER" in caplog.text


def test_the_language_is_kept_in_the_model_and_by_one_adapted_from_it(corpora):
    ssd_tf.train(target=corpora["dev"], language="de", **CRF).save("model")
    adapted = ssd_tf.train(target=corpora["dev"], init_from="model", **CRF)
    moved = ssd_tf.train(target=corpora["dev"], init_from="model", language="nl", **CRF)
    assert (adapted.splitting, moved.splitting) == (Splitting("de"), Splitting("nl"))


def test_a_model_of_chinese_labelled_by_character_splits_raw_text_so():
    labelled = [Sentence(list("我们明天去北京"), [*"OOOOO", "B-LOC", "I-LOC"])] * 5
    splitting = ssd_tf.train(target=labelled, **CRF).splitting
    assert [s.tokens for s in tokenise("他们去上海", language=splitting)] == [list("他们去上海")]


@pytest.mark.parametrize("given", [{"method": "crf"}, {"method": "auto"}, {"ensemble": 2}])
def test_only_one_network_is_monitored(given, corpora):
    with pytest.raises(UserError, match="Only one neural network"):
        ssd_tf.train(**corpora, monitor=corpora["dev"], **given)
