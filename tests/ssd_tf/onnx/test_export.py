"""An export gives the scores of the Keras network that it was made from."""

import dataclasses
import json

import numpy as np
import onnx
import pytest

import ddn
from ddn.representations.representation import Representation
from seqtag.corpora import demo
from seqtag.tagging import model_folder
from seqtag.tagging.gazetteer import Gazetteer
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context, open_encoder
from ssd_tf.model.network import Network
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.model.span_typer import SpanTyper
from ssd_tf.onnx import layout
from ssd_tf.onnx.export.model import export
from ssd_tf.onnx.runtime.tagger import ExportedTagger
from ssd_tf.ops import stack
from tests.conftest import ROOT

STORED = ROOT / "tests/stored"
SENTENCES = demo.entities("demo_social", "train")[:12]
TEXT = [*(s.tokens for s in SENTENCES[4:]), ["x"], ["Øre", "a" * 50, "9"], ["the", "zebra"] * 150]
TAGS = {
    "target": ["O", "B-person", "I-person", "B-place", "I-place"],
    "source": ["O", "B-PER", "I-PER"],
}


def untrained(method, encoder=None, states=False, pieces=False, **settings):
    """Random weights, none of them zero, try every part of a network harder than trained ones."""
    random, kind = np.random.default_rng(0), NEURAL_METHODS[method]
    config = NeuralConfig.from_preset("smoke", **{"encoder_size": 6, "units": 5} | settings)
    hmm = [ddn.HMM(3, 1, min_count=1, random_state=0).fit(SENTENCES)] if states else []
    pretrained = open_encoder(config, encoder and str(STORED / "encoders" / encoder))
    table = random.integers(-48, 48, (4, 3), np.int8)
    vectors = PieceVectors(["", " the", " a", "e"], True, table) if pieces else None
    context = Context(pretrained, Representation(hmm), vectors)
    vocabulary = Vocabulary.of(SENTENCES[:8], ["zebra", "x"])
    tags = TAGS if kind.source else {"target": TAGS["target"]}
    networks = []
    for _ in range(config.ensemble):
        network = Network(config, kind, vocabulary, tags, context.for_training())
        for name, variable in network.variables.items():
            value = random.normal(0, 0.3, variable.shape).astype(np.float32)
            variable.assign(np.abs(value) if name.endswith("mapping") else value)
        networks.append(network)
    tagger = NeuralTagger(method, networks, ["the"])
    tagger.gazetteer = dataclasses.replace(Gazetteer.of([("zebra", "place")]), bonuses=(1.0, 2.0))
    if networks[0].reads_vectors:
        shapes = [pretrained.width], [pretrained.width], [pretrained.width, 2], [2]
        arrays = (random.normal(size=shape).astype(np.float32) for shape in shapes)
        tagger.typer = SpanTyper(*arrays, np.array([[1, 3], [2, 4]]))
    return tagger


def costly(method, **settings):
    return pytest.param(method, settings, marks=pytest.mark.costly, id=f"{method}-{settings}")


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("multi_plus", {"encoder": "roberta", "ensemble": 2}),
        *map(costly, NEURAL_METHODS),
        costly("ssd_plus", encoder="xlm-roberta", states=True, ensemble=2),
        costly("in_domain_plus", encoder="distilbert", encoder_layers=2),
        costly("multi_plus", encoder="bert", finetune_layers=1, ensemble=2),
        costly("ssd", crf="pairwise", residual=False, ensemble=3, char_width=4),
        costly("mtcl", char_filters=5, char_width=2, states=True),
        costly("in_domain", pieces=True, states=True),
        costly("layer_adaptation", word_size=3, encoder="bert"),
    ],
)
def test_the_scores_and_tags_are_those_of_the_original(method, settings):
    original = untrained(method, **settings)
    exported = ExportedTagger.from_stored(export(original.stored()))
    # A frozen encoder's vectors are rounded to half precision, in which the last bit may differ.
    tolerance = 2e-3 if "encoder" in settings else 2e-5
    for domain in original.tag_sets:
        both = (list(tagger.tag_scores(TEXT, labels=domain)) for tagger in (exported, original))
        for found, wanted in zip(*both, strict=True):
            for ours, theirs in zip(found, wanted, strict=True):
                np.testing.assert_allclose(ours, theirs, atol=tolerance, rtol=1e-5)
        assert exported.tag(TEXT, labels=domain) == original.tag(TEXT, labels=domain)


@pytest.mark.parametrize(
    "name", ["adapted-encoder", "mtcl", "ssd-current-stack", "ssd-paper-stack"]
)
def test_a_released_model_exports_and_tags_as_it_did(name, monkeypatch):
    monkeypatch.setenv("SSD_TF_ENCODER", str(STORED / "encoders/bert"))
    tagger = ExportedTagger.from_stored(export(model_folder.read(STORED / "v1" / name)))
    for text, tags, confidences in json.loads((STORED / f"v1/{name}.json").read_text()):
        [sentence] = tagger.annotate([text.split()])
        assert sentence.tags == tags.split()
        assert [e.confidence for e in sentence.entities] == pytest.approx(confidences, abs=1e-4)


@pytest.mark.parametrize("name", ["multi-plus", "ssd-plus", "in-domain-plus"])
def test_the_files_and_the_graphs_inputs_and_outputs_are_those_of_version_1(name, monkeypatch):
    def interface(model):
        graphs = {n: onnx.load_from_string(x).graph for n, x in model.files.items() if ".onnx" in n}
        tensors = {n: [(t.name, t.type.tensor_type) for t in g.input] for n, g in graphs.items()}
        inputs = {n: {k: (t.elem_type, len(t.shape.dim)) for k, t in x} for n, x in tensors.items()}
        outputs = {n: [t.name for t in graph.output] for n, graph in graphs.items()}
        return set(model.files), model.description["export"], inputs, outputs

    monkeypatch.setenv("SSD_TF_ENCODER", str(STORED / "encoders/bert"))
    precision, models = "int8" if name == "multi-plus" else "float32", STORED / "v1-plus/models"
    found = export(model_folder.read(models / name), precision)
    assert interface(found) == interface(model_folder.read(models / f"{name}-{precision}"))


@pytest.mark.costly
def test_a_machine_with_a_gpu_writes_the_same_files(monkeypatch):
    model = model_folder.read(STORED / "v1/mtcl")
    usual = export(model).files[layout.TENSORS]
    monkeypatch.setattr(stack, "HAS_GPU", True)
    assert export(model).files[layout.TENSORS] == usual


def test_the_members_of_an_ensemble_share_what_is_alike_in_them(monkeypatch):
    monkeypatch.setenv("SSD_TF_ENCODER", str(STORED / "encoders/bert"))
    model = model_folder.read(STORED / "v1/adapted-encoder")
    alone = export(model).files[layout.TENSORS]
    model.description["config"]["ensemble"] = 2
    model.files["weights2.safetensors"] = model.files["weights.safetensors"]
    assert export(model).files[layout.TENSORS] == alone
