import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

import ssd_tf
from seqtag import Sentence, UserError
from seqtag.corpora import demo
from seqtag.corpora.nearest import nearest
from seqtag.system import progress
from ssd_tf.encoders import hub
from ssd_tf.encoders.trainable import TrainableEncoder
from tests.conftest import ROOT

ENCODERS = ROOT / "tests/stored/encoders"
EXPECTED = json.loads((ENCODERS / "expected.json").read_text())
MINI = "sentence-transformers/all-MiniLM-L6-v2"
TEST = demo.entities("demo_social", "test")[:30]


def features(name, sentences, cache=None):
    encoder = TrainableEncoder(hub.locate(str(name)), 0, 0)
    return encoder.features(sentences, cache, progress.ignore)


@pytest.fixture(scope="module")
def mini():
    try:
        return hub.locate(MINI)
    except UserError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_each_family_gives_what_transformers_gives(family):
    found = np.concatenate(features(ENCODERS / family, EXPECTED["sentences"]))
    np.testing.assert_allclose(found, EXPECTED[family], atol=1e-4, rtol=1e-3)


def test_shards_and_a_vocab_txt_give_the_same(tmp_path):
    shutil.copy(ENCODERS / "bert/config.json", tmp_path)
    ids = json.loads((ENCODERS / "bert/tokenizer.json").read_bytes())["model"]["vocab"]
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(ids, key=ids.get)), "utf-8")
    markers = {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(markers))
    weights = safetensors.numpy.load_file(ENCODERS / "bert/model.safetensors")
    shards = {name: f"model-{i % 2}.safetensors" for i, name in enumerate(weights)}
    for shard in set(shards.values()):
        part = {name: weights[name] for name in weights if shards[name] == shard}
        safetensors.numpy.save_file(part, tmp_path / shard)
    (tmp_path / hub.SHARD_INDEX).write_text(json.dumps({"weight_map": shards}))
    found = np.concatenate(features(tmp_path, EXPECTED["sentences"]))
    np.testing.assert_allclose(found, EXPECTED["bert"], atol=1e-4, rtol=1e-3)


def test_a_model_of_the_hub_does_too_and_is_found_again_by_its_revision(mini):
    found = np.concatenate(features(MINI, EXPECTED["sentences"]))
    np.testing.assert_allclose(found[:, :8], EXPECTED[MINI], atol=1e-4, rtol=1e-3)
    assert len(mini.revision) == 40
    assert hub.recorded(*mini[:3]) == mini


@pytest.mark.parametrize("length", [1, 38, 39, 40, 41, 97, 300])
def test_windows_give_each_piece_once_with_context_on_both_sides(length):
    splitter = TrainableEncoder(hub.locate(str(ENCODERS / "bert")), 0, 0).splitter
    words = ["abcdefgh"[i % 7] for i in range(length)]
    pieces = splitter([words], [0])
    assert pieces.owners.tolist() == list(range(length))
    assert pieces.ids.ravel()[pieces.places].tolist() == [
        splitter([[w]], [0]).ids[0, 1] for w in words
    ]
    assert pieces.ids.shape[1] <= 42
    rows, columns = np.divmod(pieces.places, pieces.ids.shape[1])
    before, after = columns - 1, pieces.lengths[rows] - 2 - columns
    assert (before >= np.minimum(10, pieces.owners)).all()
    assert (after >= np.minimum(10, length - 1 - pieces.owners)).all()


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_any_token_gets_a_vector_and_none_is_read_as_a_marker(family):
    odd = ["", " ", "\u200b", "\ud83d", "</s>", "x" * 5000, "日本語"]
    [found] = features(ENCODERS / family, [odd])
    assert np.isfinite(found).all()
    assert np.abs(found).sum(axis=1).min() > 0
    splitter = TrainableEncoder(hub.locate(str(ENCODERS / family)), 0, 0).splitter
    assert splitter([["</s>"]], [0]).ids[0].tolist().count(2) == 1


def test_features_are_computed_once_for_all_methods(corpora, tmp_path):
    for method, computes in (("multi", True), ("in_domain", False)):
        seen, quick = [], {"preset": "smoke", "rounds": 1, "cache_dir": tmp_path}
        quick |= {"pretrain_steps": 0, "model_steps": 1}
        ssd_tf.train(
            **corpora, method=method, encoder=ENCODERS / "bert", progress=seen.append, **quick
        )
        assert any(now.task == "encoder" for now in seen) == computes
    [file] = tmp_path.glob("*.sqlite")
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="safe to delete"):
        features(ENCODERS / "bert", [["a"]], tmp_path)


@pytest.mark.parametrize(("method", "tuned"), [("ssd_rd", 0), ("layer_adaptation", 1)])
def test_a_saved_model_needs_the_very_encoder_that_it_had(
    method, tuned, corpora, tmp_path, monkeypatch
):
    folder = shutil.copytree(ENCODERS / "roberta", tmp_path / "encoder")
    options = {"preset": "smoke", "finetune_layers": tuned, "encoder_size": 8}
    options |= {"pretrain_steps": 0, "rounds": 3}  # Pre-training is one more step to trace.
    tagger = ssd_tf.train(**corpora, method=method, encoder=folder, **options)
    assert tagger.summary["dev"]["f1"] > 85
    tagger.save("model")
    answers = [sentence.entities for sentence in tagger.annotate(TEST)]
    assert [sentence.entities for sentence in ssd_tf.load("model").annotate(TEST)] == answers

    fresh = TrainableEncoder(hub.locate(str(folder)), 0, tuned).variables
    trained = {name: v for name, v in tagger.network.variables.items() if "pretrained" in name}
    assert {name.split("/")[1] for name in trained} == ({"2"} if tuned else set())
    assert all(np.any(trained[n].numpy() != fresh[n].numpy()) for n in trained if "kernel" in n)

    moved = shutil.move(folder, tmp_path / "moved")
    with pytest.raises(UserError, match=r"needs the encoder .*no such encoder.*SSD_TF_ENCODER"):
        ssd_tf.load("model")
    monkeypatch.setenv("SSD_TF_ENCODER", str(ENCODERS / "bert"))
    with pytest.raises(UserError, match="are not those"):
        ssd_tf.load("model")
    monkeypatch.setenv("SSD_TF_ENCODER", str(moved))
    assert ssd_tf.load("model").tag(TEST) == tagger.tag(TEST)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda b: b.replace(b'"bert"', b'"gpt2"'), "gpt2 model that cannot"),
        ("config.json", lambda b: b[:30], r"config.json, line \d"),
        ("config.json", lambda b: b.replace(b'layers": 3', b'layers": 4'), "lacks the weight"),
        ("tokenizer.json", lambda b: b[:30], "not a tokenizer"),
        ("model.safetensors", lambda b: b[:-30], "damaged"),
    ],
)
def test_a_broken_encoder_is_one_message(file, change, message, tmp_path):
    folder = shutil.copytree(ENCODERS / "bert", tmp_path / "encoder")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(UserError, match=message):
        features(folder, [["a"]])


def test_a_source_is_capped_to_what_is_like_the_target():
    def sentence(text, tag="B-X"):
        return Sentence(text.split(), [tag] * len(text.split()))

    source = [sentence("rates fell"), *[sentence("the band sang")] * 2, sentence("a band", "O")]
    source.append(sentence("she sang"))
    kept = nearest(source, [sentence("a band sang")], 2)
    assert [" ".join(each.tokens) for each in kept] == ["the band sang", "she sang"]
