"""--rules, and the built-in types, from the command line."""

import csv
import io
import subprocess
import sys

import pytest

import seqtag
import ssd_tf
from seqtag.tagging import model_folder
from tests.conftest import ROOT
from tests.test_docs import assert_shows, follow  # noqa: F401

STUDENT = ROOT / "tests/stored/student-v1/trained"


@pytest.fixture(autouse=True)
def files(write):
    write("Shares of Bakocorp fell. The crew of the fram wrote to ada@example.org.\n", "a.txt")
    write("label,text\nship,fram\n", "rules.csv")


def found(cli, *flags):
    out = cli("tag", "--input=a.txt", "--output_format=entities", *flags).out
    return {row["text"]: row["label"] for row in csv.DictReader(io.StringIO(out))}


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.costly)])
def test_rules_and_patterns_are_found_beside_a_models_types(cli, crf_model, jobs):
    flags = f"--model_dir={crf_model}", "--rules=rules.csv", "--types=org,Email", f"--jobs={jobs}"
    assert found(cli, *flags) == {"Bakocorp": "org", "fram": "ship", "ada@example.org": "Email"}


def test_a_rules_label_does_not_ask_for_the_type_of_that_name(cli, crf_model, write):
    write("label,text\nORG,fram\nemail,crew\n", "rules.csv")
    flags = f"--model_dir={crf_model}", "--rules=rules.csv", "--types=LOC"
    assert found(cli, *flags) == {"fram": "ORG", "crew": "email"}


@pytest.mark.parametrize("flags", [[], [f"--model_dir={STUDENT}"]])
def test_patterns_alone_load_no_model(flags):
    script = "import sys; from experiments import tag; tag.main(sys.argv[1:]); "
    script += "assert not {'tensorflow', 'onnxruntime', 'tokenizers'} & set(sys.modules)"
    command = [sys.executable, "-c", script, "--input=a.txt", "--types=email", *flags]
    assert "ada@example.org\tB-email" in subprocess.check_output(command, text=True)


def test_train_keeps_rules_and_patterns_in_the_model(cli, corpora):
    seqtag.write(corpora["source"][:100], "news.conll")
    flags = "--target=news.conll", "--method=crf", "--preset=smoke", "--rules=rules.csv"
    assert "without the rules" in cli("train", *flags, "--model_dir=trained").out
    assert found(cli, "--model_dir=trained")["fram"] == "ship"
    assert "fram" not in found(cli, "--model_dir=trained", "--types=ORG")
    cli("train", "--types=email", "--rules=rules.csv", "--model_dir=bare")
    assert found(cli, "--model_dir=bare") == {"fram": "ship", "ada@example.org": "email"}


def test_the_general_model_is_not_asked_for_a_pattern(cli, tiny_primed):
    cli("train", "--types=name,email", "--model_dir=model")
    direct = found(cli, "--types=name,email")
    assert [text for text, label in direct.items() if label == "email"] == ["ada@example.org"]
    assert found(cli, "--model_dir=model") == direct


def test_stored_rules_find_what_they_did(cli):
    wanted = {"fram": "ship", "Bakocorp": "firm", "ada@example.org": "Email"}
    assert found(cli, f"--model_dir={ROOT / 'tests/stored/rules-v1'}") == wanted


def test_rules_of_a_later_release_are_one_message(cli):
    stored = model_folder.read(ROOT / "tests/stored/rules-v1")
    stored.files["rules.json"] = b'{"version": 2}'
    model_folder.write("model", stored)
    assert "Upgrade" in cli("tag", "--input=a.txt", "--model_dir=model", status=1).err


@pytest.mark.costly
def test_rules_survive_distil_and_export(cli, crf_model, corpora):
    teacher = ssd_tf.load(crf_model).with_rules("rules.csv")
    student = ssd_tf.distil(teacher=teacher, unlabelled=corpora["source"], preset="smoke")
    student.save("student")
    cli("export", "--model_dir=student", "--output=exported")
    assert found(cli, "--model_dir=exported")["fram"] == "ship"
    assert "B-ship" not in student.tag_set()


def test_the_service_applies_them(cli, crf_model, monkeypatch):
    from fastapi.testclient import TestClient

    apps = []
    monkeypatch.setattr("ssd_tf.integrations.service.server.run", lambda app, _: apps.append(app))
    cli("serve", f"--model_dir={crf_model}", "--rules=rules.csv", "--port=0")
    client = TestClient(*apps)
    [document] = client.post("/tag", json={"texts": ["on the fram"]}).json()["documents"]
    assert [entity["label"] for entity in document["entities"]] == ["ship"]
    assert client.get("/health").json()["labels"] == ["LOC", "ORG", "PER", "ship"]


def test_the_page_shows_the_example_rules():
    rules, page = ((ROOT / x).read_text("utf-8") for x in ("examples/rules.csv", "docs/rules.md"))
    assert rules in page
