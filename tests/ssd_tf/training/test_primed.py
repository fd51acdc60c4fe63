import numpy as np
import pytest
import safetensors.numpy

import seqtag
import ssd_tf
from ssd_tf.encoders import adapters, primed
from ssd_tf.encoders.trainable import TrainableEncoder

QUICK = {"method": "multi", "preset": "smoke", "rounds": 1, "calibrate": False}


def vectors(tagger):
    return tagger.network.pretrained.features([["new", "york"]], None, lambda _: None)[0]


@pytest.fixture
def changing(tiny_primed, monkeypatch):
    """Primed weights whose adapters change the encoder."""
    generator = np.random.default_rng(0)
    fresh = adapters.fresh(TrainableEncoder(primed.locate(""), 0, 0).weights, 2, 0)
    arrays = {adapters.PREFIX + n: generator.normal(0, 0.3, x.shape) for n, x in fresh.items()}
    monkeypatch.setattr(primed, "weights", lambda located: safetensors.numpy.save(arrays))


@pytest.mark.parametrize("tuned", [0, pytest.param(1, marks=pytest.mark.costly)])
def test_a_network_reads_the_primed_adapters_and_keeps_its_own_copy(
    corpora, changing, monkeypatch, tuned
):
    given = {**corpora, **QUICK, "encoder": primed.ENGLISH, "finetune_layers": tuned}
    bare, tagger = ssd_tf.train(**given), ssd_tf.train(**given, primed=True)
    assert not np.allclose(vectors(bare), vectors(tagger), atol=0.01)

    tagger.save("model")
    monkeypatch.setattr(primed, "weights", lambda located: None)
    loaded = ssd_tf.load("model")
    np.testing.assert_array_equal(vectors(loaded), vectors(tagger))
    assert loaded.tag(corpora["dev"]) == tagger.tag(corpora["dev"])


@pytest.mark.costly
def test_its_export_gives_the_same_tags(corpora, changing, cli):
    tagger = ssd_tf.train(**corpora, **QUICK, encoder=primed.ENGLISH, primed=True)
    tagger.save("model")
    cli("export", "--model_dir=model", "--output=exported")
    assert ssd_tf.load("exported").tag(corpora["dev"]) == tagger.tag(corpora["dev"])


def test_an_encoder_that_is_not_primed_is_refused(corpora, tiny_primed, monkeypatch):
    monkeypatch.setattr(primed, "weights", lambda located: None)
    with pytest.raises(seqtag.UserError, match="are primed"):
        ssd_tf.train(**corpora, **QUICK, encoder="some/other", primed=True)
