import itertools
from collections import Counter

import numpy as np
import pytest

from seqtag import Sentence
from seqtag.tagging.decoding import CRFScores, penalties
from seqtag.text import schemes
from ssd_tf.distilling.lessons import drawn_paths, swapped

TAGS = ["O", "B-X", "I-X"]


@pytest.mark.parametrize("matrices", [1, 4])
def test_paths_are_drawn_as_often_as_enumeration_says(matrices):
    random, (first, pairs) = np.random.default_rng(0), penalties(TAGS)
    emissions, transitions = random.normal(size=(4, 3)), random.normal(size=(matrices, 3, 3))
    emissions[0] += first
    transitions += pairs
    weights = {
        path: np.exp(
            sum(emissions[t, k] for t, k in enumerate(path))
            + sum(transitions[min(t, matrices - 1), path[t - 1], path[t]] for t in range(1, 4))
        )
        for path in itertools.product(range(3), repeat=4)
    }

    drawn = drawn_paths(CRFScores(emissions, transitions), 40_000, random)

    counts = Counter(map(tuple, drawn.tolist()))
    assert all(weights[path] > 0 for path in counts)
    for path, weight in weights.items():
        assert counts[path] / len(drawn) == pytest.approx(weight / sum(weights.values()), abs=0.005)


def test_a_few_draws_share_out_an_even_choice_evenly():
    scores = CRFScores(np.zeros((50, 2)), np.zeros((1, 2, 2)))
    assert drawn_paths(scores, 8, np.random.default_rng(0)).sum(axis=0).tolist() == [4] * 50


def test_a_teacher_that_is_very_sure_of_a_long_sentence_gives_its_best_path():
    best = np.arange(256) % 2
    scores = CRFScores(900 * np.eye(3, dtype=np.float32)[best], penalties(TAGS)[1][None])
    assert (drawn_paths(scores, 3, np.random.default_rng(0)) == best).all()


def test_a_teacher_that_is_very_sure_of_a_forbidden_path_gives_a_legal_one():
    emissions = np.array([[900, 0, -1e30], [0, -100, 2000]], np.float32)
    scores = CRFScores(emissions, penalties(TAGS)[1][None])
    assert drawn_paths(scores, 2, np.random.default_rng(0)).tolist() == [[1, 2], [1, 2]]


def test_a_swap_keeps_the_context_and_the_type():
    names = {"PER": [["Ada"], ["Bo", "Lee"]], "LOC": [["Oslo"], ["San", "Juan"]]}
    sentences = [
        Sentence(
            [*who, "left", *where],
            schemes.encode(
                [
                    schemes.Span("PER", 0, len(who)),
                    schemes.Span("LOC", len(who) + 1, 2 * len(who) + 1),
                ],
                2 * len(who) + 1,
            ),
        )
        for who, where in zip(*names.values(), strict=True)
    ]

    made = swapped(sentences * 30, 0.5, seed=0)

    assert len({tuple(sentence.tokens) for sentence in made}) == 4
    for sentence in made:
        who, where = schemes.spans(sentence.tags)
        assert (who.label, where.label) == ("PER", "LOC")
        assert sentence.tokens[who.end : where.start] == ["left"]
        assert all(sentence.tokens[start:end] in names[label] for label, start, end in (who, where))
    assert sentences[0].tokens == ["Ada", "left", "Oslo"]
