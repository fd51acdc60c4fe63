"""An exported tagger does what every tagger does, and trusts nothing in its folder."""

import multiprocessing
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy

import ssd_tf
from seqtag import UserError
from seqtag.corpora import demo
from seqtag.tagging import model_folder
from ssd_tf.onnx import layout
from tests.conftest import ROOT

STORED = ROOT / "tests/stored/exported-v1"
SENTENCES = demo.entities("demo_social", "test")[:30]


def entities(tagger, sentences=SENTENCES):
    return [sentence.entities for sentence in tagger.annotate(sentences)]


@pytest.fixture(scope="module", params=["plus", "int8"])
def tagger(request):
    return ssd_tf.load(STORED / request.param)


def test_saving_and_pickling_change_nothing(tagger):
    assert any(entities(tagger))
    tagger.save("again")
    for other in (ssd_tf.load("again"), pickle.loads(pickle.dumps(tagger))):
        assert (entities(other), other.summary) == (entities(tagger), tagger.summary)
        assert other.stored() == tagger.stored()


def test_a_sentence_is_tagged_alike_alone_and_among_many(tagger):
    others = [["word"] * 700, [], *demo.entities("demo_news", "train")[:200]]
    among = list(tagger.annotate([*SENTENCES, *others]))
    assert [len(each.tags) for each in among[len(SENTENCES) :]] == list(map(len, others))
    for sentence, beside in zip(SENTENCES, among, strict=False):
        [alone] = tagger.annotate([sentence])
        assert alone.tags == beside.tags
        found, wanted = ([e.confidence for e in each.entities] for each in (alone, beside))
        assert found == pytest.approx(wanted, abs=1e-4)


IN_PARENT = []


def inherited():
    return IN_PARENT[0].tag(SENTENCES)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_it_goes_on_working_in_a_forked_worker(tagger, monkeypatch):
    monkeypatch.setitem(globals(), "IN_PARENT", [tagger])
    wanted = tagger.tag(SENTENCES)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(inherited).get(timeout=120) == wanted


@pytest.mark.parametrize("name", sorted(file.name for file in (STORED / "plus").iterdir()))
def test_any_file_that_is_cut_short_or_missing_is_named(name):
    file = Path(shutil.copytree(STORED / "plus", "model"), name)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(UserError, match=f"damaged: {name}"):
        ssd_tf.load("model")
    file.unlink()
    with pytest.raises(UserError, match=f"{name} is missing|has no {name}"):
        ssd_tf.load("model")


def test_a_newer_format_asks_for_an_upgrade():
    model = model_folder.read(STORED / "plus")
    model.description["export"]["version"] = layout.VERSION + 1
    model_folder.write("model", model)
    with pytest.raises(UserError, match=r"format version 2.*Upgrade"):
        ssd_tf.load("model")


@pytest.mark.parametrize("name", ["target.onnx", layout.ENCODER, layout.TENSORS, "tokenizer.json"])
@pytest.mark.parametrize("content", [b"not a model", None])
def test_a_wrong_file_with_the_right_checksum_is_one_message(name, content):
    model = model_folder.read(STORED / "plus")
    files = {n: data for n, data in (model.files | {name: content}).items() if data}
    model_folder.write("model", model._replace(files=files))
    with pytest.raises(UserError, match=name):
        ssd_tf.load("model")


def test_a_graph_cannot_have_another_file_read():
    model = model_folder.read(STORED / "plus")
    graph = onnx.load_from_string(model.files["target.onnx"])
    tensor = next(t for t in graph.graph.initializer if t.data_location == t.EXTERNAL)
    tensors = safetensors.numpy.load(model.files[layout.TENSORS])
    np.ones_like(tensors[tensor.name]).tofile("outside.bin")
    tensor.external_data.add(key="location", value="outside.bin")
    model.files["target.onnx"] = graph.SerializeToString()
    model_folder.write("model", model)
    with pytest.raises(UserError, match="refers to another file"):
        ssd_tf.load("model")
