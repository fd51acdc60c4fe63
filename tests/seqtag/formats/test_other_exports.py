"""WebAnno, GLiNER, Presidio and Argilla are read, and spans that cannot be read are refused."""

import json

import pytest

import seqtag
from seqtag import UserError
from tests.seqtag.formats.streamed import streamed
from tests.seqtag.formats.test_annotation_tools import OBJECTS, SPANS, TEXT, WANTED, found, lines

WORDS = ["🌧", "Ines", "Kade", "left", "Graz", ".", "It", "was", "late", "."]
ARGILLA = {"text": TEXT, "tokens": WORDS, "annotation": OBJECTS, "status": "Validated"}
PRESIDIO = [{"start_position": a, "end_position": b, "entity_type": c} for a, b, c in SPANS]
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value

#Text=🌧 Graz Glass left.
1-1\t0-2\t🌧\tX\t_\t_\t
1-2\t3-7\tGraz\tN\t*[1]|*[2]\tMY\\_ORG[1]|LOC[2]\t
1-3\t8-13\tGlass\tN\t*[1]\tMY\\_ORG[1]\t
1-4\t14-18\tleft\tV\t_\t_\t
1-5\t18-19\t.\tX\t_\t_\t

#Text=Ex-Linz Wels
2-1\t20-27\tEx-Linz\tN\t_\t_\t
2-1.1\t23-27\tLinz\t_\t*\tLOC\t
2-2\t28-32\tWels\tN\t*\tLOC\t
"""


@pytest.mark.parametrize(
    ("format", "record"),
    [
        ("gliner", {"tokenized_text": WORDS, "ner": [[1, 2, "PER"], [4, 4, "LOC"]]}),
        ("presidio", {"full_text": TEXT, "spans": PRESIDIO}),
        ("argilla", ARGILLA),
    ],
)
def test_records_need_no_flag(write, format, record):
    for content in lines(record), json.dumps([record], indent=1):
        corpus = seqtag.read(write(content), labelled=None)
        assert (corpus.format, found(corpus)) == (format, WANTED)
        assert [token for s in streamed(write(content)) for token in s.tokens] == WORDS


def test_argilla_gives_only_finished_annotations(write):
    others = [{"status": "Discarded"}, {"status": "Default"}]
    others += [{"annotation": None, "prediction": OBJECTS}]
    corpus = seqtag.read(write(lines(ARGILLA, *(ARGILLA | other for other in others))))
    assert (found(corpus), len(corpus.documents)) == (WANTED, 1)


def test_webanno_has_stacked_spans_and_parts_of_tokens(write):
    corpus = seqtag.read(write(WEBANNO, "a.tsv"))
    assert [s.text for s in corpus] == ["🌧 Graz Glass left.", "Ex-Linz Wels"]
    places = [("LOC", name) for name in ("Graz", "Linz", "Wels")]
    assert found(corpus) == [("MY_ORG", "Graz Glass"), *places]
    assert ("V", "left") in found(seqtag.read(write(WEBANNO), tag_column="POS"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WEBANNO.replace("*\tLOC", "*\t*"), "line 14: a span has no type"),
        (WEBANNO.replace("\tV\t_\t_", "\tV"), "line 9: the row has fewer cells"),
        (WEBANNO.replace("23-27", "23-29"), "line 14: 'Linz' is not inside"),
        (WEBANNO.replace("de.tudarmstadt", "custom"), "POS.PosValue, NamedEntity"),
        (WEBANNO * 2, "line 16: a file must hold one document"),
        (lines({"tokenized_text": ["Graz"], "ner": [[0, 1, "LOC"]]}), "line 1: .* end is included"),
        (lines({"full_text": TEXT, "spans": [PRESIDIO[0] | {"entity_value": "Bo"}]}), "be 'Bo'"),
        (lines({"text": "Hi"}, {"text": TEXT, "marks": OBJECTS}), "line 2: 'marks' holds spans"),
        (lines({"text": TEXT, "answers": {"ner": [{"value": SPANS}]}}), "'answers' holds spans"),
        (lines({"tokens": WORDS, "entities": [{"type": "X", "start": 1}]}), "'entities' holds"),
        (f'id,text,marks\n1,Ines Kade left,"{SPANS}"\n', "line 2: 'marks' holds spans"),
        (f'id,text,marks\n1,Ines Kade left,"{OBJECTS}"\n', "line 2: 'marks' holds spans"),
    ],
)
def test_spans_that_cannot_be_read_are_refused(write, content, cause):
    with pytest.raises(UserError, match=cause):
        seqtag.read(write(content), labelled=None)


def test_other_fields_are_no_spans_and_tagging_passes_spans_on(write):
    event = {"type": "talk", "start": "2020-01-02"}
    assert len(seqtag.read(write(lines({"text": "Hi", "event": event})), labelled=None)) == 1
    [sentence] = streamed(write(lines({"text": TEXT, "marks": OBJECTS})))
    assert sentence.document.fields == {"marks": OBJECTS}
