"""Adapting a model keeps every type, and forgets little."""

import pytest

import seqtag
import ssd_tf
from seqtag import Sentence
from seqtag.corpora import demo
from seqtag.tagging import model_folder
from tests.conftest import ROOT

ORDERS = seqtag.read(ROOT / "examples/orders.conll")
OLD, TEST = ORDERS[:-25], ORDERS[-25:]
TWO = [Sentence(["Ship", "to", "Bergen"], ["O", "O", "B-PLACE"]), Sentence(["Cheers"], ["O"])]
QUICK = {"preset": "smoke", "calibrate": False}


@pytest.fixture(scope="module")
def crf():
    return ssd_tf.train(target=OLD, method="crf", **QUICK)


@pytest.fixture(scope="module")
def network():
    return ssd_tf.train(target=OLD, method="in_domain_plus", folds=0, **QUICK)


@pytest.mark.parametrize("kind", ["crf", pytest.param("network", marks=pytest.mark.costly)])
def test_two_sentences_of_one_type_lose_no_other(kind, request):
    old = request.getfixturevalue(kind)
    new = ssd_tf.train(target=TWO, init_from=old, folds=0, **QUICK)
    assert new.tag_set() == old.tag_set() and new.known_words >= old.known_words
    assert new.evaluate(TEST)["f1"] > old.evaluate(TEST)["f1"] - 3 > 70


def test_a_new_type_is_learnt_and_unlabelled_old_ones_are_not_scored(crf):
    def urgent(sentence):
        tags = [tag if tag.endswith("PLACE") else "O" for tag in sentence.tags]
        return Sentence([*sentence.tokens, "ASAP"], [*tags, "B-URGENCY"])

    new = ssd_tf.train(target=map(urgent, OLD[:12]), dev=map(urgent, TEST), init_from=crf, **QUICK)
    assert new.summary["dev"]["precision"] > 90
    [tags] = new.tag([[*TEST[0].tokens, "ASAP"]])
    assert tags == [*crf.tag(TEST[:1])[0], "B-URGENCY"] and len(set(tags)) > 3


def test_a_tag_of_single_tokens_that_the_new_sentences_lack_is_kept():
    test = demo.syntax("source", "dev", 30)
    old = ssd_tf.train(target=demo.syntax("source", "train", 60), method="crf", **QUICK)
    new = ssd_tf.train(target=[test[0].changed(), test[1]], init_from=old, **QUICK)
    assert new.tag_set() == old.tag_set()
    assert new.evaluate(test)["accuracy"] > old.evaluate(test)["accuracy"] - 1


def test_a_model_of_another_task_does_not_replace_its_start(crf, corpora, cli):
    crf.save("model")
    before = model_folder.read("model")
    flags = "--init_from=model", "--model_dir=model/", "--overwrite", "--preset=smoke"
    seqtag.write(corpora["target"], "other.conll")
    assert "another --model_dir" in cli("train", "--target=other.conll", *flags, status=1).err
    assert model_folder.read("model") == before
    seqtag.write(TWO, "two.conll")
    cli("train", "--target=two.conll", *flags)
    assert ssd_tf.load("model").evaluate(TEST)["f1"] > crf.evaluate(TEST)["f1"] - 3


def test_an_exported_span_model_cannot_be_adapted():
    exported = ROOT / "tests/stored/spans-v1/models/spans-float32"
    with pytest.raises(seqtag.UserError, match="exported model"):
        ssd_tf.train(target=TWO, init_from=exported)
