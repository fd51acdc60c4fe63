import json
import math

import pytest

import seqtag
import ssd_tf
from seqtag import Sentence, UserError
from seqtag.rules.rule_files import read_rules
from seqtag.tagging.gazetteer import Gazetteer

CRF = {"method": "crf", "preset": "smoke", "word_shape": "on"}
NAMES = [("St. Olav", "LOC"), ("Lee, Ada", "PER"), ("Zoë", "per")]


def read_names(path, types):
    return [(rule.text, rule.label) for rule in read_rules(path, types)]


def test_the_longest_name_matches_however_it_is_split():
    names = Gazetteer.of([("New York", "LOC"), ("New York Times", "ORG"), ("St. Olav", "LOC")])
    tokens = ["the", "New", "York", "Times", "in", "st", ".", "olav", "New"]
    assert list(names.matches(tokens)) == [(("ORG", 1, 4), True), (("LOC", 5, 8), False)]


@pytest.mark.parametrize(("tag", "odds"), [("B-PER", 202.4 / 1.6), ("O", 2.4 / 201.6)])
def test_a_list_counts_for_as_much_as_the_labels_bear_it_out(tag, odds):
    weighed = Gazetteer.of([("Will", "PER")]).weighed_on([Sentence(["Will"], [tag])] * 200)
    assert weighed.bonuses[1] == pytest.approx(max(0, 4 + math.log(odds)))


def test_it_settles_doubts_yields_to_clear_evidence_and_stays_with_the_model(corpora):
    text = [["Zuvu", "."], ["The", "council", "met", "on", "Tuesday", "without", "Zoboson", "."]]
    names = {"Zuvu": "org", "met": "LOC", "Zuvu Inn": "hotel"}
    plain, listed = (
        ssd_tf.train(target=corpora["source"], gazetteer=g, **CRF) for g in (None, names)
    )
    assert plain.tag(text)[0] != listed.tag(text)[0] == ["B-ORG", "O"]
    assert listed.tag(text)[1][2] == "O"
    listed.save("model")
    adapted = ssd_tf.train(target=corpora["source"], init_from="model", preset="smoke")
    adapted.save("adapted")
    for tagger, folder in ((listed, "model"), (adapted, "adapted")):
        found = [[s.entities for s in t.annotate(text)] for t in (tagger, ssd_tf.load(folder))]
        assert found[0] == found[1]
        assert ssd_tf.load(folder).gazetteer == listed.gazetteer


@pytest.mark.parametrize(
    "content",
    [
        "St. Olav\tLOC\nLee, Ada\tPER\nZoë\tper",
        'name,type\r\nSt. Olav, LOC\r\n\r\n"Lee, Ada",PER\r\nZoë,per,,\r\n',
        "Our names\nType;Name\nLOC;St. Olav\n;\nPER;Lee, Ada\nper;Zoë\n".encode("utf-16"),
        'id,name,type,source\n1,St. Olav,LOC,atlas\n2,"Lee, Ada",PER,\n3,Zoë,per,staff\n',
        "".join(json.dumps({"label": label, "pattern": name}) + "\n" for name, label in NAMES),
    ],
)
def test_a_list_reads_the_same_as_people_save_it(write, content):
    assert read_names(write(content), ["LOC", "PER"]) == NAMES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Oslo,LOC\nLee, Ada,PER\n", "line 2: .* in quotes"),
        ("Oslo\tLOC\nLima\n", "line 2: 'Lima' is not a name and a type"),
        ("Lima\nOslo\tLOC\nPune\tLOC\n" + "Ada\n", "line 4"),
        ("Oslo\nLima\n", "no line of a name and a type.*LOC, PER"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(write, content, message):
    with pytest.raises(UserError, match=message):
        read_names(write(content), ["LOC", "PER"])


def test_no_row_is_taken_for_a_header_because_its_type_is_unknown(corpora, write, caplog):
    names = write("Tromsø,TOWN\nBodø,TOWN\nZuvu,band\n", "names.csv")
    assert [name for name, _ in read_names(names, ["band"])] == ["Tromsø", "Bodø", "Zuvu"]
    ssd_tf.train(target=corpora["dev"], gazetteer=names, **CRF)
    assert "2 of the gazetteer's names are left out" in caplog.text
    assert "'TOWN' (as for 'Tromsø')" in caplog.text


@pytest.mark.parametrize("token", ["O’Hára", "O'Ha\u0301ra", "O'Há\xadra", "O'Há-\nra"])
def test_a_name_matches_in_any_form_that_the_model_reads_alike(token):
    assert list(Gazetteer.of([("O'Hára", "PER")]).matches(["to", token])) == [(("PER", 1, 2), True)]


def test_names_that_cannot_be_used_are_counted_or_refused(corpora, caplog):
    ssd_tf.train(target=corpora["dev"], gazetteer=[("a", "band"), ("b", "gene")], **CRF)
    assert "1 of the gazetteer's names are left out" in caplog.text
    for names, message in (({"b": "gene"}, "no name of the types"), (["ab"], "needs pairs")):
        with pytest.raises(UserError, match=message):
            ssd_tf.train(target=corpora["dev"], gazetteer=names, **CRF)
    with pytest.raises(UserError, match="tag single tokens"):
        ssd_tf.train(target=[seqtag.Sentence(["a", "b"], ["N", "V"])] * 9, gazetteer={"a": "N"})
