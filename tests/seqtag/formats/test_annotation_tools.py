"""Each tool's export means what the tool says, and what is written for it can be read back."""

import dataclasses
import json
import re
from pathlib import Path

import pytest

import seqtag
from seqtag import Sentence, UserError
from seqtag.formats.reading import stream
from seqtag.formats.sheet import csv_line
from seqtag.system import limits
from seqtag.text.corpus import documents_of
from tests.seqtag.formats.streamed import streamed

TEXT = "🌧 Ines Kade left Graz.\nIt was late."
WANTED = [("PER", "Ines Kade"), ("LOC", "Graz")]
SPANS = [(2, 11, "PER"), (17, 21, "LOC")]
OBJECTS = [{"start": a, "end": b, "label": label} for a, b, label in SPANS]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def regions(spans):
    return [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in spans]


def annotation(spans=SPANS, name="label", **more):
    kind = {"from_name": name, "to_name": "text", "type": "labels"}
    return {"result": [kind | {"value": value} for value in regions(spans)], **more}


def task(*annotations, **more):
    return {"id": 4, "data": {"text": TEXT}, "annotations": annotations, **more}


def found(corpus):
    return [(e.label, e.text) for document in documents_of(corpus) for e in document.entities]


MIN = {"id": 4, "text": TEXT, "annotator": 1, "annotation_id": 9}
RELATIONS = [{"start_offset": a + 1, "end_offset": b + 1, "label": c} for a, b, c in SPANS]
EXPORTS = {
    "label_studio": json.dumps([task(annotation())]),
    "label_studio, one task": json.dumps(task(annotation()), indent=1),
    "label_studio, other key": json.dumps([task(annotation(), data={"body": TEXT, "n": 1})]),
    "label_studio, JSON-MIN": json.dumps([MIN, MIN | {"label": regions(SPANS)}]),
    "label_studio, CSV": "".join(
        map(csv_line, [[*MIN, "label"], [*MIN.values(), json.dumps(regions(SPANS))]])
    ),
    "doccano": lines({"text": TEXT, "label": [[a + 1, b + 1, c] for a, b, c in SPANS]}),
    "doccano, from Python": lines({"data": TEXT, "labels": SPANS}),
    "doccano, from a table": lines(
        {"text": TEXT, "label": [[a * 1.0, str(b), c] for a, b, c in SPANS]}
    ),
    "doccano, relations": lines({"text": TEXT, "entities": RELATIONS, "relations": []}),
    "doccano, intents": lines(
        {"text": TEXT, "cats": ["news"], "entities": [[a + 1, b + 1, c] for a, b, c in SPANS]}
    ),
    "prodigy": lines({"text": TEXT, "spans": OBJECTS, "answer": "accept"}),
    "prodigy, no answers": lines({"text": TEXT, "spans": OBJECTS}),
    "documents": lines({"text": TEXT, "entities": OBJECTS}),
    "spacy_json": json.dumps([[TEXT, {"entities": SPANS}]], indent=1),
    "spacy_json, lines": lines([TEXT, {"entities": SPANS}]),
    "pubtator": "8|t|{}\n8|a|{}\n".format(*TEXT.split("\n"))
    + "8\t2\t11\tInes Kade\tPER\n8\t17\t21\tGraz\tLOC\tQ1\n8\tCID\tQ1\tQ2\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_flag(write, name):
    path = write(EXPORTS[name], "export")
    corpus = seqtag.read(path)
    assert (corpus.format, found(corpus)) == (name.split(",")[0], WANTED)
    assert [s.text for s in corpus] == TEXT.split("\n")
    if name != "doccano, from Python":  # Without its spans, nothing says that "data" is the text.
        assert [s.text for s in streamed(path)] == [TEXT]


def test_label_studio_gives_one_finished_annotation_of_each_task(write):
    wrong = [(17, 21, "PER")]
    tasks = [
        task(annotation(updated_at="2024-02"), annotation(wrong, updated_at="2024-01")),
        task(annotation(ground_truth=True), annotation(wrong, updated_at="2024-01")),
        task(annotation(), annotation(wrong, was_cancelled=True), predictions=[annotation(wrong)]),
        task(annotation(wrong, was_cancelled=True)),
        task(annotation(wrong, last_action="rejected")),
        task(predictions=[annotation(wrong)], drafts=[annotation(wrong)]),
        task(annotation([])),
    ]
    corpus = seqtag.read(write(json.dumps(tasks)))
    assert (found(corpus), len(corpus)) == (WANTED * 3, 8)
    assert "2 skipped or rejected task(s) left out" in corpus.notes
    assert "1 task(s) with no annotation left out" in corpus.notes


def test_tag_column_picks_one_of_label_studios_sets_of_labels(write):
    both = annotation()["result"] + annotation([(12, 16, "ACT")], "verbs")["result"]
    path = write(json.dumps([task({"result": both})]))
    assert found(seqtag.read(path, tag_column="verbs")) == [("ACT", "left")]
    with pytest.raises(UserError, match="'verb'"):
        seqtag.read(path, tag_column="verb")


def test_an_export_on_one_line_may_pass_the_limit_of_a_line(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    assert found(seqtag.read(write(EXPORTS["label_studio"], "export.json"))) == WANTED


def test_prodigy_keeps_its_tokens(write):
    words = ["🌧", "Ines", "Kade", "left", "Graz", ".", "\n", "It was", "late."]
    task = {"text": TEXT, "tokens": [{"text": word} for word in words], "answer": "accept"}
    corpus = seqtag.read(write(lines(task | {"spans": OBJECTS})))
    assert (found(corpus), corpus[1].tokens) == (WANTED, ["It was", "late."])


def answer(*spans, answer="accept", by=None, **more):
    own = {"spans": [OBJECTS[i] for i in spans], "answer": answer, "_annotator_id": by}
    return {"text": TEXT, "_input_hash": -31, "_view_id": "ner_manual", **own, **more}


MONDAY, FRIDAY = "names-2024-03-04_09-00-00", "names-2024-03-08_16-30-00"


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        ([answer(0, 1), answer(0)], WANTED[:1]),
        ([answer(0, 1), answer()], []),
        ([answer(0, _timestamp=9), answer(0, 1, _timestamp=5)], WANTED[:1]),
        ([answer(0, 1, by=MONDAY), answer(0, by=FRIDAY)], WANTED[:1]),
        ([answer(0, by=MONDAY), answer(1, by=FRIDAY)], WANTED),  # One pass for each type.
        ([answer(0, 1, by="ida"), answer(0, by="kim")], WANTED),
        ([answer(0, 1, by="ida"), answer(0, by="kim"), answer(0, by="ida")], WANTED[:1]),
        ([answer(0, 1), answer(0, 1, answer="reject")], None),
        ([answer(0, answer="reject"), answer(1)], WANTED[1:]),
        ([answer(0), answer(1, answer="ignore"), answer(1, answer=None)], WANTED[:1]),
        ([answer(0, 1), answer(1, answer="reject", _view_id="ner")], WANTED[:1]),
        ([answer(0, _view_id="ner"), answer(0, answer="reject", _view_id="ner")], None),
    ],
)
def test_in_prodigy_an_annotators_later_answer_wins(write, answers, wanted):
    other = {"text": "It rained.", "spans": [], "answer": "accept"}
    _, *rest = seqtag.read(write(lines(other, *answers))).documents
    assert [found([document]) for document in rest] == ([] if wanted is None else [wanted])


def test_prodigys_tokens_spell_the_text():
    text = " Ines  Kade\tleft\r\n\r\nGraz-born\u00a0Bo. "
    document = seqtag.Document(text, entities=[(1, 11, "PER"), (20, 24, "LOC")])
    seqtag.write([document], "out", format="prodigy")
    task = json.loads(Path("out").read_text("utf-8"))
    tokens = task["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == text
    edges = [
        (tokens[s["token_start"]]["start"], tokens[s["token_end"]]["end"]) for s in task["spans"]
    ]
    assert edges == [(1, 11), (20, 24)]
    assert found(seqtag.read("out")) == [("PER", "Ines  Kade"), ("LOC", "Graz")]


def test_any_type_can_be_configured_in_brat_and_comes_back():
    labels = ["人名", "地名", "card no.", "card_no_", "--", "a|<b>", "x_u0041_", "PER"]
    spans = [(2 * i, 2 * i + 1, label) for i, label in enumerate(labels)]
    seqtag.write([seqtag.Document("a b c d e f g h", entities=spans)], "out", format="brat")
    used = {line.split()[1] for line in Path("out/1.ann").read_text("utf-8").splitlines()}
    assert len(used) == len(labels) and all(re.fullmatch(r"\w[\w-]*", t, re.ASCII) for t in used)
    assert used < set(Path("out/annotation.conf").read_text().splitlines())
    assert "_u4EBA__u540D_ | 人名\n" in Path("out/visual.conf").read_text("utf-8")
    assert [label for label, _ in found(seqtag.read("out"))] == labels


def test_brat_reads_a_pair_or_a_folder(write):
    write("Ines\nKade saw east and west Graz.", "notes/sub/a.txt")
    spans = "T1\tPER 0 4;5 9\tInes Kade\nT2\tLOC 14 18;28 32\teast Graz\n"
    path = write(
        spans + "R1\tSaw Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsure\n", "notes/sub/a.ann"
    )
    wanted = [("PER", "Ines\nKade"), ("LOC", "east"), ("LOC", "Graz")]
    assert found(seqtag.read(path)) == wanted
    (
        write("Nobody came.", "notes/b.txt"),
        write("", "notes/b.ann"),
        write("Not seen.", "notes/c.txt"),
    )
    corpus = seqtag.read("notes")
    assert (found(corpus), [s.document.id for s in corpus]) == (wanted, ["b.txt", "sub/a.txt"])
    assert "1 text(s) with no .ann file left out" in corpus.notes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ann", "\nT1\tPER 0 4\tOtto\n", "a.ann, line 2: .*should be 'Otto'"),
        ("a.ann", "T1\tPER zero\n", "a.ann, line 1: .*no brat annotation"),
        ("b.ann", "", "b.txt"),
        ("b", lines({"text": "Hi", "label": [[0, 9, "X"]]}), "line 1: .*not inside its text"),
        ("b", lines({"text": "Hi", "label": [[0, 2, 7]]}), "line 1: .*a label's name"),
        ("b", json.dumps([task(annotation(), data={"text": "Hi"})]), "record 1: .*not inside"),
        ("b", json.dumps([task(annotation(), data={"a": "x", "b": "y"})]), "`text_column`"),
        ("b", "1|t|Hi\n1|a|Ho\n2\t0\t2\tHi\tX\n", "line 3: .*does not follow its title"),
        ("b", "1|t|Hi\n1|a|Ho\n1 0 2 Hi X\n", "line 3: .*tabs"),
    ],
)
def test_a_fault_is_named(write, name, content, message):
    write(TEXT, "a.txt")
    with pytest.raises(UserError, match=message):
        seqtag.read(write(content, name))


@pytest.fixture
def gold(write):
    record = {"id": "n/1", "desk": "city", "text": TEXT + "  ", "entities": OBJECTS}
    return seqtag.read(write(lines(record)))


@pytest.fixture
def guessed(gold):
    first = [gold[0].entity("PER", 1, 3, 0.75), gold[0].entity("LOC", 4, 5, 0.5)]
    return [dataclasses.replace(s, entities=e) for s, e in zip(gold, (first, []), strict=True)]


@pytest.mark.parametrize(
    "format", ["label_studio", "doccano", "prodigy", "documents", "pubtator", "brat", "spacy"]
)
def test_labels_make_the_round_trip(gold, format):
    path = "out"
    if format == "spacy":
        path += f".{pytest.importorskip('spacy').__name__}"
    seqtag.write(gold, path, format=format)
    corpus = seqtag.read(path)
    [document] = documents_of(corpus)
    assert (corpus.format, corpus, document.text) == (format, gold, TEXT + "  ")
    assert document.id == ("n_1.txt" if format == "brat" else "n/1")
    assert document.fields == ({} if format in ("brat", "pubtator") else {"desk": "city"})


@pytest.mark.parametrize("format", ["label_studio", "prodigy"])
def test_guesses_are_never_read_as_labels(guessed, format):
    seqtag.write(guessed, "out", format=format)
    with pytest.raises(UserError, match="no finished annotation"):
        seqtag.read("out")
    assert [document.text for document in documents_of(stream("out"))] == [TEXT + "  "]


def test_guesses_are_written_as_each_tool_takes_them(guessed):
    def written(format):
        seqtag.write(guessed, format, format=format)
        return json.loads(Path(format).read_text("utf-8"))

    [prediction] = written("label_studio")[0]["predictions"]
    assert [r["value"] for r in prediction["result"]] == regions(SPANS)
    assert (prediction["score"], prediction["result"][0]["score"]) == (0.5, 0.75)
    record = written("doccano")
    assert (record["label"], record["predicted_by"]) == (
        [[3, 12, "PER"], [18, 22, "LOC"]],
        "ssd-tf",
    )
    record = written("prodigy")
    span = record["spans"][0]
    words = record["tokens"][span["token_start"] : span["token_end"] + 1]
    assert ([word["text"] for word in words], span["score"]) == (["Ines", "Kade"], 0.75)
    seqtag.write(guessed, "a.ann")
    assert (
        Path("a.ann").read_text("utf-8").startswith("T1\tPER 2 11\tInes Kade\n#1\tAnnotatorNotes")
    )


def test_brat_replaces_no_text_and_no_folder(write, gold):
    write("Another text.", "notes/a.txt")
    for path in ("notes/a.ann", "notes"):
        with pytest.raises(UserError, match="exists"):
            seqtag.write(gold, path, format="brat")
    assert [path.read_text() for path in Path("notes").iterdir()] == ["Another text."]


def test_a_part_of_a_document_is_not_written_as_all_of_it(gold):
    seqtag.write([gold[1], Sentence(["Graz"], ["B-LOC"])], "out", format="documents")
    assert Path("out").read_text("utf-8") == lines(
        {"id": "n/1", "desk": "city", "text": "It was late.", "text_start": 23, "entities": []},
        {
            "id": 2,
            "text": "Graz",
            "entities": [{"label": "LOC", "text": "Graz", "start": 0, "end": 4}],
        },
    )


@pytest.mark.parametrize("format", ["label_studio", "doccano", "prodigy", "documents"])
@pytest.mark.parametrize("labelled", [True, False])
def test_a_part_comes_back_with_its_place(gold, format, labelled):
    seqtag.write(gold[1:], "out", format=format)
    [part] = documents_of(seqtag.read("out", format=format, labelled=labelled, unchecked="keep"))
    assert (part.id, part.text_start, part.text) == ("n/1", 23, "It was late.")


def test_a_docbin_that_spacy_made(write):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    doc, unlabelled = nlp(TEXT), nlp("Graz was not looked at.")
    doc.ents = [doc.char_span(*span) for span in SPANS]
    doc.spans["sc"] = [doc.char_span(12, 16, "ACT")]
    spacy.tokens.DocBin(docs=[doc, unlabelled]).to_disk("a.spacy")
    spacy.tokens.DocBin(docs=[doc]).to_disk("b.spacy")
    corpus = seqtag.read("a.spacy")
    assert (found(corpus), len(corpus)) == (WANTED, 2)
    assert found(seqtag.read("b.spacy", tag_column="sc")) == [("ACT", "left")]
    with pytest.raises(UserError, match="not a DocBin"):
        seqtag.read(write("Ines B-PER\n", "c.spacy"))


ON_A_PAGE = {"start": "/p[1]", "end": "/p[1]", "hypertextlabels": ["PER"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(task({"result": [{"type": "hypertextlabels", "value": ON_A_PAGE}]})), "on HTML"),
        (lines(MIN | {"label": [ON_A_PAGE]}), "on HTML"),
        (lines(task(annotation([]), data={"text": "/data/upload/1/a b.txt"})), "only the address"),
        (lines(task(annotation(), data={"text": "s3://notes/2020/first.txt"})), "only the address"),
        (EXPORTS["label_studio, CSV"].replace("}]", ""), "line 2: the spans .* are cut short"),
        (lines({"text": TEXT, "label": [[2, 5, "A"], [7, 10, "B"], [17, 20, "C"]]}), "inclusive"),
    ],
)
def test_spans_that_would_be_misread_are_refused(write, content, cause):
    with pytest.raises(UserError, match=cause):
        seqtag.read(write(content), labelled=None)


def test_names_without_their_one_ending_have_no_inclusive_ends(write):
    record = {"text": "Annas Bos Evas", "label": [[0, 4, "P"], [6, 8, "P"], [10, 13, "P"]]}
    assert found(seqtag.read(write(lines(record)))) == [("P", "Anna"), ("P", "Bo"), ("P", "Eva")]


def test_a_choice_about_a_span_is_no_other_span(write):
    choice = {"type": "choices", "value": {"start": 2, "end": 11, "choices": ["sure"]}}
    path = write(lines(task({"result": [*annotation()["result"], choice]})))
    assert found(seqtag.read(path)) == WANTED


def test_brat_may_count_crlf_as_one_in_a_span_of_several_pieces(write):
    write("A\r\nB\r\nInes\r\nKade saw east and west Graz.", "a.txt")
    path = write("T1\tPER 4 8;9 13\tInes Kade\nT2\tLOC 18 22;32 36\teast Graz\n", "a.ann")
    assert found(seqtag.read(path)) == [("PER", "Ines\r\nKade"), ("LOC", "east"), ("LOC", "Graz")]
