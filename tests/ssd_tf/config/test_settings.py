import json

import pytest

from ddn.config import FeatureConfig
from seqtag import UserError
from seqtag.tagging import model_folder
from ssd_tf.config.methods import NEURAL_METHODS, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.usage import Given, settings_used
from tests.conftest import ROOT


@pytest.mark.parametrize("family", [NeuralConfig, FeatureConfig])
def test_each_setting_is_in_one_group(family):
    assert [name for group in family.groups() for name in group.names()] == family.names()


def test_each_setting_is_used_by_some_method():
    given = Given(encoder=True, embeddings=True)
    used = [settings_used(m, given) for m in (*NEURAL_METHODS, "sem_crf", "plain_sem", "scl")]
    assert settings_used("ddn").union(*used) == {*NeuralConfig.names(), *FeatureConfig.names()}


@pytest.mark.parametrize(
    ("method", "inputs", "used", "unused"),
    [
        ("ssd", {}, "mi_weight heads critic_steps", "adversary_weight max_vectors n_states"),
        ("ssd", {"adapting": True, "source": False}, "heads", "mi_weight source_weight"),
        ("cltl", {}, "adversary_weight hidden_size mi_tokens", "domain_weight heads"),
        ("init_tuning", {}, "source_batch_size", "source_weight source_rate"),
        ("in_domain", {"unlabelled": True}, "n_states l2", "crf_l2 posteriors n_models"),
        ("crf", {}, "crf_l2", "n_states posteriors min_count dropout"),
        ("hmm", {}, "n_iter posteriors", "l2 pivots"),
        ("ddn", {"adapting": True}, "posteriors", "n_states"),
        ("auto", {"source": False}, "crf_l2 units", "mi_weight n_states"),
        ("auto", {"unlabelled": True}, "mi_weight n_states", "adversary_weight pivots"),
    ],
)
def test_a_run_uses_the_settings_of_its_parts(method, inputs, used, unused):
    given = Given(**{name: x for name, x in inputs.items() if name != "adapting"})
    found = settings_used(method, given, adapting="adapting" in inputs)
    assert found & {*used.split(), *unused.split()} == set(used.split())


def test_a_new_method_has_its_losses_settings_in_its_fingerprint(monkeypatch):
    monkeypatch.setitem(NEURAL_METHODS, "new", Method(source=True, losses=("adversary",)))
    config = NeuralConfig()
    added = config.that_matter("new").keys() - config.that_matter("multi").keys()
    assert added == {"adversary_weight"}


@pytest.mark.parametrize("method", [*NEURAL_METHODS.values(), Method(losses=("new", "domain"))])
def test_an_architecture_makes_the_round_trip(method):
    assert Method.from_json(json.loads(json.dumps(method.to_json()))) == method


def test_a_released_architecture_is_its_methods_and_a_later_one_is_refused():
    stored = model_folder.read(ROOT / "tests/stored/v1/ssd-paper-stack").description
    assert Method.from_json(stored["architecture"]) == NEURAL_METHODS["ssd"]
    assert (
        stored["architecture"].items()
        <= json.loads(json.dumps(NEURAL_METHODS["ssd"].to_json())).items()
    )
    with pytest.raises(UserError, match=r"invented_later.*Upgrade"):
        Method.from_json(stored["architecture"] | {"invented_later": True})
