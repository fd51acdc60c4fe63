"""A score that a command prints is the score of what its user will get on new text."""

import itertools
import json
import random
import re
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from seqtag import Document, Gap, Sentence
from seqtag.evaluation.calibration import confidence_scores
from ssd_tf.labelling.learning_curve import learning_curve

CRF = {"method": "crf", "preset": "smoke"}


def names(count, seed):
    chance = random.Random(seed)
    syllables = [a + b for a in "bdfglmnprstv" for b in "aeiou"]
    return ["".join(chance.choices(syllables, k=3)).title() for _ in range(count)]


def labelled(text, name, label):
    return Document(text, entities=[(*found.span(), label) for found in re.finditer(name, text)])


def letters(count, seed):
    """Only a letter's first line says what its name is, so the rest is right only from memory.

    The names are in lower case, since one with a capital would be found wherever it recurs.
    """
    lines = ["We saw {} there.", "Ask about {} soon.", "So {} it is.", "Nobody likes {} much."]
    kinds = [("The ship {} sailed.", "SHIP"), ("The horse {} won.", "HORSE")]
    return [
        labelled("\n".join([first, *lines]).replace("{}", name), name, label)
        for name, (first, label) in zip(map(str.lower, names(count, seed)), itertools.cycle(kinds))
    ]


def compounds(count, seed):
    chance = random.Random(seed)
    return [
        labelled(f"Our {name}-{chance.choice(['owned', 'built'])} van left.", name, "PLACE")
        for name in names(count, seed)
    ]


def save(documents, name, format="doccano"):
    seqtag.write(documents, name, format=format)
    return name


def scores(cli, *flags):
    return json.loads(cli("evaluate", *flags, "--json").out)


@pytest.mark.parametrize("format", ["doccano", "conll"])
@pytest.mark.parametrize("how", ["cross_validation", "dev", "curve"])
def test_the_training_score_is_that_of_new_documents(format, how):
    file = save(letters(60, 0), "letters", format)
    tagger = ssd_tf.train(target=file, folds=3 if how == "cross_validation" else None, **CRF)
    printed = tagger.summary.get("cross_validation", {}).get("scores", tagger.summary["dev"])["f1"]
    if how == "curve":
        printed = learning_curve(target=file, folds=3, points=2, **CRF).overall.scores[-1].value
    new, remembered = (tagger.evaluate(letters(60, seed))["f1"] for seed in (1, 0))
    assert remembered > 90 and new < 70
    assert printed == pytest.approx(new, abs=12)


def test_evaluate_scores_what_tag_finds_and_the_gold_cuts_no_token(cli):
    whole = [
        labelled(d.text.replace("-", " "), d.entities[0].text, "PLACE") for d in compounds(30, 0)
    ]
    ssd_tf.train(target=whole, **CRF).save("model")
    gold = save(compounds(10, 1), "gold")
    cli(
        "tag", "--model_dir=model", f"--input={gold}", "--output=found", "--output_format=documents"
    )
    for system in "--model_dir=model", "--predicted=found":
        assert scores(cli, f"--gold={gold}", system)["f1"] == 0
    assert ssd_tf.load("model").evaluate(seqtag.read(gold))["f1"] == 0


@pytest.mark.parametrize("as_columns", [False, True])
def test_a_model_that_is_taught_part_of_a_word_finds_it_in_raw_text(cli, write, as_columns):
    taught, new = compounds(30, 0), compounds(10, 1)
    rows = "Our O\n{} B-PLACE\n- O\nowned O\nvan O\nleft O\n. O\n\n"
    columns = write("".join(rows.format(d.entities[0].text) for d in taught), "columns")
    target = columns if as_columns else save(taught, "export")
    cli("train", f"--target={target}", "--method=crf", "--preset=smoke", "--model_dir=model")
    raw = write("\n".join(document.text for document in new))
    table = cli(
        "tag", "--model_dir=model", f"--input={raw}", "--output_format=entities", "--language=en"
    )
    found = [row.split(",")[4] for row in table.out.splitlines()[1:]]
    assert found == [document.entities[0].text for document in new]
    assert scores(cli, f"--gold={save(new, 'gold')}", "--model_dir=model")["f1"] == 100


@pytest.mark.parametrize("gold_as", ["doccano", "documents", "prodigy", "label_studio", "jsonl"])
@pytest.mark.parametrize(
    "found_as", ["documents", "doccano", "prodigy", "label_studio", "jsonl", "conll"]
)
def test_the_predictions_are_scored_and_not_the_gold_that_came_along(
    cli, crf_model, gold_as, found_as
):
    gold = [
        Document("we thank the crew", entities=[(9, 17, "TEAM")]),
        Document("fine", entities=[]),
    ]
    file = save(gold, "gold.jsonl", gold_as)
    cli(
        "tag",
        f"--model_dir={crf_model}",
        f"--input={file}",
        "--output=found",
        f"--output_format={found_as}",
    )
    found = scores(cli, f"--gold={file}", "--predicted=found")
    assert (found["recall"], found["support"]) == (0, 1)


def test_a_file_of_outer_spans_misses_the_inner_ones(cli):
    spans = [(0, 14, "ORG"), (0, 9, "LOC")]
    save([Document("Port Ness Bank", entities=spans)], "gold")
    save([Document("Port Ness Bank", entities=spans[:1])], "found", "conll")
    found = scores(cli, "--gold=gold", "--predicted=found")
    assert (found["precision"], found["recall"], found["mistakes"]) == (100, 50, {"missed": 1})


def error_on_new_text(tagger):
    return confidence_scores(tagger.compare(letters(60, 1)))["calibration_error"]


def test_text_that_was_trained_on_is_named_and_never_calibrates(cli):
    file = save(letters(60, 0), "letters")
    flags = f"--target={file}", f"--dev={file}", "--method=crf", "--preset=smoke"
    assert "trained on 100% of these" in cli("train", *flags, "--model_dir=model").out
    save(letters(15, 0) + letters(45, 2), "mixed")
    said = cli("evaluate", "--gold=mixed", "--model_dir=model").out
    rest = scores(cli, f"--gold={save(letters(45, 2), 'new')}", "--model_dir=model")
    assert (
        f"trained on 75 of these sentences (25.0%). On the others it scores {rest['f1']:.2f}"
        in said
    )
    assert rest["trained_on"]["sentences"] == 0

    tagger = ssd_tf.load("model")
    calibrated = error_on_new_text(tagger)
    with pytest.raises(seqtag.UserError, match="trained on all of this text"):
        tagger.calibrate(letters(60, 0))
    tagger.calibrate(letters(45, 2))
    alone = tagger.calibrator
    tagger.calibrate(letters(60, 0) + letters(45, 2))
    assert tagger.calibrator == alone
    tagger.trained_on = None
    tagger.calibrate(letters(60, 0))
    assert calibrated < error_on_new_text(tagger) / 2


def test_an_adapted_model_remembers_what_the_first_was_trained_on():
    first = ssd_tf.train(target=letters(10, 0), dev=letters(2, 1), **CRF)
    second = ssd_tf.train(init_from=first, target=letters(10, 2), dev=letters(2, 1), preset="smoke")
    assert second.evaluate(letters(10, 0) + letters(10, 3))["trained_on"]["share"] == 50


@pytest.mark.costly
def test_with_no_folds_and_for_a_student_with_no_dev_the_confidences_are_calibrated():
    teacher = ssd_tf.train(
        target=letters(96, 0), folds=0, encoder="none", preset="smoke", rounds=30, rare_dropout=0
    )
    assert teacher.summary["dev"] is None
    assert teacher.evaluate(letters(96, 0))["trained_on"]["share"] == 100
    text = [Document(letter.text) for letter in letters(400, 5)]
    student = ssd_tf.distil(
        teacher=teacher, unlabelled=text, preset="smoke", temperature=0.05, least_steps=300
    )
    for tagger in student, teacher:
        calibrated, tagger.calibrator = error_on_new_text(tagger), None
        assert calibrated < error_on_new_text(tagger) / 2


def test_a_partly_labelled_sentence_teaches_nothing_false(caplog):
    gapped = [Document(d.text, entities=[], gaps=[Gap(0, 12)]) for d in compounds(90, 2)]
    with caplog.at_level("INFO"):
        tagger = ssd_tf.train(target=compounds(20, 0) + gapped, dev=compounds(5, 3), **CRF)
    assert tagger.evaluate(compounds(10, 1))["f1"] == 100
    assert "90 partly labelled sentence(s)" in caplog.text


def test_green_counts_what_is_right_and_every_mistake_is_shown_with_its_file(cli):
    gold = [Sentence([f"w{i}", "x"], ["B-A", "I-A"]) for i in range(43)]
    found = [Sentence(s.tokens, s.tags if i < 3 else ["B-A", "O"]) for i, s in enumerate(gold)]
    files = save(gold, "gold.conll", None), save(found, "found.conll", None)
    cli("evaluate", f"--gold={files[0]}", f"--predicted={files[1]}", "--report=errors.html")
    page = Path("errors.html").read_text()
    assert re.findall(r'<td class="right">(\w+)', page) == ["3"]
    [group] = re.findall(r'<td class="wrong"><a href="#(\w+)"[^>]*>40</a>', page)
    places = re.findall(r"gold\.conll, line (\d+)", page.partition(f'id="{group}"')[2])
    assert list(map(int, places)) == list(range(10, 130, 3))
