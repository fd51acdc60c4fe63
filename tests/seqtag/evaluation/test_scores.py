import itertools

import numpy as np
import pytest
from scipy import stats
from seqeval import metrics

import seqtag
from seqtag import Sentence
from seqtag.evaluation import error_analysis, significance
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.outcomes import of_tags


def labelled(rows):
    return [Sentence([f"w{i}" for i in range(len(row))], list(row)) for row in rows]


def compared(gold, predicted, together=1):
    """Outcomes of distinct sentences, so many `together` in each document."""
    sentences = [
        Sentence([str(i)] * len(row), row, document_number=1 + i // together)
        for i, row in enumerate(gold)
    ]
    return of_tags(sentences, predicted)


def as_documents(rows):
    """The same spans by offset, in one text."""
    words = [tag for tags in rows for tag in (*tags, "O")]
    spans = [(2 * a, 2 * b + 1, x) for x, a, b in metrics.sequence_labeling.get_entities(words)]
    return [seqtag.Document(" ".join("w" * len(words)), entities=spans)]


@pytest.mark.parametrize(("gold_as", "given_as"), [(labelled, list), (as_documents, as_documents)])
def test_span_scores_are_seqevals(gold_as, given_as):
    random = np.random.default_rng(0)
    gold, predicted = random.choice(["O", "B-A", "I-A", "B-geo-loc"], (2, 40, 8)).tolist()
    ours = seqtag.score(gold_as(gold), given_as(predicted))
    report = metrics.classification_report(gold, predicted, output_dict=True)
    for name, scores in {"micro avg": ours, **ours["by_type"]}.items():
        for key in ("precision", "recall", "f1"):
            assert scores[key] == pytest.approx(100 * report[name][key.replace("f1", "f1-score")])


@pytest.mark.parametrize(("gold", "predicted"), [("O", "O"), ("B-NEW", "O"), ("O", "B-A")])
def test_nothing_found_or_nothing_to_find_scores_zero(gold, predicted):
    scores = seqtag.score(labelled([[gold]]), [[predicted]])
    assert (scores["precision"], scores["recall"], scores["f1"]) == (0, 0, 0)
    assert list(scores["by_type"]) == [tag[2:] for tag in (gold, predicted) if tag != "O"]


def test_token_tags_get_accuracy_and_keep_their_letters():
    scores = seqtag.score(
        labelled([["NN", "IN", "LS", "NN"]]), [["NN", "IN", "NN", "NN"]], {"w0", "w1"}
    )
    assert (scores["accuracy"], scores["oov_accuracy"]) == (75, 50)
    assert "f1" not in scores
    assert list(scores["by_type"]) == ["IN", "LS", "NN"]


def test_mcnemar_is_the_exact_binomial_test():
    gold = [["A"] * 30]
    first, second = (
        Correctness.of(compared(gold, [list(tags)]))
        for tags in ("A" * 20 + "B" * 10, "B" * 12 + "A" * 11 + "C" * 7)
    )
    test = significance.mcnemar(first, second)
    assert test[:2] == (12, 3)
    assert test.p_value == pytest.approx(stats.binomtest(3, 15).pvalue)
    assert significance.mcnemar(first, first).p_value == 1


@pytest.mark.parametrize(("a", "b"), [(0, 1), (0, 40), (7, 8), (900, 100), (100_000, 101_000)])
def test_mcnemar_is_exact_at_any_size(a, b):
    first = Correctness(np.empty(0), np.arange(a + b) < a)
    test = significance.mcnemar(first, first._replace(tokens=~first.tokens))
    assert test.p_value == pytest.approx(stats.binomtest(a, a + b).pvalue, rel=1e-6, abs=0)


@pytest.mark.parametrize("together", [20, 100])
def test_the_interval_is_the_binomials_over_documents_that_are_wholly_right_or_wrong(together):
    count = 200
    predicted = [["A"]] * (140 * together) + [["B"]] * (60 * together)
    outcomes = compared([["A"]] * len(predicted), predicted, together)
    wanted = 100 * np.array(stats.binom.interval(0.95, count, 0.7)) / count
    assert significance.bootstrap_interval(outcomes) == pytest.approx(wanted, abs=0.6)


def test_the_randomisation_test_matches_enumeration_of_all_swaps():
    gold, first, second = np.random.default_rng(3).choice(["O", "B-A"], (3, 8, 4)).tolist()
    first[:3] = gold[:3]

    def gap(swaps):
        sides = [(b, a) if s else (a, b) for a, b, s in zip(first, second, swaps, strict=True)]
        a, b = (metrics.f1_score(gold, list(side)) for side in zip(*sides, strict=True))
        return abs(a - b)

    gaps = np.array([gap(swaps) for swaps in itertools.product([0, 1], repeat=8)])
    exact = np.mean(gaps >= gaps[0] - 1e-12)
    assert 0.01 < exact < 0.9
    assert significance.randomisation_test(
        compared(gold, first), compared(gold, second)
    ) == pytest.approx(exact, abs=0.03)


def test_each_span_is_in_one_kind_of_mistake():
    gold = ["B-A", "B-A", "B-A", "I-A", "B-A", "I-A", "B-A", "O"]
    predicted = ["B-A", "B-B", "B-A", "O", "O", "B-B", "O", "B-A"]
    kinds = [pair.kind for pair in error_analysis.pair_up(compared([gold], [predicted]))]
    assert kinds == ["correct", "type", "boundary", "both", "missed", "spurious"]


SCHEMES = {
    "IOB2": "B-A I-A I-A B-A O B-B",
    "BIOES": "B-A I-A E-A S-A O S-B",
    "BILOU": "B-A I-A L-A U-A O U-B",
}


@pytest.mark.parametrize(("gold", "predicted"), list(itertools.product(SCHEMES, repeat=2)))
def test_the_same_spans_score_100_in_any_scheme(gold, predicted):
    scores = seqtag.score(labelled([SCHEMES[gold].split()]), [SCHEMES[predicted].split()])
    assert (scores["f1"], scores["accuracy"], scores["support"]) == (100, 100, 3)


def test_generators_are_scored():
    gold, predicted = [["B-A", "O"], ["B-A"]], [["B-A", "O"], ["O"]]
    scores = seqtag.score(iter(labelled(gold)), map(iter, predicted), {"w0"})
    assert (scores["precision"], scores["recall"], scores["oov_tokens"]) == (100, 50, 1)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (labelled([["B-A"]]), [["NN"]], "in IOB2"),
        (labelled([["O"]]), ["O"], "list of tags"),
        (labelled([["O"]]), [[0]], "list of tags"),
        (labelled([["O"]]), None, "Pass a list"),
        (labelled([["O"]]), [["O"], ["O"]], "for each token"),
        ([["O"]], [["O"]], "Sentences with their tags"),
        ([Sentence(["a"])], [[]], "Sentences with their tags"),
    ],
)
def test_what_cannot_be_scored_is_refused(gold, predicted, message):
    with pytest.raises(seqtag.UserError, match=message):
        seqtag.score(gold, predicted)


BANK = "The Graz-born clerk left Linz Bank."
NESTED = [(4, 8, "LOC"), (25, 34, "ORG"), (25, 29, "LOC")]


@pytest.mark.parametrize(
    ("found", "precision", "recall"),
    [
        (NESTED, 100, 100),
        (NESTED[:2], 100, 200 / 3),
        ([(4, 13, "LOC"), *NESTED[1:]], 200 / 3, 200 / 3),
        ([(5, 8, "LOC")], 0, 0),
    ],
)
def test_every_span_of_the_text_counts_and_only_with_its_exact_edges(found, precision, recall):
    gold, predicted = (seqtag.Document(BANK, entities=spans) for spans in (NESTED, found))
    for truth in [gold], gold.sentences:
        scores = seqtag.score(truth, [predicted])
        assert (scores["precision"], scores["recall"]) == pytest.approx((precision, recall))


def test_tags_that_miss_an_inner_entity_lose_recall():
    [sentence] = seqtag.Document(BANK, entities=NESTED[1:]).sentences
    assert seqtag.score([sentence], [sentence.tags])["recall"] == 50


@pytest.mark.parametrize(
    ("gaps", "precision"),
    [([], 100 / 3), ([seqtag.Gap(0, 9)], 50), ([seqtag.Gap(label="LOC")], 100)],
)
def test_what_is_found_in_a_gap_is_neither_right_nor_wrong(gaps, precision):
    gold = seqtag.Document(BANK, entities=[NESTED[1]], gaps=gaps)
    scores = seqtag.score([gold], [seqtag.Document(BANK, entities=NESTED)])
    assert (scores["precision"], scores["recall"]) == pytest.approx((precision, 100))


def test_predictions_may_be_spaced_and_divided_in_another_way():
    gold = [seqtag.Document("Ada\nLee ran.  Bo sat.", entities=[(0, 7, "PER"), (14, 16, "PER")])]
    first = seqtag.Document("Ada Lee ran .", entities=[(0, 7, "PER")])
    second = seqtag.Document("Bo sat .", entities=[(0, 6, "PER")])
    assert seqtag.score(gold, [first, second])["f1"] == 50
    with pytest.raises(seqtag.UserError, match=r"text 1: .* has the end .* gold has 'Bo sat"):
        seqtag.score(gold, [first])


def test_unlabelled_gold_is_refused():
    with pytest.raises(seqtag.UserError, match="document 1 is unlabelled"):
        seqtag.score([seqtag.Document("Hi")], [seqtag.Document("Hi", entities=[])])
