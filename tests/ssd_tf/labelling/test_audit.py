import doctest
import functools
import itertools

import numpy as np
import pytest

import seqtag
from seqtag import Sentence
from seqtag.tagging import decoding
from seqtag.tagging.decoding import CRFScores
from ssd_tf.labelling import audit, audit_conflicts, learning_curve, learning_curve_scores
from ssd_tf.methods import single
from tests.conftest import ROOT

PEOPLE = ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn"]
PLACES = ["Oslo", "Lima", "Pune", "Kyiv", "Graz"]


def trips(tags="B-PER I-PER O O B-LOC"):
    return [
        Sentence([person, "Lee", "flew", "to", place], tags.split())
        for person, place in itertools.product(PEOPLE, PLACES)
    ]


@pytest.mark.parametrize("module", [audit, audit_conflicts, learning_curve, learning_curve_scores])
def test_the_examples_give_what_they_show(module):
    failed, attempted = doctest.testmod(module, extraglobs={"seqtag": seqtag}, verbose=False)
    assert attempted and not failed


def test_each_kind_of_error_is_found_with_its_correction(caplog):
    sentences = [Sentence([], []), *trips()]
    sentences[3].tags[4] = "B-PER"
    sentences[9].tags[:2] = "O", "O"
    sentences[15].tags[1] = "O"
    sentences[21].tags[2] = "B-LOC"
    sentences[27].tags[4] = "B-LCO"  # No model that scores it has seen this type.
    assert sorted(suspect[:4] for suspect in audit.audit(sentences)) == [
        (3, 4, 5, ["B-LOC"]),
        (9, 0, 2, ["B-PER", "I-PER"]),
        (15, 0, 2, ["B-PER", "I-PER"]),
        (21, 2, 3, ["O"]),
        (27, 4, 5, ["B-LOC"]),
    ]
    assert "only 30 distinct sentences" in caplog.text


def test_a_token_level_task():
    sentences = trips("NNP NNP VBD IN NNP")
    sentences[4].tags[2] = "IN"
    assert [suspect[:4] for suspect in audit.audit(sentences)] == [(4, 2, 3, ["VBD"])]
    assert audit_conflicts.inconsistent_names(sentences) == []


def test_copies_of_a_wrong_sentence_do_not_vouch_for_each_other():
    wrong = Sentence(["Gus", "Lee", "flew", "to", "Bern"], ["B-PER", "I-PER", "O", "O", "O"])
    assert {each.sentence for each in audit.audit(trips() + [wrong] * 5)} >= set(range(30, 35))


def test_an_error_late_in_a_sentence_of_several_windows():
    first, second = trips()[:2]
    long = Sentence(first.tokens * 60 + second.tokens, first.tags * 60 + second.tags[:4] + ["O"])
    assert [each[:4] for each in audit.audit([long, *trips()])] == [(0, 304, 305, ["B-LOC"])]


def test_the_score_adds_the_models_log_odds_to_those_of_the_words_other_uses():
    sentences = [Sentence(["Oslo"], [tag]) for tag in ("O", "B-LOC", "B-LOC")]
    scores = CRFScores(np.array([[*np.log([0.2, 0.8]), decoding.ILLEGAL]]), np.zeros((1, 3, 3)))
    [suspect] = audit.rank(sentences, [audit.Prediction(i, scores) for i in range(3)])
    assert suspect.score == pytest.approx(np.log(0.8 / 0.2) + np.log(2.5 / 0.5))


def test_too_few_sentences_are_not_called_clean(caplog):
    assert audit.audit(trips()[:19] * 3) is None
    assert "19 distinct" in caplog.text


def test_labels_that_are_all_in_one_fold(caplog):
    sentences = trips("O O O O O")
    with pytest.raises(seqtag.UserError, match="nothing to learn"):
        audit.audit(sentences)
    sentences[0].tags[0] = "B-PER"
    assert 0 not in [each.sentence for each in audit.audit(sentences)]
    assert "Every label is in one fold" in caplog.text


def test_a_word_that_is_seldom_a_name_or_is_inside_a_longer_one_is_no_conflict():
    rows = [("May", "B-PER"), ("May", "O"), ("May", "O"), ("York", "B-LOC")]
    rows.append(("York Times", "B-ORG I-ORG"))
    sentences = [Sentence(text.split(), tags.split()) for text, tags in rows]
    assert audit_conflicts.inconsistent_names(sentences) == []


@pytest.mark.slow
def test_an_encoder_can_judge(monkeypatch):
    fit, methods = single.fit, []

    def spy(job, plan):
        tagger = fit(job, plan)
        methods.append((tagger.method, bool(tagger.summary["encoder"])))
        return tagger

    monkeypatch.setattr(single, "fit", spy)
    monkeypatch.setattr(audit, "request_for", functools.partial(audit.request_for, preset="smoke"))
    monkeypatch.setattr(audit, "_FOLDS", 2)
    sentences = trips()
    sentences[3].tags[4] = "B-LCO"
    suspects = audit.audit(sentences, encoder=str(ROOT / "tests/stored/encoders/roberta"))
    assert 3 in [each.sentence for each in suspects]
    assert methods == [("in_domain_plus", True)] * 2
