import numpy as np
import pytest

from seqtag.text import schemes
from ssd_tf.inputs.label_matching import match

SOURCE = schemes.tag_set([["B-PER", "B-LOC", "B-ORG"]])


def matched(pairs, label_map=None):
    """`pairs` lists what the source's model said of an entity, and what the target calls it."""
    predicted, gold = ([["O", f"B-{p[i]}" if p[i] else "O"] for p in pairs] for i in (0, 1))
    tags = schemes.tag_set([*gold, [f"B-{name}" for name in label_map or {}]])
    return match(SOURCE, tags, predicted, gold, label_map or {})


def found(matching):
    return {name: (pair["source"], pair["by"]) for name, pair in matching.pairs.items()}


def chance(matching, source, target):
    return matching.matrix[matching.source_tags.index(source), matching.target_tags.index(target)]


def test_a_map_comes_first_then_names_in_any_case_then_predictions():
    matching = matched([("PER", "per"), ("LOC", "city"), ("ORG", "firm")], {"firm": "ORG"})
    wanted = {"city": ("LOC", "predictions"), "firm": ("ORG", "map"), "per": ("PER", "name")}
    assert found(matching) == wanted
    assert (matching.agreement, matching.novelty) == (1, 0.05)


def test_one_source_type_is_shared_among_several_by_their_counts():
    matching = matched([("PER", "singer")] * 7 + [("PER", "politician")] * 2)
    assert {source for source, _ in found(matching).values()} == {"PER"}
    assert chance(matching, "B-PER", "B-singer") == pytest.approx(7.5 / 10, abs=0.01)
    assert chance(matching, "I-PER", "I-politician") == pytest.approx(2.5 / 10, abs=0.01)
    assert chance(matching, "B-PER", "I-singer") < 1e-6
    np.testing.assert_allclose(matching.matrix.sum(axis=1), 1, rtol=1e-6)


def test_a_source_type_that_the_target_lacks_becomes_o_unless_the_map_keeps_it():
    pairs = [("PER", "PER"), ("LOC", None)]
    assert chance(matched(pairs), "B-LOC", "O") > 0.99
    assert chance(matched(pairs), "I-ORG", "O") > 0.99
    assert chance(matched(pairs, {"ORG": "ORG"}), "I-ORG", "I-ORG") > 0.99


def test_renamed_types_pair_off_though_a_rare_one_misleads():
    pairs = [("PER", "a")] * 6 + [("LOC", "b")] * 6 + [("LOC", "c")]
    assert [source for source, _ in found(matched(pairs)).values()] == ["PER", "LOC", "ORG"]


def test_a_type_that_the_source_never_finds_has_no_match_and_learns_freely():
    matching = matched([("PER", "PER")] + [(None, "gene")] * 5)
    assert found(matching)["gene"] == (None, None)
    assert (matching.agreement, matching.novelty) == (pytest.approx(2 / 7), 1)


def test_the_evidence_overrules_a_wrong_map_and_says_so(caplog):
    pairs = [("PER", "PER"), ("LOC", "LOC"), ("ORG", "ORG")] * 4
    matching = matched(pairs, {"PER": "LOC", "LOC": "PER"})
    assert found(matching) == {
        "LOC": ("LOC", "predictions"),
        "ORG": ("ORG", "name"),
        "PER": ("PER", "predictions"),
    }
    assert "scores 100 F1 on the target" in caplog.text


def test_parts_of_speech_are_matched_tag_by_tag():
    matching = match(["DT", "NN", "VB"], ["NOUN", "VB"], [["NN", "VB"]], [["NOUN", "VB"]], {})
    assert found(matching) == {"NOUN": ("NN", "predictions"), "VB": ("VB", "name")}
    np.testing.assert_allclose(matching.matrix, [[0.5, 0.5], [1, 0], [0, 1]], atol=0.01)
