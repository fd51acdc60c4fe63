"""A saved span model in ONNX Runtime, with a tiny encoder that stands for a primed one."""

import gc
import mmap
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import ssd_tf
from seqtag.system import cache
from seqtag.tagging import model_folder
from ssd_tf.encoders import adapters, primed
from ssd_tf.loading import needs_tensorflow
from ssd_tf.model.keras_span_tagger import KerasSpanTagger
from ssd_tf.onnx import compiled, layout
from ssd_tf.onnx.compiled import CompiledSpanTagger
from ssd_tf.onnx.export import model as exporting
from tests.ssd_tf.methods.test_spans import assert_alike, documents, found
from tests.ssd_tf.word_encoder import write_encoder

TEXTS = [each.text for each in documents(10, 1)]
OPTIONS = dict(method="spans", preset="smoke", folds=0, calibrate=False, span_dropout=0.0)


@pytest.fixture(scope="module")
def keras(tmp_path_factory):
    encoder = write_encoder(tmp_path_factory.mktemp("encoder"))
    options = OPTIONS | dict(span_rate=0.02, cache_dir=tmp_path_factory.mktemp("features"))
    tagger = ssd_tf.train(target=documents(60, 0), encoder=encoder, **options)
    assert isinstance(tagger, KerasSpanTagger)
    return tagger


@pytest.fixture(scope="module")
def graphs(keras):
    return exporting.shared_graphs(keras.base, keras.weights)


@pytest.fixture
def compilations(keras, graphs, monkeypatch):
    """The weights that were compiled. The model is saved, and its encoder counts as primed."""
    asked = []
    monkeypatch.setattr(primed, "has_weights", lambda encoder: True)
    monkeypatch.setattr(compiled, "_OPEN", type(compiled._OPEN)())
    monkeypatch.setattr(exporting, "shared_graphs", lambda _, own: asked.append(own) or graphs)
    keras.save("model")
    return asked


def reloaded():
    gc.collect()  # Or the last one's graphs would serve.
    return ssd_tf.load("model")


def test_it_finds_what_keras_finds_and_is_saved_as_the_same_model(keras, compilations):
    tagger = pickle.loads(pickle.dumps(ssd_tf.load("model")))
    assert isinstance(tagger, CompiledSpanTagger)
    assert_alike(found(tagger, TEXTS), found(keras, TEXTS), 0.05)
    assert tagger.stored() == keras.stored()


def test_its_export_gives_the_same_to_the_last_digits(compilations):
    model_folder.write("exported", exporting.export(model_folder.read("model")))
    assert_alike(found(ssd_tf.load("exported"), TEXTS), found(ssd_tf.load("model"), TEXTS), 1e-4)


def test_a_model_that_is_trained_on_the_same_adapters_shares_their_graphs(compilations):
    first = ssd_tf.load("model")
    ships = documents(30, 2, ("SHIP", "PER"))
    second = ssd_tf.train(target=ships, init_from=first, **OPTIONS, span_rate=0.02)
    assert isinstance(second, CompiledSpanTagger) and len(compilations) == 1
    assert second.tag([["saw", "Vasa", "then"]]) == [["O", "B-SHIP", "O"]]
    in_keras = KerasSpanTagger.from_stored(second.stored())
    assert_alike(found(second, TEXTS), found(in_keras, TEXTS), 0.05)


def test_it_is_compiled_once_and_then_needs_neither_tensorflow_nor_the_encoder(
    keras, compilations, monkeypatch, tmp_path
):
    assert needs_tensorflow("model")
    ssd_tf.load("model")
    assert not needs_tensorflow("model")
    script = (
        "import sys, platformdirs, ssd_tf, ssd_tf.encoders.primed as primed\n"
        "platformdirs.user_cache_dir = lambda name: 'cache'\n"
        "primed.has_weights = lambda encoder: True\n"
        "print(ssd_tf.load('model').tag([['saw', 'Ada', 'then']]), 'tensorflow' in sys.modules)"
    )
    monkeypatch.setenv("SSD_TF_ENCODER", str(tmp_path / "nowhere"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[['O', 'B-PER', 'O']] False\n", done.stderr


def test_the_cached_tensors_are_mapped_and_are_those_that_were_compiled(graphs, compilations):
    ssd_tf.load("model")
    [folder] = cache.folder("compiled").glob("[!.]*")
    stored, mapped = compiled._read(folder)
    assert layout.TENSORS not in stored.files
    assert all(isinstance(array.base, mmap.mmap) for array in mapped.values())
    assert safetensors.numpy.save(mapped) == graphs.files[layout.TENSORS]
    del mapped
    with open(folder / layout.TENSORS, "ab") as file:
        file.write(b" ")
    assert compiled._read(folder) is None


@pytest.mark.costly
def test_a_damaged_cache_is_made_again(compilations):
    wanted = found(ssd_tf.load("model"), TEXTS)
    [tensors] = cache.folder("compiled").glob("*/tensors.safetensors")
    tensors.write_bytes(tensors.read_bytes()[:-9])
    assert found(reloaded(), TEXTS) == found(reloaded(), TEXTS) == wanted
    assert len(compilations) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(keras, compilations, caplog):
    shutil.rmtree("cache", ignore_errors=True)
    with open("cache", "w"):
        assert_alike(found(ssd_tf.load("model"), TEXTS), found(keras, TEXTS), 0.05)
    assert "could not be kept" in caplog.text


@pytest.mark.costly
def test_other_adapters_have_graphs_of_their_own_and_the_longest_unused_go(keras, compilations):
    def opened(number):
        changed = {f"{adapters.PREFIX}0/query/up": np.full(1, number)}
        CompiledSpanTagger(keras.base, keras.weights | changed, keras.types, keras.reading)
        for folder in cache.folder("compiled").glob("[!.]*"):  # However coarse the clock is.
            os.utime(folder, (0, folder.stat().st_mtime - 10))
        gc.collect()
        return len(compilations)

    assert list(map(opened, [0, 1, 2, 3, 0, 4, 0, 1])) == [1, 2, 3, 4, 4, 5, 5, 6]


def test_a_gpu_runs_it_in_keras(compilations, monkeypatch):
    monkeypatch.setattr("ssd_tf.ops.stack.HAS_GPU", True)
    assert isinstance(ssd_tf.load("model"), KerasSpanTagger) and not compilations
