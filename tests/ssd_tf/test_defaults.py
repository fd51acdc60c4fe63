"""What `train` chooses when it is given only the files. Nothing here is trained."""

import doctest
import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import seqtag
import ssd_tf
from seqtag import Document, Gap, Sentence, UserError
from seqtag.corpora import demo
from seqtag.migrations import checkpoints
from seqtag.system.checkpoint import Checkpoint, State
from seqtag.text.gaps import token_gaps
from ssd_tf.api import request_for
from ssd_tf.encoders import primed
from ssd_tf.encoders.primed import ENGLISH, MULTILINGUAL
from ssd_tf.methods import default_encoder, pipeline

STORED = Path(__file__).parents[1] / "stored"
EN, NL = (demo.entities(name, "train")[:30] for name in ("demo_english", "demo_dutch"))
TOKENS = [Sentence(s.tokens, ["X" if tag == "O" else "NAME" for tag in s.tags]) for s in EN]


@pytest.fixture
def fetched(monkeypatch, caplog):
    """The encoders that were asked for, in place of their downloads."""
    names = []
    monkeypatch.setattr(primed, "locate", names.append)
    caplog.set_level(logging.INFO)
    return names


def planned(**arguments):
    return request_for(**arguments).checked()


def test_the_example_is_true():
    assert doctest.testmod(default_encoder) == (0, 1)


@pytest.mark.parametrize(
    ("given", "encoder", "reason"),
    [
        (dict(target=EN), ENGLISH, "the text looks English"),
        (dict(source=EN), ENGLISH, "the text looks English"),
        (dict(target=NL), MULTILINGUAL, "the target does not look English"),
        (dict(target=NL, source=EN), MULTILINGUAL, "the target does not"),
        (dict(target=EN, source=NL), MULTILINGUAL, "the source does not"),
        (dict(target=EN, source=NL, language="en"), MULTILINGUAL, "the source does not"),
        (dict(source=EN, dev=NL), MULTILINGUAL, "the dev set does not"),
        (dict(source=EN, language="nl"), MULTILINGUAL, "the language is nl"),
        (dict(target=NL, language="en-GB"), ENGLISH, "the language is English"),
        (dict(target=NL, method="spans"), MULTILINGUAL, "the target does not"),
    ],
)
def test_spans_gets_the_encoder_for_the_language(given, encoder, reason, fetched, caplog):
    job, plan = planned(**given)
    assert (job.method, plan.encoder, fetched) == ("spans", encoder, [encoder])
    assert f"Using the encoder {encoder}, since {reason}" in caplog.text


@pytest.mark.parametrize(
    ("given", "method", "encoder"),
    [
        (dict(encoder=MULTILINGUAL), "spans", MULTILINGUAL),
        (dict(encoder="roberta-base"), "spans", "roberta-base"),
        (dict(encoder="lab/other"), "in_domain_plus", "lab/other"),
        (dict(encoder="lab/other", source=NL), "multi_plus", "lab/other"),
        (dict(encoder="none"), "in_domain_plus", None),
        (dict(encoder="none", source=NL), "multi_plus", None),
        (dict(encoder="none", source=NL, target=None), "crf", None),
        (dict(encoder="none", method="crf"), "crf", None),
        (dict(method="in_domain"), "in_domain", None),
        (dict(method="in_domain", encoder=ENGLISH), "in_domain", ENGLISH),
        (dict(method="auto"), "auto", ENGLISH),
        (dict(target=TOKENS), "in_domain_plus", ENGLISH),
        (dict(target=None, source=TOKENS), "in_domain", ENGLISH),
    ],
)
def test_the_method_follows_the_task_and_the_encoder(given, method, encoder, fetched):
    job, plan = planned(**{"target": EN} | given)
    assert (job.method, plan.encoder) == (method, encoder)
    assert encoder or not fetched


@pytest.mark.parametrize("more", [[], ["--method=auto"], [f"--encoder={ENGLISH}"]])
def test_with_no_hub_nothing_weaker_is_trained_and_the_way_on_is_named(cli, more):
    seqtag.write(EN, "mine.conll")
    error = cli("train", "--target=mine.conll", "--model_dir=model", *more, status=1).err
    assert "cannot be had from the Hugging Face hub" in error
    assert error.endswith("set --encoder=none.\n")
    assert [file.name for file in Path().glob("model*")] == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(target=TOKENS, method="spans"), "tag single tokens"),
        (dict(method="spans", encoder="none"), "spans needs an encoder"),
        (dict(partial_labels=True), "Choose from: auto, on, off"),
        (dict(monitor=EN), "Only one neural network"),
    ],
)
def test_what_cannot_work_is_refused_before_any_download(given, message, fetched):
    with pytest.raises(UserError, match=message):
        planned(**{"target": EN} | given)
    assert not fetched


@pytest.mark.parametrize(
    ("given", "unused", "other"),
    [
        (dict(unlabelled=EN), "the unlabelled text", "in_domain_plus"),
        (dict(unlabelled=EN, source=EN, target=None), "the unlabelled text", "ddn"),
        (dict(embeddings="vectors.txt", source=EN), "the word vectors", "multi_plus"),
        (dict(units=7, finetune_layers=1), "`finetune_layers`", "in_domain_plus"),
        (dict(mi_weight=0.5, source=EN), "`mi_weight`", "ssd"),
    ],
)
def test_what_spans_leaves_unused_names_a_method_that_uses_it(
    given, unused, other, fetched, caplog
):
    planned(**{"target": EN} | given)
    assert f"{unused}. Set `method` to {other} for one that does." in caplog.text
    caplog.clear()
    encoder = None if other == "ddn" else ENGLISH
    planned(**{"target": EN} | given, method=other, encoder=encoder)
    assert "does not use" not in caplog.text


def only(label, sentences):
    return [Sentence(s.tokens, [t if t[2:] == label else "O" for t in s.tags]) for s in sentences]


@pytest.mark.parametrize(
    ("flags", "size", "marked"),
    [
        ([], 60, True),
        (["--partial_labels=off"], 60, False),
        ([], 1, False),
        (["--partial_labels=on"], 1, True),
    ],
)
@pytest.mark.parametrize("format", ["conll", "doccano"])
def test_each_target_file_keeps_the_types_that_it_was_labelled_for(
    flags, size, marked, format, cli, fetched, monkeypatch
):
    jobs = []

    def stop(job, plan):
        jobs.append(job)
        raise UserError("Stopped.")

    monkeypatch.setattr(pipeline, "fit", stop)
    for label in "PER", "LOC":
        own = [
            s for s in only(label, demo.entities("demo_news", "train")) if f"B-{label}" in s.tags
        ]
        seqtag.write(own[:size], label, format=format)
    cli("train", "--target=PER", "--target=LOC", "--model_dir=m", *flags, status=1)
    gaps = {(s.file, gap.label) for s in jobs[0].target for gap in token_gaps(s)}
    assert gaps == ({("PER", "LOC"), ("LOC", "PER")} if marked else set())


def test_only_spans_learns_from_documents_that_are_partly_labelled(fetched, caplog):
    whole = Document("Ada left Oslo.", entities=[(0, 3, "PER"), (9, 13, "LOC")])
    part = Document("Ben left Lima.", entities=[(0, 3, "PER")], gaps=[Gap(label="LOC")])
    assert len(planned(target=[whole, part])[0].target) == 2
    assert len(planned(target=[whole, part], method="crf", partial_labels="on")[0].target) == 1
    assert "crf does not use `partial_labels`" in caplog.text


@pytest.mark.parametrize("encoder", [None, ENGLISH])
@pytest.mark.parametrize("run", ["held-out", "folds"])
def test_an_earlier_releases_run_keeps_its_default(run, encoder, fetched, monkeypatch, caplog):
    def fit(job, plan):
        return SimpleNamespace(chosen=(job.method, plan.encoder))

    monkeypatch.setattr(pipeline, "fit", fit)
    file = shutil.copytree(STORED / "v2/checkpoints" / run, Path("run")) / "checkpoint.safetensors"
    resumed = ssd_tf.train(target=EN, encoder=encoder, checkpoint=file)
    assert resumed.chosen == ("in_domain_plus", encoder)
    assert "An earlier release began this run" in caplog.text
    assert not fetched
    assert ssd_tf.train(target=EN, checkpoint="run/other.safetensors").chosen == ("spans", ENGLISH)


def test_an_earlier_default_outlasts_the_old_files_but_not_the_run():
    file = Path(shutil.copy(STORED / "v2/checkpoints/held-out/checkpoint.safetensors", "state"))

    def stopped(way):
        Checkpoint(file, "a later part").save(State({}, {}))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        checkpoints.resumed(stopped, file)
    assert [checkpoints.resumed(lambda way: way.primes, file) for _ in range(2)] == [False, True]
    assert list(Path().iterdir()) == [file]
