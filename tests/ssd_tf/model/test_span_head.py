"""The span layers, their loss and their decoding, against plain loops over one span at a time."""

import itertools
import math

import numpy as np
import pytest
import tensorflow as tf
from scipy import special

from seqtag.tagging import decoding
from seqtag.tagging.windows import window_starts
from ssd_tf.inputs.candidates import Candidates, words_of_name
from ssd_tf.model import span_decoding
from ssd_tf.model.span_decoding import Scored
from ssd_tf.model.span_head import SpanHead, span_loss


def scored(*spans):
    first, last, *chances = map(np.array, zip(*spans, strict=True))
    return Scored(first, last, np.stack(chances, 1))


@pytest.mark.parametrize("widest", [1, 3, 9])
def test_the_candidates_are_every_span_within_a_sentence(widest):
    candidates = Candidates.of([4, 1, 6], widest)
    wanted = [
        (i, j)
        for start, end in ((0, 4), (4, 5), (5, 11))
        for i in range(start, end)
        for j in range(i, min(i + widest, end))
    ]
    assert list(zip(candidates.first, candidates.last, strict=True)) == wanted
    assert [candidates.number(i, j + 1) for i, j in wanted] == list(range(len(wanted)))


@pytest.mark.parametrize("name", ["sportsTeam", "SPORTS_TEAM", "sports-team", " Sports team"])
def test_a_name_is_read_as_words(name):
    assert words_of_name(name) == ("sports", "team")


def test_scores_are_those_of_each_span_worked_out_alone():
    generator, lengths = np.random.default_rng(0), [3, 1, 19]
    head = SpanHead(5, 4)
    for variable in head.variables.values():
        variable.assign(generator.normal(0, 0.5, variable.shape).astype("f4"))
    w = {name: variable.numpy().astype(float) for name, variable in head.variables.items()}
    words, types = (generator.normal(size=size).astype("f4") for size in ((23, 5), (2, 10)))
    standard = 0.3 * (words - w["names/mean"]) * w["names/scale"]
    parts, wanted = standard @ w["spans/parts/kernel"] + w["spans/parts/bias"], []
    for own in np.split(parts, np.cumsum(lengths)[:-1]):
        opening, closing, before, after, mean, direct, stray = np.split(own, range(4, 25, 4), 1)
        for i, j in itertools.combinations_with_replacement(range(len(own)), 2):
            x = (
                opening[i]
                + closing[j]
                + mean[i : j + 1].mean(0)
                + w["spans/widths"][min(j - i, 15)]
            )
            x = x + (before[i - 1] if i else 0) + (after[j + 1] if j + 1 < len(own) else 0)
            x = x * special.ndtr(x)
            score = x @ w["spans/any_type/kernel"] + w["spans/any_type/bias"] - 5
            score -= np.logaddexp(0, 4 * stray[i + 1 : j + 1] - 2).sum()
            wanted.append(types @ np.r_[x, direct[i : j + 1].mean(0), 1, score])
    found = head.scores(tf.constant(words), Candidates.of(lengths, 19), types)
    np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_the_loss_ignores_a_type_that_was_not_asked_for():
    scores, gold = tf.Variable([[1.0, 2.0], [0.5, 30.0]]), tf.constant([1, -1])
    with tf.GradientTape() as tape:
        loss = span_loss(scores, tf.constant([[True, True], [True, False]]), gold)
    wanted = -math.log(math.e**2 / (1 + math.e + math.e**2)) + math.log(1 + math.e**0.5)
    assert float(loss) == pytest.approx(wanted, abs=1e-5)
    assert (tape.gradient(loss, scores).numpy() != 0).tolist() == [[True, True], [True, False]]


def test_chances_leave_room_for_no_entity_and_do_not_overflow():
    scores = np.array([[0.0, 0.0], [900.0, -900.0], [-900.0, -900.0]])
    wanted = special.softmax(np.c_[np.zeros(3), scores], axis=1)[:, 1:]
    np.testing.assert_allclose(span_decoding.chances_of(scores), wanted)


def test_the_likeliest_span_wins_and_only_nested_ones_may_share_words():
    spans = scored(
        (0, 2, 0.9, 0), (2, 2, 0, 0.8), (2, 3, 0.7, 0), (5, 5, 0.3, 0.25), (6, 6, 0.4, 0)
    )
    outer, inner, unsure = (0, 3, 0, 0.9), (2, 3, 1, 0.8), (5, 6, 0, 0.3)
    assert span_decoding.chosen(spans, nested=False) == [outer, unsure]
    assert span_decoding.chosen(spans, nested=True) == [outer, inner, unsure]


def test_the_chain_of_sure_spans_has_their_probabilities():
    tags = ["O", "B-X", "I-X", "B-Y", "I-Y"]
    chain = span_decoding.as_chain(scored((0, 0, 0.6, 0.1), (2, 3, 0, 1.0)), 4, tags)
    wanted = [[0.3, 0.6, 0, 0.1, 0], [1, 0, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1]]
    np.testing.assert_allclose(decoding.marginals(chain), wanted, atol=1e-4)


@pytest.mark.parametrize("length", [257, 448, 449, 700])
def test_each_span_of_a_long_sentence_comes_from_exactly_one_window(length):
    starts = window_starts(length)
    each = [Candidates.of([min(256, length - start)], 64) for start in starts]
    windows = [Scored(x.first, x.last, np.ones((len(x.first), 1))) for x in each]
    first, last, _ = span_decoding.joined(windows, starts, 1)
    whole = Candidates.of([length], 64)
    assert sorted(zip(first, last, strict=True)) == list(zip(*whole[:2], strict=True))
