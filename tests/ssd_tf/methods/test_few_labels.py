"""The default methods: when they are chosen, what they are trained on, and how they are scored."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest

import seqtag
import ssd_tf
from seqtag import Sentence, UserError
from seqtag.corpora import demo
from seqtag.system.progress import Progress
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from seqtag.text import schemes
from seqtag.text.sentence import tags_of
from ssd_tf.methods import neural
from tests.conftest import ROOT

STORED = ROOT / "tests/stored"
NEW_NAMES = {"PER": "wie", "LOC": "waar", "ORG": None}


def renamed(split):
    """Dutch with other names for two of the source's types, and without the third."""
    return [
        Sentence(s.tokens, [t[:2] + n if (n := NEW_NAMES.get(t[2:])) else "O" for t in s.tags])
        for s in demo.entities("demo_dutch", split)
    ]


class Memoriser(ChainTagger):
    """Knows the sentences of its job by heart, and nothing else."""

    _contents = _from_contents = None

    def __init__(self, job):
        super().__init__(job.method, {"target": schemes.tag_set(tags_of(job.target))}, ())
        self.summary, self.seen = {"dev": None}, {tuple(s.tokens): s.tags for s in job.target}

    def _scores(self, windows, domain):
        tags = np.array(self.tag_sets[domain])
        known = (np.array(self.seen.get(tuple(s.tokens), ["O"] * len(s))) for s in windows)
        free = np.zeros((1, len(tags), len(tags)))
        return [CRFScores(9.0 * (own[:, None] == tags), free) for own in known]


@pytest.fixture
def jobs(monkeypatch):
    """The jobs that networks would have been trained on."""
    found = []

    def fit(job, *_):
        job = job if job.target else dataclasses.replace(job, target=job.near_source)
        found.append(job)
        job.places.progress(Progress("training", 1, 1))
        return Memoriser(job)

    monkeypatch.setattr(neural, "fit", fit)
    return found


@pytest.mark.costly
def test_thirty_sentences_with_other_names_transfer_from_a_named_corpus(cli):
    seqtag.write(renamed("train")[:30], "mine.conll")
    flags = ["--source=demo_english", "--target=mine.conll", f"--encoder={STORED}/encoders/roberta"]
    said = cli("train", *flags, "--preset=smoke", "--rounds=3", "--folds=2", "--model_dir=model")
    assert "Training multi_plus, the default" in said.err
    rows = [line.split() for line in said.out.splitlines()]
    for row in ("waar LOC predictions", "wie PER predictions", "(never given) ORG"):
        assert row.split() in rows
    tagger = ssd_tf.load("model")
    folds = tagger.summary["cross_validation"]
    assert "over 2 folds (95% interval {:.1f} to {:.1f})".format(*folds["interval"]) in said.out
    assert tagger.summary["dev"] == folds["scores"]
    assert tagger.typer is not None
    assert tagger.evaluate(renamed("test"))["f1"] > 85
    assert not list(Path("model.training").rglob("*.safetensors"))


def test_what_the_source_teaches_of_a_type_reaches_the_target_unless_that_is_off(corpora):
    # The target's one sentence has no ORG, and one step is all that it gets.
    target = [Sentence(["Bodo", "zei"], ["B-PER", "O"])]
    options = {"source": corpora["source"], "target": target, "preset": "smoke", "folds": 0}
    options |= {"pretrain_steps": 0, "model_steps": 1, "rounds": 60, "target_epochs": 1}
    options["encoder"] = "none"
    news, label_map = demo.entities("demo_news", "test"), "org=ORG, LOC = loc"
    shared = ssd_tf.train(**options, label_map=label_map, cache_dir="cache")
    assert shared.evaluate(news)["by_type"]["LOC"]["f1"] > 90
    assert shared.tag_sets["target"][1::2] == ["B-LOC", "B-PER", "B-org"]
    apart = ssd_tf.train(**options, share_labels="off", cache_dir="cache")
    assert "label_matching" not in apart.summary
    assert apart.evaluate(news)["by_type"]["PER"]["f1"] < 50


@pytest.mark.parametrize(
    ("given", "method"),
    [
        ({}, "multi_plus"),
        ({"dropout": 0.1, "rounds": 2}, "multi_plus"),
        ({"source": None}, "in_domain_plus"),
        ({"mi_weight": 0.1}, "multi_plus"),
        ({"heads": 4}, "multi_plus"),
        ({"preset": "paper"}, "multi_plus"),
        ({"checkpoint": "released.safetensors"}, "ssd"),
        ({"checkpoint": "released.safetensors", "source": None}, "in_domain"),
        ({"target": None, "encoder": STORED / "encoders/bert"}, "in_domain"),
    ],
)
def test_the_default_follows_the_inputs_or_an_old_checkpoint_and_no_setting(
    given, method, corpora, jobs
):
    shutil.copy(STORED / "v1/checkpoint.safetensors", "released.safetensors")
    assert ssd_tf.train(**corpora | {"encoder": "none"} | given).method == method
    assert len(jobs[0].target) == len(corpora["target" if given.get("target", 1) else "source"])


def test_a_small_target_is_all_trained_on_and_scored_on_sentences_that_were_unseen(jobs):
    target = demo.entities("demo_dutch", "train")[:15] * 2
    tagger = ssd_tf.train(target=target, encoder="none")
    assert [len(job.dev) for job in jobs] == [0] * 4
    assert jobs[-1].target == target
    assert sum(len(target) - len(job.target) for job in jobs[:3]) == len(target)
    assert tagger.summary["dev"]["f1"] == 0  # No fold's model saw a copy of what it was scored on.


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ({"method": "in_domain"}, [(27, 3)]),
        ({"folds": 0}, [(15, 0), (15, 0), (30, 0)]),
        ({"folds": 0, "calibrate": False}, [(30, 0)]),
        ({"method": "in_domain", "folds": 3}, [(18, 2)] * 3 + [(27, 3)]),
    ],
)
def test_the_papers_methods_still_hold_a_tenth_out(given, sizes, jobs):
    target = [Sentence([f"n{i}", "ran"], ["B-PER", "O"]) for i in range(30)]
    ssd_tf.train(target=target, encoder="none", **given)
    assert [(len(job.target), len(job.dev)) for job in jobs] == sizes


def test_the_folds_and_the_final_run_share_one_choice_of_source_sentences(jobs, corpora):
    ssd_tf.train(
        source=corpora["source"], target=corpora["dev"], source_sentences=20, encoder="none"
    )
    assert [job.source for job in jobs] == [jobs[0].source] * 4
    assert len(jobs[0].source) == 20
    assert {job.places.cache for job in jobs} == {jobs[0].places.cache} != {None}


def test_interrupted_folds_are_not_run_again(jobs, corpora):
    def stop_in_the_third(now):
        if now.task.startswith("fold 3"):
            raise KeyboardInterrupt

    options = {"target": corpora["dev"], "encoder": "none", "checkpoint": "state.safetensors"}
    with pytest.raises(KeyboardInterrupt):
        ssd_tf.train(**options, progress=stop_in_the_third)
    ssd_tf.train(**options)
    assert [job.target for job in jobs[3:]] == [jobs[2].target, corpora["dev"]]
    assert not Path("state.folds").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"label_map": "person"}, "no partner"),
        ({"label_map": "PER=person"}, "Unknown source type 'person'"),
        ({"label_map": {"persn": "PER"}}, "Did you mean person"),
        ({"label_map": "person=PER,person=LOC"}, "both PER and LOC"),
        ({"folds": 1}, "2 or more"),
        ({"crf": "pairwise"}, "standard CRF"),
    ],
)
def test_mistakes_are_refused_before_training(given, message, corpora, jobs):
    with pytest.raises(UserError, match=message):
        ssd_tf.train(**corpora, encoder="none", **given)
    assert not jobs
