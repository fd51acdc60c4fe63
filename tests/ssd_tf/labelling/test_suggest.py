"""Which texts are picked, and what they keep of their documents."""

import math
import random
import unicodedata
import weakref
from collections import Counter

import numpy as np
import pytest

import seqtag
import ssd_tf
from seqtag import Document, Sentence, UserError
from seqtag.corpora import demo
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from ssd_tf.labelling import suggest as recipe
from ssd_tf.labelling.suggest import suggest
from tests.conftest import ROOT
from tests.enumeration import log_total, path_scores

LETTER = "Dear Ada,\r\n\r\nWe 🌧 left Oslo on Monday.  Bo met us in Lima. It rained there all week."


class DoubtsCapitals(ChainTagger):
    """Gives a word in capitals an even chance of being a name, and any other none."""

    def __init__(self):
        super().__init__("made up", {"target": ["O", "B-X"]}, [])

    def _scores(self, windows, domain):
        return [
            CRFScores(np.array([[0, 0.01 if t.isupper() else -20] for t in s.tokens]), self._free)
            for s in windows
        ]

    _free = np.zeros((1, 2, 2))
    _contents = _from_contents = None


def picked(*arguments, **options):
    return [pick.text for pick in suggest(*arguments, **options)]


def test_doubt_is_weighed_against_length():
    long, short, sure = "we saw AA and BB " + "again and " * 9, "they met CC", "all is well"
    assert picked([sure, long, short], DoubtsCapitals()) == [short, long, sure]


def test_a_batch_does_not_repeat_the_word_in_doubt():
    texts = ["we saw AA", "we met AA", "we left AA", "we like BB"]
    assert sorted(text[-2:] for text in picked(texts, DoubtsCapitals(), count=2)) == ["AA", "BB"]
    assert picked(texts, DoubtsCapitals(), count=1)[0].endswith("AA")  # It is the commoner.


def test_a_doubt_in_a_later_window_of_a_long_sentence_counts():
    texts = [Sentence(["so"] * 300 + [last]) for last in ("aa", "bb", "CC", "dd", "ee")]
    assert picked(texts, DoubtsCapitals(), count=1, max_tokens=400)[0].endswith("CC")


def test_doubts_are_those_of_the_full_table_of_paths():
    generator, tagger = np.random.default_rng(0), DoubtsCapitals()
    scores = CRFScores(generator.normal(size=(4, 2)), generator.normal(size=(4, 2, 2)))
    tagger._scores = lambda *_: [scores]
    paths, chances = path_scores(*scores), np.zeros((4, 2))
    for path, score in paths.items():
        chances[range(4), path] += math.exp(score - log_total(paths))
    text = Document("a b c d").split(tagger.splitting)

    [doubts] = recipe._doubts([text], tagger, "target", lambda _: None)

    assert doubts == pytest.approx(1 - chances.max(axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_the_queue_picks_as_weighing_every_text_each_time_would(seed):
    generator = random.Random(seed)
    texts = [generator.choices("abcdefgh", k=generator.randint(2, 9)) for _ in range(20)]
    doubts = [[generator.random() for _ in text] for text in texts]
    counts, order = Counter(word for text in texts for word in set(text)), []

    def gain(i):
        total = 0
        for word in set(texts[i]):
            doubt = max(d for w, d in zip(texts[i], doubts[i], strict=True) if w == word)
            total += doubt * counts[word] ** 0.5 * 0.2 ** sum(word in texts[j] for j in order)
        pairs = [(set(texts[i]), set(texts[j])) for j in order]
        copy = any(10 * len(a & b) >= 7 * len(a | b) for a, b in pairs)
        return not copy, total / (len(texts[i]) + 3)

    while len(order) < len(texts):
        order.append(max(set(range(len(texts))) - set(order), key=gain))

    assert list(recipe._best_first(texts, doubts, [])) == order


def test_with_no_model_each_kind_of_text_is_picked_and_none_has_labels():
    orders = [f"Order {i} has left our store" for i in range(40)]
    texts = [*orders, "Rain closed the north road", "Who sang at this wedding"]
    picks = suggest(
        [Sentence(text.split(), ["B-X"] * len(text.split())) for text in texts], count=3
    )
    assert sorted(pick.text.split()[0] for pick in picks) == ["Order", "Rain", "Who"]
    assert [(pick.entities, pick.sentences[0].tags) for pick in picks] == [([], None)] * 3


def test_with_no_model_labelled_words_are_worth_less():
    texts = ["Rain closed the north road", "Who sang there"]
    assert picked(texts) == texts
    assert picked(texts, exclude=["The rain up north", "A closed road"]) == texts[::-1]


def test_a_near_copy_of_a_picked_or_labelled_text_comes_last():
    copies = [f"AA BB CC DD EE FF was sent in {month}" for month in ("may", "june")]
    assert picked([*copies, "all is well"], DoubtsCapitals())[1] == "all is well"
    texts = [copies[1], "all is well"]
    assert picked(texts, DoubtsCapitals(), exclude=copies[:1]) == texts[::-1]


def test_fragments_come_last_and_texts_that_cannot_be_labelled_never():
    fragments, prose = ["AA", "BB CC 4 2 1 1 6 3"], "all is well here"
    texts = [*fragments, "12 - 3", "🌧", "", prose]
    first, *rest = picked(texts, DoubtsCapitals())
    assert (first, sorted(rest)) == (prose, fragments)
    assert picked(texts, DoubtsCapitals(), count=1, sample=1) == [prose]


@pytest.mark.parametrize(
    "labelled",
    [
        ["Zoë  didn’t\u00a0go (to Köln).\n"],
        [unicodedata.normalize("NFD", "ZOË DIDN'T GO (TO KÖLN)")],
        ["\ufeffZoë didn't go (to Kö\u00adln)."],
        [Sentence(["Zoë", "did", "n't", "go", "-LRB-", "to", "Köln", "-RRB-", "."])],
        [Sentence(["Zoë", "didn't"]), Sentence(["go", "(", "to", "Köln", ")"])],
        [Sentence(["Note", ":", "Zoë", "didn't", "go", "(", "to", "Köln", ")", "or", "Ulm"])],
    ],
)
def test_a_labelled_text_is_known_however_it_is_spelt_or_split(labelled):
    others = ["Zoe didn't go to Koln.", "Zoë didn't go to Köl", "to Köln"]
    assert sorted(picked(["Zoë didn't go (to Köln).", *others], exclude=labelled)) == sorted(others)


def test_vowel_signs_and_digits_tell_texts_apart_but_case_and_spacing_do_not():
    texts = ["वह काम है", "वह कम है", "Send 3 cups", "Send 4 cups", " send  3 CUPS!"]
    assert sorted(pick.id for pick in suggest(texts)) == [1, 2, 3, 4]


def test_a_short_text_is_labelled_only_once_all_of_its_sentences_are():
    texts = ["Ada left Oslo. Bo met us.", "Ada left Oslo. It rained."]
    assert picked(texts, exclude=["Bo met us.", "Ada left Oslo."]) == texts[1:]


@pytest.mark.parametrize("as_record", [False, True])
def test_a_long_document_is_offered_by_the_sentence_and_a_short_one_whole(as_record):
    texts = [Document(LETTER, "a", {"desk": 1}), Document("Hi Bo. See AA.", "b")]
    if as_record:
        seqtag.write(texts, "texts.jsonl", format="documents")
        texts = seqtag.read("texts.jsonl", labelled=False, documents=True)

    whole, *parts = suggest(texts, DoubtsCapitals(), max_tokens=10)

    assert (whole.id, whole.text) == ("b", "Hi Bo. See AA.")
    assert [(e.text, e.start, e.end) for e in whole.entities] == [("AA", 11, 13)]
    assert len(parts) == 4
    for part in parts:
        assert (part.id, part.fields) == ("a", {"desk": 1})
        assert LETTER[part.text_start :].startswith(part.text)


def test_a_long_sentence_is_picked_whole_and_an_endless_one_in_parts():
    long = "AA" + " hereby" * 150
    assert picked([long, "all is well"], DoubtsCapitals(), count=1) == [long]
    text = " ".join(f"{a}{b}{c}" for a in "abcdefghijk" for b in "abcdefghij" for c in "abcdefghij")
    parts = sorted(suggest([text]), key=lambda part: part.text_start)
    assert len(parts) == 3 and " ".join(part.text for part in parts) == text


def test_a_lone_document_is_taken_apart():
    assert sorted(picked(["We left Oslo\nBo met us"])) == ["Bo met us", "We left Oslo"]


def test_the_seed_alone_draws_the_sample():
    texts = [f"Text {i} is here" for i in range(60)]
    first = picked(texts, count=5, sample=5)
    assert picked(texts[::-1] + texts, count=5, sample=5) == first
    assert len(set(first)) == 5
    assert set(picked(texts, count=5, sample=5, seed=1)) != set(first)


def test_a_stream_is_not_kept_beyond_the_sample():
    alive, most = weakref.WeakSet(), []

    class Payload:
        pass

    def stream():
        for i in range(300):
            alive.add(payload := Payload())
            most.append(len(alive))
            yield Document(f"Text {i} is here", i, {"payload": payload})

    assert len(suggest(stream(), count=3, sample=10)) == 3
    assert 10 <= max(most) <= 10 + 4  # The sample, and the few on their way to it.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "`count` must be at least 1"),
        ({"exclude": "done.conll"}, "Pass a list"),
        ({"exclude": [None]}, "must be a string"),
        ({"labels": "source"}, "has no source labels"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        suggest(["We left Oslo"], DoubtsCapitals(), **options)


@pytest.mark.parametrize(
    "folder",
    [
        "v1/ddn-chunker",
        pytest.param("exported-v1/plus", marks=pytest.mark.slow),
        pytest.param("v1/ssd-paper-stack", marks=pytest.mark.slow),
        pytest.param("v1/mtcl", marks=pytest.mark.slow),
    ],
)
def test_any_kind_of_model_fills_in_its_own_tags(folder):
    tagger = ssd_tf.load(ROOT / "tests/stored" / folder)
    picks = suggest(demo.entities("demo_news", "test")[:12], tagger, count=3)
    sentences = [pick.sentences[0] for pick in picks]
    assert len(picks) == 3
    assert [s.tags for s in sentences] == tagger.tag([s.tokens for s in sentences])


@pytest.mark.slow
def test_an_ensemble_fills_in_its_joint_tags(corpora):
    small = {"target": corpora["target"][:30], "dev": corpora["dev"][:10]}
    tagger = ssd_tf.train(**small, method="in_domain", preset="smoke", ensemble=2)
    sentences = [pick.sentences[0] for pick in suggest(corpora["dev"], tagger, count=3)]
    assert len(sentences) == 3
    assert [s.tags for s in sentences] == tagger.tag([s.tokens for s in sentences])
