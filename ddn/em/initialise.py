"""Where EM starts. The paper does not say, and it matters more than any other choice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ddn.em.blocks import Block


class Counts(NamedTuple):
    """Expected counts, or anything in proportion to them: [S], [S, S] and [words, S]."""

    start: np.ndarray
    transitions: np.ndarray
    emissions: np.ndarray


def at_random(frequencies: np.ndarray, states: int, random: np.random.RandomState) -> Counts:
    """Every state emits words about as often as they occur, with noise to set the states apart."""
    return Counts(
        random.uniform(0.5, 1.5, states),
        random.uniform(0.5, 1.5, (states, states)),
        frequencies[:, None] * random.exponential(size=(len(frequencies), states)),
    )


def from_tags(
    frequencies: np.ndarray,
    states: int,
    labelled: Sequence[Block],
    tags: int,
    random: np.random.RandomState,
) -> Counts:
    """Shares the states out among the tags, and starts each as a noisy copy of its tag."""
    start, bigrams = np.full(tags, 0.1), np.full((tags, tags), 0.1)
    seen = np.zeros((len(frequencies), tags))
    for block in labelled:
        if block.tags is not None:
            np.add.at(start, block.tags[0], 1)
            np.add.at(bigrams, (block.tags[:-1], block.tags[1:]), 1)
            np.add.at(seen, (block.words, block.tags), 1)
    # A word that the labels never saw takes the tags that rare words have.
    open_class = seen[seen.sum(axis=1) <= 2].sum(axis=0) + 0.01
    tag_given_word = seen + 0.5 * open_class / open_class.sum()
    tag_given_word /= tag_given_word.sum(axis=1, keepdims=True)

    state_given_tag = _share_out((frequencies @ tag_given_word) ** 0.5, states)  # [tags, S]
    noise = random.exponential(size=(len(frequencies), states))
    return Counts(
        start @ state_given_tag,
        state_given_tag.T @ bigrams @ state_given_tag * random.uniform(0.5, 1.5, (states, states)),
        frequencies[:, None] * (tag_given_word @ state_given_tag) * noise,
    )


def _share_out(weights: np.ndarray, states: int) -> np.ndarray:
    """P(state | tag). Each tag gets a state, and the rest go by weight; too few are shared."""
    tags = len(weights)
    owned = np.zeros((tags, states))
    for rank, tag in enumerate(np.argsort(-weights, kind="stable")):
        owned[tag, min(rank, states - 1)] = 1
    for state in range(tags, states):
        owned[np.argmax(weights / (owned.sum(axis=1) + 0.5)), state] = 1
    return owned / owned.sum(axis=1, keepdims=True)
