import numpy as np
import pytest

import ssd_tf
from seqtag import UserError
from seqtag.system import progress
from ssd_tf.encoders.trainable import TrainableEncoder
from tests.conftest import ROOT

ENCODER = ROOT / "tests/stored/encoders/bert"


def test_training_reads_int8_features_and_keeps_them_from_other_runs(
    corpora, tmp_path, monkeypatch
):
    quick = {"preset": "smoke", "rounds": 1, "pretrain_steps": 0, "model_steps": 1}
    given = {"target": corpora["target"], "dev": corpora["dev"], "cache_dir": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(TrainableEncoder, "_compute", None)
        tagger = ssd_tf.train(**given, encoder=ENCODER, int8_features=True, **quick)
    assert [file.parent.name for file in tmp_path.rglob("*.sqlite")] == ["int8"]

    text, encoder = [s.tokens for s in corpora["dev"]], tagger.network.context.encoder
    fast, exact = (
        np.concatenate(encoder.features(text, cache, progress.ignore), dtype="f")
        for cache in (tmp_path / "int8", None)
    )
    assert 0 < np.linalg.norm(fast - exact) / np.linalg.norm(exact) < 0.05


def test_an_encoder_that_is_trained_has_no_int8_features(corpora):
    with pytest.raises(UserError, match="is for a frozen encoder"):
        ssd_tf.train(**corpora, encoder=ENCODER, int8_features=True, finetune_layers=1)
