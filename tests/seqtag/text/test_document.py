"""A document owns its entities, and its sentences are a view from which they all come back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag import Document, Entity, Gap, UserError
from seqtag.text.corpus import documents_of


def shown(sentences):
    each = (zip(s.tokens, s.tags, strict=True) for s in sentences)
    return " | ".join(" ".join(f"{word}/{tag[0]}" for word, tag in pairs) for pairs in each)


@pytest.mark.parametrize(
    ("text", "spans", "wanted"),
    [
        ("a Graz-born cook", [(2, 6)], "a/O Graz/B -born/O cook/O"),
        ("to Graz now", [(2, 8)], "to/O Graz/B now/O"),
        ("to Graz now", [(3, 7), (3, 7)], "to/O Graz/B now/O"),
        ("to Graz now", [(2, 3)], "to/O Graz/O now/O"),
        ("Graz Opera Ball", [(0, 4), (0, 10)], "Graz/B Opera/I Ball/O"),
        ("Graz Linz", [(0, 4), (5, 9)], "Graz/B Linz/B"),
        ("Upper\nGraz\nnow", [(0, 10)], "Upper/B Graz/I | now/O"),
    ],
)
def test_spans_become_tags(text, spans, wanted):
    assert shown(Document(text, entities=[(*span, "X") for span in spans]).sentences) == wanted


def test_an_uncut_view_has_the_tokens_of_raw_text_and_the_true_offsets():
    [sentence] = Document("a Graz-born cook", entities=[(2, 6, "X")]).view(cut=False)
    assert shown([sentence]) == "a/O Graz-born/B cook/O"
    assert [(e.text, e.start, e.end) for e in sentence.entities] == [("Graz", 2, 6)]


@given(st.text("aB. \n-é🌧'", min_size=1, max_size=30), st.integers(0, 5), st.booleans(), st.data())
def test_any_spans_come_back_exactly_from_the_view(text, start, cut, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = data.draw(st.lists(st.tuples(edges, st.sampled_from("XY")), max_size=5))
    document = Document(text, 1, None, [(*each, label) for each, label in spans], text_start=start)
    words = {(text[a:b].strip(), label) for (a, b), label in spans if text[a:b].strip()}
    assert {(text[e.start : e.end], e.label) for e in document.entities} == words
    view = document.view(cut)
    assert "".join(token for s in view for token in s.tokens) == "".join(text.split())
    [whole] = documents_of(view)
    assert [e.span for e in whole.entities] == [e.span for e in document.entities]
    apart = [part for sentence in view for part in documents_of([sentence])]
    found = [e.moved(part.text_start - start).span for part in apart for e in part.entities]
    assert found == [e.span for e in document.entities]


def test_changed_tags_count_and_the_other_sentences_keep_their_inner_entities():
    spans = [(0, 9, "ORG"), (0, 4, "LOC"), (16, 25, "ORG"), (16, 20, "LOC")]
    view = Document("Graz Bank shut. Linz Bank too.", entities=spans).sentences
    view[1].tags = ["B-PER", "O", "O", "O"]
    [document] = documents_of(view)
    found = [(e.text, e.label) for e in document.entities]
    assert found == [("Graz Bank", "ORG"), ("Graz", "LOC"), ("Linz", "PER")]


def test_changed_tokens_count_too():
    [sentence] = Document("To Graz.", entities=[(3, 7, "LOC")]).sentences
    sentence.tokens = [token.lower() for token in sentence.tokens]
    [document] = documents_of([sentence])
    assert (document.text, document.entities[0].text) == ("to graz .", "graz")


def test_no_entities_is_not_the_same_as_no_labels():
    untouched, checked = Document("Hello."), Document("Hello.", entities=[])
    assert (untouched.is_labelled, untouched.sentences[0].tags) == (False, None)
    assert (checked.is_labelled, checked.sentences[0].tags) == (True, ["O", "O"])


def test_a_sentence_that_stands_alone_keeps_its_share_of_the_gaps():
    gaps = [Gap(8, 12), Gap(label="PER")]
    first, second = Document("Ada ran. Bo sat.", entities=[], gaps=gaps).sentences
    assert [gap.label for gap in next(documents_of([first])).gaps] == ["PER"]
    assert next(documents_of([second])).gaps[0] == Gap(-1, 3)


@pytest.mark.parametrize(
    ("entity", "message"),
    [
        ((0, 9, "X"), "inside its 4 characters"),
        (("X", 0, 2), "needs a label"),
        (Entity("X"), "needs a label"),
        (Entity("X", "Linz", start=0, end=4), "'Linz' is not at 0 to 4"),
    ],
)
def test_an_entity_that_is_not_in_the_text_is_refused(entity, message):
    with pytest.raises(UserError, match=message):
        Document("Graz", entities=[entity])


def test_a_column_file_is_documents_whose_tokens_were_given(write):
    [document] = seqtag.read(write("to O\nSt.Anton B-LOC\n! O\n", "a.conll")).documents
    assert (document.text, document.entities[0].span) == ("to St.Anton !", ("LOC", 3, 11))
    assert document.sentences[0].tokens == ["to", "St.Anton", "!"]
