import json
import re
from pathlib import Path

import numpy as np
import pytest

import seqtag
from experiments.reporting import gains
from ssd_tf.labelling.learning_curve_scores import Curve, Estimate, Series
from tests.pictures import ink


def test_it_takes_every_flag_of_train(cli):
    helps = (cli(name, "--helpfull").out for name in ("train", "learning_curve"))
    train, curve = (set(re.findall(r"^  --(\w+)", text, re.MULTILINE)) for text in helps)
    assert train - {"types", "rules"} < curve  # Nothing is learnt from those two.


def test_the_json_and_the_plot_show_a_rising_curve_and_nothing_else_is_left(cli, corpora):
    seqtag.write(corpora["source"][:80], "a.conll")
    flags = "--target=a.conll --method=crf --preset=smoke --word_shape=on --folds=2 --model_dir=m"
    done = cli("learning_curve", *flags.split(), "--points=2", "--json")
    found = json.loads(done.out)
    assert found["sentences"] == [20, 40]
    assert found["overall"]["scores"][0]["value"] < found["overall"]["scores"][1]["value"]
    assert "This makes 4 runs" in done.err and "held out" not in done.err
    assert np.corrcoef(ink("learning_curve.png", "C0").T)[0, 1] > 0.8
    assert sorted(map(str, Path().iterdir())) == ["a.conll", "cache", "learning_curve.png"]


@pytest.mark.parametrize(("flags", "message"), [([], "--overwrite"), (["--overwrite"], "in .png")])
def test_a_users_file_is_not_replaced(cli, write, flags, message):
    file = write("mine", "a.pdf")
    assert message in cli("learning_curve", "--target=t", "--output=a.pdf", *flags, status=1).err
    assert file.read_text() == "mine"


@pytest.mark.parametrize(
    ("gain", "ending"),
    [
        ((3, 1, 5), "by +3.0 (95% interval +1.0 to +5.0): more labels were still helping."),
        ((3, -1, 5), "that is no clear gain."),
        ((-3, -5, -1), "check them with `ssd-tf data audit`."),
    ],
)
def test_the_verdict_follows_the_interval(gain, ending):
    curve = Curve("f1", [10, 20], Series([], Estimate(*gain), 1), {})
    assert gains.verdict(curve).endswith(ending)
