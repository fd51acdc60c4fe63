"""Priming, on corpora of a few sentences in the published files' layouts."""

import gzip
import hashlib
import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf

import ssd_tf
from seqtag.corpora import download
from seqtag.corpora.priming import PARTS
from seqtag.system.checkpoint import Checkpoint, Stages
from seqtag.system.errors import UserError
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.encoders import adapters, hub, tokenizer, transformer
from ssd_tf.encoders.trainable import TrainableEncoder
from ssd_tf.encoders.word_pieces import PieceSplitter
from ssd_tf.inputs.candidates import Example
from ssd_tf.ops import device, stack
from ssd_tf.priming import corpora, episodes, names, nouns
from ssd_tf.training import resumable
from tests.conftest import ROOT

ROBERTA = ROOT / "tests/stored/encoders/roberta"
WORDS = ["Ada", "Lee", "sang"]


def columns(row, label):
    tags = f"B-{label}", f"I-{label}", "O"
    return "".join(row.format(word=w, tag=t) + "\n" for w, t in zip(WORDS, tags, strict=True))


SLURP = {
    "tokens": [{"surface": x} for x in WORDS],
    "entities": [{"span": [0, 1], "type": "person"}],
}
SNIPS = {"Play": [{"data": [{"text": "Ada Lee", "entity": "artist"}, {"text": " sang\n"}]}]}
DOCRED = [{"sents": [WORDS], "vertexSet": [[{"sent_id": 0, "pos": [0, 2], "type": "PER"}]]}]
FILES = {
    "fewnerd": columns("{word}\t{tag}", "person_actor"),
    "multiconer2": "\n# id 1\tdomain=en\n" + columns("{word} _ _ {tag}", "Artist"),
    "redocred": json.dumps(DOCRED),
    "medmentions": "-DOCSTART- (1)\n\n" + columns("{word}\tO\tO\t{tag}", "T098"),
    "bionlp13cg": columns("{word}\t{tag}", "Organism").replace("\n", "\r\n"),
    "slurp": json.dumps(SLURP) + "\n",
    "snips": json.dumps(SNIPS),
    "germeval2014": columns("{word}\t{tag}\tO", "PER"),
    "uner": "# text = Ada Lee sang\n" + columns("1\t{word}\t{tag}\t-\t-", "PER"),
    "ronec": json.dumps([{"tokens": WORDS, "ner_tags": ["B-PERSON", "I-PERSON", "O"]}]),
    "stockmark-ja": json.dumps(
        [{"text": "Ada Lee sang", "entities": [{"span": [0, 7], "type": "人名"}]}]
    ),
}


@pytest.fixture
def data(tmp_path):
    for i, file in enumerate(file for part in PARTS.values() for file in part.files):
        path, content = tmp_path / "data" / file, FILES[file.split("/")[1]].encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        if i % 2:
            path, content = path.with_name(f"{path.name}.gz"), gzip.compress(content)
        path.write_bytes(content)
    return tmp_path / "data"


@pytest.fixture
def guesser(tmp_path):
    """The tiny RoBERTa, with a random head for filling gaps."""
    folder = shutil.copytree(ROBERTA, tmp_path / "guesser")
    weights, normal = (
        safetensors.numpy.load_file(folder / "model.safetensors"),
        np.random.default_rng(0).normal,
    )
    shapes = {"bias": 320, "dense.weight": (8, 8)}
    weights |= {f"lm_head.{x}": normal(size=shapes.get(x, 8)).astype("f4") for x in nouns._HEAD}
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("part", PARTS)
def test_each_layout_is_read(part, data):
    found = PARTS[part].read(data)
    assert len(found) == len(PARTS[part].files) > 0
    assert all(tokens == WORDS and [s[1:] for s in spans] == [(0, 2)] for tokens, spans in found)


def test_data_fetch_gets_the_files_that_are_missing(cli, data):
    assert "priming files are at hand" in cli("data", "fetch", "priming").out
    shutil.rmtree(data / "priming/ronec")
    assert "Cannot download priming/ronec" in cli("data", "fetch", "priming", status=1).err


def test_a_scoring_sentence_is_left_out_however_it_is_split_or_cased(data):
    assert len(corpora.read(["redocred"], data, [Sentence(["Ada", "sang"])])["redocred"]) == 1
    assert not corpora.read(["redocred"], data, [Sentence(["ADA-LEE", "sang", "."])])["redocred"]


def test_a_file_in_an_archive_is_taken_out_and_checked(tmp_path, monkeypatch):
    file, archive = PARTS["germeval2014"].files[0], io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        opened.writestr(download.pinned()[file]["member"], b"text")
    monkeypatch.setitem(download.pinned()[file], "sha256", hashlib.sha256(b"text").hexdigest())
    monkeypatch.setattr(download, "_get", lambda url: archive.getvalue())
    assert download.fetch(file, tmp_path).read_bytes() == b"text"
    monkeypatch.setattr(download, "_get", lambda url: b"a proxy's page")
    with pytest.raises(UserError, match="checksum"):
        download.fetch(file, tmp_path)


def test_a_type_goes_by_narrow_and_broad_names_and_is_sometimes_not_asked():
    drawn = [names.drawn("fewnerd", ["art_film"], random.Random(seed)) for seed in range(300)]
    assert {"film", "movie", "creative work", "misc", None} <= {
        schema.names.get("art_film") for schema in drawn
    }
    assert all(schema.exact <= {"film", "movie", "movie title", "movietitle"} for schema in drawn)


def episodes_of(part, example, guesses, **settings):
    splitter = PieceSplitter(tokenizer.load(ROBERTA), 40)
    config = PrimingConfig(batch=1, **settings)
    return list(map(episodes.Episodes({part: [example]}, guesses, splitter, config, 0), range(60)))


def test_a_name_that_a_corpus_may_have_missed_is_no_negative_for_a_broad_class():
    example = Example(["saw", "Ada", "and", "Ben"], [Span("organization_other", 1, 2)])
    for part, fewer in ("fewnerd-a", True), ("redocred", False):
        own = example if fewer else example._replace(spans=[Span("ORG", 1, 2)])
        asked = [
            [x.views[x.view[x.candidates.number(i, i + 1)]].sum() for i in (2, 3)]
            for x in episodes_of(part, own, {})
        ]
        at_and, at_ben = np.sum(asked, 0)
        assert at_and > 0 and at_ben == (0 if fewer else at_and)


def test_a_mentions_answer_is_always_among_the_types_asked_of_it():
    example = Example(WORDS, [Span("PER", 0, 2)])
    guesses = {nouns.key(WORDS, example.spans[0]): {"singer": 0.6, "poet": 0.05}}
    made = episodes_of("redocred", example, guesses, noun_share=0.6)
    answers = [(x.gold[x.mentions[0]], x.views[x.view[x.mentions[0]]], x) for x in made]
    assert all(gold < 0 or asked[gold] for gold, asked, _ in answers)
    assert any(gold >= 0 and x.guesses[0, gold] > 0.5 for gold, _, x in answers)
    assert not any(gold >= 0 and 0 < x.guesses[0, gold] < 0.1 for gold, _, x in answers)


def test_guessing_nouns_resumes_after_the_batches_that_it_saved(guesser, tmp_path, monkeypatch):
    texts = ["z" * n for n in (3, 1, 5, 2, 4)]
    monkeypatch.setattr(tokenizer, "spellings", lambda _, n: [" " + "a" * i for i in range(n)])
    monkeypatch.setattr(nouns, "_BATCH", 1)
    monkeypatch.setattr(nouns, "_BATCHES_BETWEEN_SAVES", 2)
    calls, compiled = [], nouns.Function

    def counting(*given):
        run = compiled(*given)
        return lambda *batch: calls.append(batch) or run(*batch)

    def guess(file, report=lambda at: None):
        return nouns._filled(texts, guesser, Stages(Checkpoint(file, "run")), report)

    def stop(at):
        if at.done == 3:
            raise KeyboardInterrupt

    whole = guess(None)
    with pytest.raises(KeyboardInterrupt):
        guess(tmp_path / "nouns", stop)
    monkeypatch.setattr(nouns, "Function", counting)
    shown = []
    assert guess(tmp_path / "nouns", shown.append) == whole and len(set(map(str, whole))) == 5
    assert len(calls) == 3 and [at.done for at in shown] == [3, 4, 5]


@pytest.mark.costly
def test_the_command_resumes_and_writes_a_general_model(cli, data, guesser, monkeypatch):
    flags = f"--encoder={guesser}", f"--guesser={guesser}", "--preset=smoke", "--languages=all"
    cli("prime", *flags, "--model_dir=whole")
    whole, save = ssd_tf.load("whole"), resumable.Checkpoint.save
    assert whole.is_general and all(np.any(x) for x in whole.encoder.adapters.values())

    def save_and_stop(self, state):
        save(self, state)
        if state.facts.get("step") == 7:
            raise UserError("Stopped.")

    with monkeypatch.context() as patch:
        patch.setattr(resumable, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(resumable.Checkpoint, "save", save_and_stop)
        cli("prime", *flags, "--model_dir=broken", status=1)
    monkeypatch.setattr(nouns, "guessed", None)
    cli("prime", *flags, "--model_dir=broken")
    assert ssd_tf.load("broken").stored().files == whole.stored().files


@pytest.mark.costly
def test_a_model_trained_from_primed_weights_has_only_its_own_types(cli, data, guesser):
    flags = f"--encoder={guesser}", f"--guesser={guesser}", "--preset=smoke", "--steps=1"
    cli("prime", *flags, "--model_dir=primed")
    Path("own.conll").write_text("\n".join([columns("{word} {tag}", "singer")] * 4))
    train = "train", "--init_from=primed", "--target=own.conll", "--preset=smoke", "--folds=0"
    cli(*train, "--model_dir=own")
    assert ssd_tf.load("own").tag_set() == ["O", "B-singer", "I-singer"]
    cli(*train, "--model_dir=primed", "--overwrite", status=1)
    assert ssd_tf.load("primed").summary["priming"]["steps"] == 1


@pytest.mark.parametrize(
    ("features", "gpu", "wanted"),
    [
        ("flags : avx2 avx512_bf16 gfni", False, tf.bfloat16),
        ("flags : avx2 avx512_bf16 gfni", True, tf.float32),
        ("flags : avx2 avx512f", False, tf.float32),
        (None, False, tf.float32),
    ],
)
def test_only_a_processor_that_has_bfloat16_primes_in_it(features, gpu, wanted, monkeypatch):
    if features:
        Path("cpuinfo").write_text(features)
    monkeypatch.setattr(device, "_FEATURES", Path("cpuinfo"))
    monkeypatch.setattr(stack, "HAS_GPU", gpu)
    assert device.fastest_type() == wanted


def test_bfloat16_gives_nearly_the_vectors_and_the_gradients_of_float32():
    encoder = TrainableEncoder(hub.locate(str(ROBERTA)), 0, 0)
    fresh = adapters.fresh(encoder.weights, 2, 0)
    own = {name: tf.Variable(array + 0.01) for name, array in fresh.items()}
    pieces = encoder.splitter.end_to_end([WORDS, WORDS[:2]])
    direction = tf.random.stateless_normal([5, encoder.width], [0, 0])

    def found(kind):
        with tf.GradientTape() as tape:
            words = encoder.word_vectors(pieces, 5, transformer.frozen(encoder.weights, kind) | own)
            loss = tf.reduce_sum(words * direction)
        slopes = tape.gradient(loss, list(own.values()))
        return words.numpy(), np.concatenate([np.ravel(each) for each in slopes])

    for narrow, wide in zip(found(tf.bfloat16), found(tf.float32), strict=True):
        assert 0 < np.linalg.norm(narrow - wide) < 0.05 * np.linalg.norm(wide)


def test_the_real_corpora_have_their_published_sizes(real_data):
    sizes = {"fewnerd-b": 14_006, "redocred": 8_076, "germeval2014": 31_300, "slurp": 5_007}
    assert {part: len(PARTS[part].read(real_data)) for part in sizes} == sizes
