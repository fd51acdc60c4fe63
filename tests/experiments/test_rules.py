"""--rules, and the built-in types, from the command line."""

import csv
import io
import subprocess
import sys

import pytest

import seqtag
from tests.conftest import ROOT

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
