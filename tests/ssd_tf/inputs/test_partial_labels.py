"""Telling from the counts which types a file was not labelled for."""

import doctest
import random

import pytest

import seqtag
from seqtag import Document, Gap, Sentence, UserError
from seqtag.evaluation import outcomes, scores
from seqtag.text.corpus import documents_of
from seqtag.text.gaps import token_gaps, with_gaps
from seqtag.text.groups import groups
from ssd_tf.inputs import partial_labels
from ssd_tf.inputs.partial_labels import marked

RATES = {"PER": 0.6, "LOC": 0.5, "ORG": 0.4}


def file(name, size, rates=RATES):
    draw = random.Random(f"{name} {size}").random
    return [
        Sentence(
            [f"{name}{i}", "b", "c", "d", "e"],
            [*(f"B-{t}" if draw() < rate else "O" for t, rate in rates.items()), *"OOOOO"][:5],
            file=name,
        )
        for i in range(size)
    ]


def lacking(sentences):
    return [" ".join(sorted(gap.label for gap in token_gaps(s))) for s in sentences]


def test_a_file_of_one_type_is_found_and_named(caplog):
    caplog.set_level("INFO")
    given = file("all", 40) + file("people.conll", 30, {"PER": 0.6})
    found = marked(given, "auto")
    assert lacking(found) == [""] * 40 + ["LOC ORG"] * 30
    [message] = caplog.messages
    assert message.startswith("people.conll has no LOC or ORG") and "`partial_labels`" in message
    assert (found, groups(found)) == (given, groups(given))
    assert not any(lacking(given)) and not any(lacking(marked(given, "off")))
    assert lacking(marked(found, "auto")) == lacking(found) and len(caplog.messages) == 1


def test_a_rare_type_is_lacking_only_if_the_user_says_so_or_a_common_one_is_too():
    full = [Sentence(["Fram"], ["B-SHIP"], file="a"), *file("a", 40)]
    assert not any(lacking(marked(full + file("b", 40), "auto")))
    assert lacking(marked(full + file("b", 40), "on"))[-41:] == [""] + ["SHIP"] * 40
    assert lacking(marked(full + file("b", 40, {"PER": 0.6}), "auto"))[-1] == "LOC ORG SHIP"


def test_entities_in_one_clump_are_weak_evidence():
    ships = [Sentence(["Fram", "b", "c", "d", "e"], ["B-SHIP", *"OOOO"], file="a")] * 10
    clumped = file("a", 40) + ships + file("a", 50)
    spread = random.Random(0).sample(clumped, 100)
    assert not any(lacking(marked(clumped + file("b", 100), "auto")))
    assert lacking(marked(spread + file("b", 100), "auto"))[-1] == "SHIP"


def test_many_small_files_of_one_kind_raise_no_alarm():
    assert not any(lacking(marked([s for i in range(100) for s in file(f"{i}", 3)], "auto")))


@pytest.mark.parametrize("name", [lambda i: "joined", lambda i: f"{i // 2}.ann"])
def test_a_long_run_is_found_in_one_file_or_across_small_ones(name, caplog):
    caplog.set_level("INFO")
    given = file("a", 80) + file("b", 60, {"PER": 0.6})
    found = lacking(marked([s.changed(file=name(i)) for i, s in enumerate(given)], "auto"))
    assert set(found[:70]) == {""} and set(found[80:]) == {"LOC ORG"}
    assert "sentences from" in caplog.messages[0]


def test_text_that_is_marked_as_unlabelled_is_no_evidence():
    blank = with_gaps(file("b", 50, {}), [[Gap()]] * 50)
    assert token_gaps(marked(file("a", 50) + blank, "auto")[-1]) == [Gap(0, 5)]


def test_documents_stay_whole_and_inner_entities_count():
    def view(name, *spans):
        return Document("Oslo Bank shut. Bo left.", entities=spans).changed(file=name).sentences

    given = view("a", (0, 9, "ORG"), (0, 4, "LOC")) + view("b", (0, 9, "ORG"))
    assert [d.gaps for d in documents_of(marked(given, "on"))] == [[], [Gap(label="LOC")]]


def test_tags_of_single_tokens_have_no_gaps():
    given = [Sentence(["a"], ["DT"], file="a"), Sentence(["b"], ["NN"], file="b")]
    assert not any(map(token_gaps, marked(given, "on")))


def test_an_unknown_mode_is_refused():
    with pytest.raises(UserError, match="auto"):
        marked(file("a", 3), "yes")


@pytest.mark.parametrize(("mode", "precision"), [("on", 100), ("off", 75)])
def test_a_guess_of_a_type_that_was_not_labelled_is_not_wrong(mode, precision):
    words, both = ["Ada", "left", "Oslo"], ["B-PER", "O", "B-LOC"]
    given = [Sentence(words, both, file="a"), Sentence(words, ["B-PER", "O", "O"], file="b")]
    gold = marked(given, mode)
    guesses = list(documents_of([Sentence(words, both)] * 2))
    [compared] = outcomes.of_documents(list(documents_of(gold)), guesses)
    for found in scores.scores_of(compared), seqtag.score(gold, [both] * 2):
        assert (found["precision"], found["recall"]) == (precision, 100)
        assert (found["accuracy"] == 100) == (mode == "on")


def test_the_examples_in_the_docstrings():
    failed, attempted = doctest.testmod(partial_labels, extraglobs={"seqtag": seqtag})
    assert attempted and not failed
