import numpy as np
import pytest

import seqtag
import ssd_tf
from seqtag import Document, Entity, UserError
from seqtag.evaluation.visibility import visible
from seqtag.rules.rule_set import Rules
from seqtag.tagging import decoding
from seqtag.tagging.doubts import Doubt
from seqtag.tagging.redaction import Redaction
from seqtag.tagging.search import Search
from seqtag.text.schemes import Span

# What the stand-in model finds, with its confidence. It needs the words before each.
KNOWN = {
    ("Dear ", "Ada Lindqvist"): ("person", 0.9),
    ("Dear ", "Will Okoro"): ("person", 0.9),
    ("at ", "Northwind Paper Ltd"): ("firm", 0.9),
    ("12 ", "Elm Road"): ("address", 0.6),
    ("ask ", "Zuri"): ("person", None),
    ("Lindqvist ", "Berg"): ("person", None),
}


def guess(documents):
    for each in documents:
        places = (
            (each.text.find(a + b) + len(a), b, x)
            for (a, b), x in KNOWN.items()
            if a + b in each.text
        )
        found = [Entity(label, b, None, None, p, i, i + len(b)) for i, b, (label, p) in places]
        yield each.changed(entities=found)


def copies(*documents, rules=None, **options):
    redaction = Redaction(
        Search.of(["O", "B-person", "B-firm", "B-address"], Rules.of(rules)), **options
    )
    given = (Document(each) if isinstance(each, str) else each for each in documents)
    return [copy for _, copy in redaction.copies(given, guess)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("LINDQVIST, Ada", "[person], [person]"),
        ("lindqvist's son and the Lindqvists", "[person]'s son and the [person]"),
        ("Lind-\nqvist, Lind\xadqvist, Lindqvist-led", "[person], [person], [person]-led"),
        ("AdaLindqvist ada_lindqvist2", "[person] [person]_[person]2"),
        ("Adam will pay, says Will", "Adam will pay, says [person]"),
        ("Northwind sells paper. Paper is dear", "[firm] sells paper. Paper is dear"),
        ("ask Zuri. Zuri knows", "ask [person]. [person] knows"),
        ("to 12 Elm Road, 5003 for 40", "to [address] for 40"),
        ("ada@example.org, +44 20 7946 0958", "[email], [phone]"),
        ("4111 1111 1111 1111, 4111 1111 1111 1112", "[card], [number]"),
        ("$12345678 on 2024-02-29", "$12345678 on 2024-02-29"),
    ],
)
def test_every_form_of_a_hidden_name_is_hidden(text, wanted):
    opening = ". Dear Ada Lindqvist at Northwind Paper Ltd. Dear Will Okoro"
    [copy] = copies(text + opening)
    assert copy.text == wanted + ". Dear [person] at [firm]. Dear [person]"


def test_a_pseudonym_is_the_same_for_the_same_name_in_every_document():
    texts = "Dear Will Okoro, Dear Ada Lindqvist Berg, OKORO", "Ada's. Dear Ada Lindqvist"
    assert [copy.text for copy in copies(*texts, style="pseudonym")] == [
        "Dear [person 1], Dear [person 2], [person 1]",
        "[person 2]'s. Dear [person 2]",
    ]


def test_a_name_in_a_later_part_of_a_huge_file_is_hidden_in_the_first():
    parts = Document("Okoro left. ", "a"), Document("Dear Will Okoro", "a", text_start=12)
    assert [copy.text for copy in copies(*parts, Document("Okoro", "b"))] == [
        "[person] left. ",
        "Dear [person]",
        "Okoro",
    ]


def test_never_keeps_a_name_in_view():
    [copy] = copies(
        "Dear Will Okoro. Okoro Road", rules=[{"text": "Okoro Road", "action": "never"}]
    )
    assert copy.text == "Dear [person]. Okoro Road"


def test_nothing_of_the_original_is_left_in_a_copy(caplog):
    fields = {"to": {"Okoro": ["Dear Ada Lindqvist", 2125550147, 3, None]}, "note": "Okoro's"}
    given = Document("Dear Will Okoro, Ada", "okoro-7", fields, [(5, 9, "x")]).changed(file="Okoro")
    [copy] = copies(given, keep_fields=["to"])
    assert (copy.id, copy.text) == ("[person]-7", "Dear [person], [person]")
    assert copy.fields == {"to": {"[person]": ["Dear [person]", "[number]", 3, None]}}
    assert [entity.text for entity in copy.entities] == ["[person]"] * 2
    assert "okoro" not in repr(vars(copy)).lower()
    assert "left out: 'note'" in caplog.text


def test_doubts_are_the_runs_outside_what_was_found_of_the_wanted_types():
    inside = np.array([[0.9, 0], [0.2, 0], [0.1, 0.3], [0.01, 0], [0.2, 0.7]])
    found = [Span("a", 0, 1), Span("b", 4, 5)]
    assert Doubt(0.1).spans(inside, ["a", "b"], found) == [("a", 1, 3)]
    assert Doubt(0.15, ["a"]).spans(inside, ["a", "b"], found) == [("a", 1, 2), ("a", 4, 5)]


def test_a_chain_models_doubts_are_its_marginals_and_change_nothing_that_it_finds(
    crf_model, corpora
):
    tagger, sentences = ssd_tf.load(crf_model), corpora["dev"]
    documents = list(seqtag.text.corpus.documents_of(sentences))
    guessed = list(tagger.guess(documents, doubt=0.05))
    for document, scores in zip(guessed, tagger.tag_scores(sentences), strict=True):
        marked = [tag != "O" for tag in document.sentences[0].tags]
        assert marked == (decoding.marginals(scores)[:, 0] <= 0.95).tolist()
    assert any(entity.confidence is None for each in guessed for entity in each.entities)
    assert list(tagger.search().finished(guessed)) == list(tagger.predict(documents))


def test_a_span_model_has_doubts_too(tiny_primed, corpora):
    tagger, texts = ssd_tf.general(["name"]), [" ".join(s.tokens) for s in corpora["dev"][:9]]
    plain, wary = (list(tagger.guess(map(Document, texts), doubt=x)) for x in (None, 0.01))
    assert any(entity.confidence is None for each in wary for entity in each.entities)
    assert list(tagger.search().finished(wary)) == list(tagger.search().finished(plain))


def test_an_unknown_style_is_refused(crf_model):
    with pytest.raises(UserError, match="Did you mean pseudonym"):
        ssd_tf.load(crf_model).redact(["Hi"], style="pseudonyms")


def test_an_entity_is_visible_if_any_letter_or_digit_of_it_is():
    text = "Ada Lee met Bo Li, of St. Ives today"
    gold = Document(text, entities=[(0, 7, "PER"), (12, 17, "PER"), (22, 30, "LOC")])
    hidden = Document(text, entities=[(4, 11, "x"), (22, 24, "x"), (26, 30, "y")])
    scores = visible([gold], [hidden])
    assert scores["by_type"]["PER"] == {"entities": 2, "wholly": 1, "partly": 1, "share": 100}
    assert [round(scores[key]) for key in ("share", "other_words_hidden")] == [67, 33]
