import pickle
import subprocess
import sys

import pytest

import seqtag
import ssd_tf
from seqtag.corpora import demo
from seqtag.tagging import model_folder
from seqtag.tagging.calibrator import Calibrator
from ssd_tf.onnx.compiled_network import CompiledNetworkTagger
from tests.conftest import ROOT

STUDENTS = ROOT / "tests/stored/student-v1"
COMPILED, NEWS = STUDENTS / "compiled", demo.entities("demo_news", "dev")[:30]


def test_it_tags_where_tensorflow_is_not_installed(write):
    script = (
        "import sys; sys.modules['tensorflow'] = None\nfrom ssd_tf.__main__ import main\nmain()"
    )
    seqtag.write(NEWS, "news.conll")
    flags = f"--model_dir={COMPILED}", "--input=news.conll", "--output=found.conll"
    subprocess.run([sys.executable, "-c", script, "tag", *flags], check=True)
    found = [sentence.tags for sentence in seqtag.read("found.conll")]
    assert found == ssd_tf.load(STUDENTS / "exported").tag(NEWS)


def test_it_keeps_its_weights_and_a_new_calibration_when_it_is_pickled_and_saved():
    tagger = ssd_tf.load(COMPILED)
    tagger.calibrator = Calibrator(0.5, -1.0)
    pickle.loads(pickle.dumps(tagger)).save("copy")
    assert model_folder.read("copy").files == model_folder.read(COMPILED).files
    assert ssd_tf.load("copy").calibrator == Calibrator(0.5, -1.0)


@pytest.mark.costly
def test_it_tags_as_its_network_does_and_exports_without_the_weights(cli):
    trained = ssd_tf.load(STUDENTS / "trained")
    CompiledNetworkTagger.of(trained).save("model")
    cli("export", "--model_dir=model", "--output=exported")
    assert ssd_tf.load("model").tag(NEWS) == ssd_tf.load("exported").tag(NEWS) == trained.tag(NEWS)
    assert "weights.safetensors" not in model_folder.read("exported").files


@pytest.mark.costly
def test_it_is_adapted_as_its_network_is():
    given = {"target": NEWS[:20], "dev": NEWS[20:], "preset": "smoke"}
    own, wanted = (ssd_tf.train(init_from=x, **given) for x in (COMPILED, STUDENTS / "trained"))
    own.save("adapted")
    assert ssd_tf.load("adapted").stored().files == wanted.stored().files
