"""What must hold of every method, of either family."""

import logging

import numpy as np
import pytest

import seqtag
import ssd_tf
from seqtag import Sentence, UserError
from seqtag.corpora import demo
from seqtag.text import schemes
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.request import METHODS, config_for
from tests.conftest import in_new_process

TEST = demo.entities("demo_social", "test")


def types(tagged):
    return {span.label for tags in tagged for span in schemes.spans(tags)}


# ssd_plus is the costliest to trace, and is made of ssd's parts and multi_plus's.
MARKS = {"ssd_plus": pytest.mark.slow}
MARKS |= dict.fromkeys(("ssd_rd", "ssd_ds", "ssd_nattn"), pytest.mark.costly)


@pytest.fixture(params=[pytest.param(m, marks=MARKS.get(m, ())) for m in METHODS])
def tagger(request, trained):
    return trained(request.param)


def test_it_learns_the_targets_labels_and_finds_unseen_names(tagger):
    assert types(tagger.tag(TEST)) == {"band", "person", "venue"}
    assert tagger.evaluate(TEST)["f1"] > 85


def test_the_tagger_is_the_one_that_was_scored_on_dev(tagger, corpora):
    assert tagger.evaluate(corpora["dev"]) == tagger.summary["dev"]


def test_a_transfer_model_keeps_the_sources_labels(tagger):
    news = demo.entities("demo_news", "test")
    if tagger.method in ("in_domain", "in_domain_plus", "init_tuning", "layer_adaptation"):
        with pytest.raises(UserError, match="no source labels"):
            tagger.tag(news, labels="source")
    else:
        assert tagger.evaluate(news, labels="source")["f1"] > 85


def test_a_sentence_is_tagged_alike_alone_and_beside_a_long_one(tagger):
    long = ["Supercalifragilisticexpialidocious" * 3, "met"] * 100
    for sentence in TEST[:5]:
        [alone], [beside, _] = tagger.annotate([sentence]), tagger.annotate([sentence, long])
        assert alone.tags == beside.tags
        confidences = [[e.confidence for e in each.entities] for each in (alone, beside)]
        assert confidences[0] == pytest.approx(confidences[1], abs=1e-5)


def test_odd_sentences_get_one_legal_tag_a_token(tagger):
    sentences = [[], ["a"], ["日本語", "", "\t\n"], ["Club", "Bodo", "met"] * 413]
    for tokens, tags in zip(sentences, tagger.tag(sentences), strict=True):
        assert len(tags) == len(tokens)
        assert set(tags) <= set(tagger.tag_sets["target"])
        assert schemes.convert(tags) == tags


def test_a_saved_model_loads_whole(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    loaded = ssd_tf.load(tmp_path / "model")
    assert (loaded.summary, loaded.tag_sets) == (tagger.summary, tagger.tag_sets)
    assert [s.entities for s in loaded.annotate(TEST)] == [
        s.entities for s in tagger.annotate(TEST)
    ]
    if tagger.method in ("multi", "ddn"):
        seqtag.write(TEST, "in.conll")
        in_new_process("tag", "--model_dir=model", "--input=in.conll", "--output=out", check=True)
        assert [s.tags for s in seqtag.read("out")] == tagger.tag(TEST)


@pytest.mark.parametrize(
    "tagger",
    ["ssd", "layer_adaptation", "cltl", "mtcl", "multi_plus", "crf", "scl", "ddn"],
    indirect=True,
)
def test_a_model_adapts_to_new_words_and_labels(tagger):
    dutch = [demo.entities("demo_dutch", split) for split in ("train", "dev")]
    adapted = ssd_tf.train(target=dutch[0], dev=dutch[1], init_from=tagger, preset="smoke")
    assert types(adapted.tag(dutch[1])) == {"PER", "ORG", "LOC"}
    assert adapted.summary["dev"]["f1"] > 85


@pytest.mark.parametrize("crf", ["standard", "pairwise"])
def test_adapting_starts_from_the_old_weights(corpora, write, crf):
    vectors = write("saw 1 2 3\nunseen 4 5 6\nnieuw 7 8 9\n")
    quick = {"preset": "smoke", "dev": corpora["dev"], "rounds": 1}
    old = ssd_tf.train(
        target=corpora["target"], method="in_domain", embeddings=vectors, crf=crf, **quick
    )
    more = [*corpora["target"], Sentence(["nieuw", "Ångström"], ["O", "B-artist"])]
    still = {"learning_rate": 1e-12, "pretrain_steps": 0, "model_steps": 1}
    new = ssd_tf.train(target=more, init_from=old, **quick, **still)
    assert new.tag_sets["target"][1:] == ["B-artist", "I-artist", *old.tag_sets["target"][1:]]
    assert seqtag.score(TEST, new.tag(TEST))["f1"] == pytest.approx(old.evaluate(TEST)["f1"], abs=3)
    ids, words = new.network.vocabulary.word_ids, new.network.words
    assert words(np.array([ids["unseen"], ids["nieuw"]])).numpy().tolist() == [[4, 5, 6], [7, 8, 9]]


def test_words_outside_training_keep_their_vectors_and_poor_coverage_warns(corpora, write, caplog):
    vectors = write("2 3\nSaw 1 2 3\nunseen 4 5 6\n")
    tagger = ssd_tf.train(
        target=corpora["target"],
        embeddings=vectors,
        encoder="none",
        preset="smoke",
        rounds=1,
        folds=0,
    )
    vocabulary, words = tagger.network.vocabulary, tagger.network.words
    saw, unseen = words(np.array([vocabulary.word_ids[w] for w in ("saw", "unseen")])).numpy()
    assert (vocabulary.frozen, unseen.tolist()) == (["unseen"], [4, 5, 6])
    assert 0 < np.abs(saw - [1, 2, 3]).max() < 1
    assert "Almost no word" in caplog.text
    assert 0 < tagger.summary["embeddings"]["coverage"] < 5


def test_a_network_reads_the_states_of_unlabelled_text_and_keeps_them(tmp_path):
    def pos(split, size):
        return [Sentence(s.tokens, s.columns["pos"]) for s in demo.syntax("target", split, size)]

    job = {"target": pos("train", 10), "dev": pos("dev", 100), "encoder": "none", "preset": "smoke"}
    plain = ssd_tf.train(**job)
    ssd_tf.train(**job, unlabelled=pos("train", 1000)).save(tmp_path / "model")
    informed = ssd_tf.load(tmp_path / "model")
    assert informed.evaluate(job["dev"]) == informed.summary["dev"]
    assert informed.summary["dev"]["accuracy"] > plain.summary["dev"]["accuracy"]


@pytest.mark.parametrize("method", ["in_domain", "crf"])
def test_token_level_tasks_train_too(method, caplog):
    caplog.set_level(logging.INFO)
    sentences = [Sentence(s.tokens, s.columns["pos"]) for s in demo.syntax("source", "train", 300)]
    tagger = ssd_tf.train(target=sentences, method=method, preset="smoke")
    assert "30 training sentences are held out" in caplog.text
    assert tagger.summary["dev"]["accuracy"] > 85
    assert "f1" not in tagger.summary["dev"]
    assert next(tagger.annotate(sentences)).entities == []


def test_a_loss_that_is_not_finite_stops_the_run(corpora):
    with pytest.raises(UserError, match=r"diverged at step \d+: .*is (nan|inf).*learning_rate"):
        ssd_tf.train(target=corpora["target"], encoder="none", preset="smoke", learning_rate=1e38)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": None}, "needs labelled sentences"),
        ({"method": "sdd"}, "Did you mean ssd"),
        ({"method": "ssd"}, "needs a source"),
        ({"source": TEST, "target": None, "method": "multi"}, "needs labelled target"),
        ({"dropuot": 0.1}, "Did you mean dropout"),
        ({"dropout": 1}, "below 1"),
        ({"units": 2.5}, "type int"),
        ({"seed": -1}, "seed"),
        ({"target": [["bare", "tokens"]]}, "Item 1"),
        ({"target": [Sentence(["a"], ["O"])] * 3}, "nothing to learn"),
        ({"target": [Sentence([str(i)], [f"T{i}"]) for i in range(1001)]}, "over the limit"),
        ({"dev": [Sentence(["a"], ["NN"])]}, "only one set is spans"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        ssd_tf.train(**{"target": TEST, "encoder": "none", **arguments})


def test_the_paper_preset_is_table_4():
    config = config_for(next(iter(NEURAL_METHODS)), "paper", {})
    assert (config.batch_size, config.source_batch_size, config.even_batches) == (64, 64, False)
    assert (config.word_size, config.char_size) == (100, 100)
    assert (config.learning_rate, config.dropout, config.total_steps) == (0.001, 0.5, 8000)
