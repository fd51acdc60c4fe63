"""From documents to a batch, through a tool, and on to the next batch."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import seqtag
import ssd_tf

SENTENCES = [
    "🌧 Shares of Bakocorp (Köln) didn’t fall on Monday after talks in Port  Zuri",
    "officials in Limadam said that Bo Kimson had resigned.",
    "=Heavy rain closed the road from Tuville to Rodam.",
    "Prices were steady for a third week.",
    "Nila Group named Ada Leeson as its chair.",
    "The council met on Tuesday without Vemi.",
]
LETTER = "\r\n\r\n".join(SENTENCES) + "\r\n"


@pytest.fixture
def suggest(cli, crf_model, write):
    write(LETTER, "in/letter.txt")
    given = f"--model_dir={crf_model}", "--input=in"
    return lambda *flags, **options: cli("suggest", *given, *flags, **options)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def left(suggest, *flags):
    return [each["text"] for each in records(suggest("--output_format=documents", *flags).out)]


def test_a_batch_has_predictions_and_can_be_traced(suggest):
    done = suggest("--count=4", "--output_format=label_studio")

    tasks = json.loads(done.out)
    assert len(tasks) == 4 and "Picked 4 text(s)" in done.err
    spans = 0
    for task in tasks:
        data, [guess] = task["data"], task["predictions"]
        assert data["id"] == "letter.txt" and "annotations" not in task
        for value in (result["value"] for result in guess["result"]):
            start, end = (data.get("text_start", 0) + value[edge] for edge in ("start", "end"))
            assert LETTER[start:end] == value["text"]
            spans += 1
    assert spans


def test_a_batch_needs_no_model_and_is_not_marked_as_labelled(cli, write):
    write("ref,body\nA7,We left Oslo.\nB2,we left  Oslo\nC9,Bo met us.\n", "mail.csv")
    flags = "--input=mail.csv", "--text_column=body", "--id_column=ref", "--output_format=doccano"

    done = cli("suggest", *flags, "--encoder=none")

    assert sorted(records(done.out), key=str) == [
        {"id": "A7", "text": "We left Oslo.", "label": []},
        {"id": "C9", "text": "Bo met us.", "label": []},
    ]
    assert "1 repeated" in done.err and "all that are left" in done.err
    write('{"text": "Bo met us."}\n', "batch.jsonl"), write("body\nWe left Oslo.\n", "old.csv")
    again = cli("suggest", *flags, "--exclude=batch.jsonl", "--exclude=old.csv", status=1)
    assert "3 labelled already" in again.err


def label_studio(batch):
    answers = [{"was_cancelled": True, "result": []}, {"result": []}, {"result": []}]
    tasks = zip(json.loads(batch), answers, strict=True)
    return json.dumps([t | {"id": i, "annotations": [a]} for i, (t, a) in enumerate(tasks)])


def label_studio_min(batch):
    tasks = enumerate(json.loads(batch), 1)
    return json.dumps([t["data"] | {"id": i, "annotator": 1, "annotation_id": i} for i, t in tasks])


def doccano(batch, key="text"):
    own = ({"id": i, key: r["text"], "label": r["label"][1:]} for i, r in enumerate(records(batch)))
    return "\n".join(map(json.dumps, own))


def prodigy(batch):
    tasks = zip(records(batch), ("accept", "reject", "ignore"), strict=True)
    return "\n".join(json.dumps(task | {"answer": answer}) for task, answer in tasks)


@pytest.mark.parametrize(
    ("format", "export"),
    [
        ("label_studio", label_studio),
        ("label_studio", label_studio_min),
        ("doccano", doccano),
        ("doccano", lambda batch: doccano(batch, "data")),
        ("prodigy", prodigy),
    ],
)
def test_a_tools_export_is_excluded_whatever_was_answered(suggest, write, format, export):
    batch = suggest("--count=3", f"--output_format={format}").out
    write(export(batch), "export.json")
    rest = set(SENTENCES) - set(left(suggest, "--count=3"))
    assert sorted(left(suggest, "--exclude=export.json")) == sorted(rest)


@pytest.mark.parametrize(
    ("format", "name"),
    [
        *((f, "batch") for f in ("conll", "jsonl", "documents", "text", "tokens", "brat")),
        *((f, "batch") for f in ("label_studio", "doccano", "prodigy", "pubtator")),
        ("csv", "batch.csv"),
        ("brat", "batch.ann"),
        pytest.param("parquet", "batch.parquet", marks=pytest.mark.slow),
        pytest.param("spacy", "batch.spacy", marks=pytest.mark.slow),
    ],
)
def test_a_batch_is_excluded_in_each_format_that_can_be_read(suggest, format, name):
    if format == "spacy":
        pytest.importorskip("spacy")
    rest = set(SENTENCES) - set(left(suggest, "--count=4"))
    suggest("--count=4", f"--output={name}", f"--output_format={format}")
    assert sorted(left(suggest, f"--exclude={name}")) == sorted(rest)


def test_a_folder_of_column_files_is_excluded_whatever_their_names(suggest, write):
    for i, text in enumerate(SENTENCES[1:]):
        write("".join(f"{word} O\n" for word in text.split()), f"done/LICENSE-order-{i}.txt")
    assert left(suggest, "--exclude=done") == SENTENCES[:1]


def test_a_batch_in_columns_is_trained_on_only_where_it_was_corrected(suggest, cli):
    suggest("--output=batch.conll")
    train = "train", "--target=batch.conll", "--method=crf", "--model_dir=new"
    assert "6 of 6 text(s) are as a model left them" in cli(*train, status=1).err
    batch = Path("batch.conll")
    batch.write_text(batch.read_text("utf-8").replace("week\tO", "week\tB-SPAN"), "utf-8")
    [corrected] = seqtag.read(batch, unchecked="skip")
    assert corrected.tokens[0] == "Prices"


def test_formats_with_only_names_say_where_a_sentence_starts(suggest):
    starts = [LETTER.index(text) for text in SENTENCES[1:]]
    suggest("--output=batch", "--output_format=brat")
    for start, text in zip(starts, SENTENCES[1:], strict=True):
        assert Path(f"batch/letter-at-{start}.txt").read_text("utf-8") == text
        assert f"letter.txt-at-{start}|t|{text}" in suggest("--output_format=pubtator").out


@pytest.mark.slow
def test_a_docbin_says_where_a_sentence_starts(suggest):
    pytest.importorskip("spacy")
    suggest("--output=batch.spacy")
    starts = {
        s.document.fields.get("text_start", 0) for s in seqtag.read("batch.spacy", predicted=True)
    }
    assert starts == set(map(LETTER.index, SENTENCES))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--exclude=in/letter.txt", "--output=out.jsonl"], "No text is left"),
        (["--exclude=missing.json", "--output=out.jsonl"], "missing.json"),
        (["--exclude=done.jsonl", "--output=done.jsonl"], "is an input too"),
        (["--output_format=entities"], "no place for the texts"),
        (["--count=0"], "--count"),
    ],
)
def test_refusals_write_nothing(suggest, write, flags, message):
    done = write('{"text": "We left Oslo."}\n', "done.jsonl")
    assert message in suggest(*flags, status=1).err
    assert not Path("out.jsonl").exists() and "Oslo" in done.read_text()


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_used(suggest, write):
    write(b"%PDF-1.4\n" + bytes(range(256)), "in/scan.pdf")
    done = suggest("--output_format=documents", status=3)
    assert "scan.pdf" in done.err and len(records(done.out)) == len(SENTENCES)


@pytest.mark.slow
def test_a_feature_model_needs_no_tensorflow(suggest, crf_model):
    script = "import sys, experiments.suggest as s; s.main(sys.argv[1:]); print(*sys.modules)"
    flags = f"--model_dir={crf_model}", "--input=in", "--output=out.jsonl"
    loaded = subprocess.check_output([sys.executable, "-c", script, *flags], text=True).split()
    assert "pycrfsuite" in loaded and "tensorflow" not in loaded


@pytest.mark.parametrize("has_model", [False, True])
def test_the_language_decides_the_sentences(cli, crf_model, write, has_model):
    german = ["Am 9. Mai kam Roth.", "Sie blieb bis zum 3. Juni."]
    file = write(" ".join(german), "brief.txt")
    flags = [
        f"--model_dir={crf_model}" if has_model else "--encoder=none",
        "--output_format=documents",
    ]

    def picked(*more):
        return sorted(
            r["text"] for r in records(cli("suggest", f"--input={file}", *flags, *more).out)
        )

    assert picked("--language=de") == german != picked()
    read = seqtag.read(file, labelled=False, language="de")
    assert sorted(pick.text for pick in ssd_tf.suggest(read)) == german
