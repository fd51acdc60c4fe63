"""The general model from the command line, and --types."""

import json
import re
import threading
from pathlib import Path

import pytest
import requests
import uvicorn

import seqtag
import ssd_tf
from seqtag.corpora import demo
from ssd_tf.encoders.primed import ENGLISH, MULTILINGUAL
from tests.conftest import as_names

GENERAL = {"person", "organisation", "location"}


@pytest.fixture(autouse=True)
def texts(write):
    for name, corpus in {"en.txt": "demo_news", "nl.txt": "demo_dutch"}.items():
        write("\n\n".join(" ".join(s.tokens) for s in demo.entities(corpus, "test")[:20]), name)


def entities(cli, *flags, input="en.txt"):
    out = cli("tag", f"--input={input}", "--output_format=documents", *flags).out
    return [entity for line in out.splitlines() for entity in json.loads(line)["entities"]]


def labels(found):
    return {entity["label"] for entity in found}


@pytest.mark.parametrize(
    ("input", "flags", "encoder"),
    [
        ("en.txt", [], ENGLISH),
        ("nl.txt", [], MULTILINGUAL),
        ("en.txt", ["--language=nl"], MULTILINGUAL),
    ],
)
def test_tag_needs_no_model_and_the_encoder_suits_the_text(input, flags, encoder, cli, tiny_primed):
    assert set() < labels(entities(cli, *flags, input=input)) <= GENERAL
    assert set(tiny_primed) == {encoder}


def test_the_saved_general_model_is_the_same_and_can_be_asked_for_more(cli, tiny_primed):
    said = cli("train", "--types=Ship's Name, person", "--language=en", "--model_dir=model").out
    assert "The general model for Ship's Name, person" in said
    assert ssd_tf.load("model").splitting.language == "en"
    direct = entities(cli, "--types=Ship's Name,person")
    assert set() < labels(direct) <= {"Ship's Name", "person"}
    assert entities(cli, "--model_dir=model") == direct
    assert labels(entities(cli, "--model_dir=model", "--types=Thing")) == {"Thing"}


def test_a_saved_general_model_is_scored_and_adapted(cli, tiny_primed):
    gold = as_names(demo.entities("demo_news", "test")[:30])
    seqtag.write(gold, "gold.conll")
    cli("train", "--types=name", "--model_dir=model")
    scores = json.loads(cli("evaluate", "--model_dir=model", "--gold=gold.conll", "--json").out)
    assert scores["f1"] > 10
    quick = ["--preset=smoke", "--folds=0", "--dev=gold.conll"]
    cli("train", "--init_from=model", "--target=gold.conll", "--model_dir=new", *quick)
    assert ssd_tf.load("model").is_general and not ssd_tf.load("new").is_general


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.costly)])
def test_a_trained_model_keeps_the_types_asked_for_and_refuses_others(jobs, cli, crf_model):
    flags = f"--model_dir={crf_model}", f"--jobs={jobs}"
    people = [e | {"label": "per"} for e in entities(cli, flags[0]) if e["label"] == "PER"]
    assert entities(cli, *flags, "--types=per") == people != []
    refused = cli("tag", "--input=en.txt", *flags, "--types=ship", status=1)
    assert "Unknown type 'ship'. Choose from: LOC, ORG, PER." in refused.err
    assert not refused.out


def test_a_first_batch_has_the_general_models_guesses_marked_as_such(cli, tiny_primed, write):
    def tasks(*flags):
        given = "--input=en.txt", "--count=5", "--output_format=label_studio"
        return json.loads(cli("suggest", *given, *flags).out)

    def guesses(batch):
        results = (r for task in batch for p in task.get("predictions", ()) for r in p["result"])
        return {label for result in results for label in result["value"]["labels"]}

    first, plain = tasks(), tasks("--encoder=none")
    assert set() < guesses(first) <= GENERAL and not guesses(plain)
    assert not any("annotations" in task for task in first)
    assert [task["data"]["text"] for task in first] == [task["data"]["text"] for task in plain]
    assert not guesses(tasks("--exclude=nl.txt"))
    assert guesses(tasks("--exclude=nl.txt", "--types=ship")) == {"ship"}


@pytest.mark.parametrize(
    ("flags", "encoder", "types"),
    [([], ENGLISH, GENERAL), (["--language=nl", "--types=Ship"], MULTILINGUAL, {"Ship"})],
)
def test_serve_needs_no_model(flags, encoder, types, cli, tiny_primed, monkeypatch):
    answers, body = {}, {"texts": [Path("en.txt").read_text()]}

    def ask_and_stop(app, listener):
        running = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            answers.update(requests.get(f"{address}/health", timeout=60).json())
            answers.update(requests.post(f"{address}/tag", json=body, timeout=60).json())
        finally:
            running.should_exit = True
            thread.join(60)

    monkeypatch.setattr("ssd_tf.integrations.service.server.run", ask_and_stop)
    cli("serve", "--port=0", *flags)
    assert set(answers["labels"]) == types
    assert set() < labels(answers["documents"][0]["entities"]) <= types
    assert set(tiny_primed) == {encoder}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag --input=en.txt", "Hugging Face hub.*can be trained with none"),
        ("tag --input=en.txt --jobs=2", "Hugging Face hub"),
        ("suggest --input=en.txt --output=out.jsonl", "no guesses, give --encoder=none"),
        ("tag --input=en.txt --model_dir=", "--model_dir is empty"),
        ("tag --input=en.txt --types=,", "--types names no type"),
        ("train --model_dir=m", "With none, --types saves"),
        ("train --model_dir=m --types=ship --target=en.txt", "takes no --target"),
        ("train --model_dir=m --types=ship --encoder=none", "needs FacebookAI/roberta-base"),
        ("suggest --input=en.txt --model_dir=m --types=ship", "for the general model"),
        ("serve --model_dir=m --language=nl", "for the general model"),
    ],
)
def test_what_cannot_work_is_one_message_and_writes_nothing(command, message, cli):
    assert re.search(f"^error: .*{message}", cli(*command.split(), status=1).err, re.MULTILINE)
    assert sorted(path.name for path in Path().iterdir() if path.name != "hub") == [
        "en.txt",
        "nl.txt",
    ]


@pytest.mark.costly
@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        ("Angela Merkel flew to Paris on Monday to meet the board of Siemens.", 2),
        ("Angela Merkel vloog maandag naar Paris voor een gesprek met het bestuur van Siemens.", 1),
    ],
)
def test_the_real_general_model_knows_the_three_types(text, jobs, cli, write, real_encoders):
    found = entities(cli, f"--jobs={jobs}", input=write(text))
    assert [(entity["text"], entity["label"]) for entity in found] == [
        ("Angela Merkel", "person"),
        ("Paris", "location"),
        ("Siemens", "organisation"),
    ]
