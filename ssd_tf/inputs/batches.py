"""Sentences as arrays. A training batch depends only on the seed and its number."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.inputs.vocabulary import UNKNOWN, Vocabulary, word_key

_LONGEST_TRAINING_SENTENCE = 128  # Attention is quadratic, so longer ones are trained in pieces.
_TAGGING_TOKENS = 2000

# From a batch's sentence numbers [B] and token numbers [B, T] to its extras.
Extras = Callable[[np.ndarray, np.ndarray], dict[str, Any]]
# What gives those for any batch of some sentences: the `extras` of a network's `Context`.
ExtrasOf = Callable[[Sequence[Tokens]], Extras]


class Batch(NamedTuple):
    """B sentences padded to T tokens. The character CNN runs once for each distinct spelling."""

    words: Any  # [B, T] word ids
    spellings: Any  # [B, T] index of each token's spelling
    windows: Any  # [N, width] character ids of every window of every spelling
    owners: Any  # [N] index of each window's spelling
    lengths: Any  # [B]
    tags: Any  # [B, T] tag ids
    extras: Any  # What the network's `Context` adds, by name


class Encoded:
    """Sentences as ids, from which any batch can be cut quickly."""

    def __init__(
        self,
        sentences: Sequence[Tokens],
        vocabulary: Vocabulary,
        width: int,
        extras: ExtrasOf,
        tag_ids: Sequence[int] = (),
    ) -> None:
        self._extras = extras(sentences)
        forms = dict(zip(dict.fromkeys(chain(*sentences)), count()))
        self._forms = np.fromiter(map(forms.__getitem__, chain(*sentences)), int)
        self._tags = np.array(tag_ids) if len(tag_ids) else np.zeros_like(self._forms)
        self.lengths = np.array([len(sentence) for sentence in sentences])
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._words = np.array([vocabulary.word_ids.get(word_key(f), UNKNOWN) for f in forms])
        spelled = [vocabulary.spell(form, width) for form in forms]
        sizes = np.array([len(ids) for ids in spelled])
        letters = np.fromiter(chain(*spelled), int)
        self._windows = np.lib.stride_tricks.sliding_window_view(letters, width)
        self._first_window, self._window_count = np.cumsum(sizes) - sizes, sizes - width + 1

    @property
    def words(self) -> np.ndarray:
        """Every token's word id."""
        return self._words[self._forms]

    def batch(self, rows: np.ndarray) -> Batch:
        """The sentences numbered `rows`. Padding repeats each one's last token."""
        lengths = self.lengths[rows]
        steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        tokens = self._starts[rows, None] + steps
        forms = self._forms[tokens]
        distinct, spellings = np.unique(forms.ravel(), return_inverse=True)
        counts = self._window_count[distinct]
        owners = np.repeat(np.arange(len(distinct)), counts)
        within = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        windows = self._windows[self._first_window[distinct][owners] + within]
        tags = np.where(steps == np.arange(steps.shape[1]), self._tags[tokens], 0)
        parts = self._words[forms], spellings.reshape(forms.shape), windows, owners, lengths, tags
        return Batch._make([*(part.astype(np.int32) for part in parts), self._extras(rows, tokens)])

    def by_length(self) -> Iterator[np.ndarray]:
        """Groups of rows of similar length, each of bounded size when padded."""
        order = np.argsort(-self.lengths, kind="stable")
        while len(order):
            size = max(1, _TAGGING_TOKENS // self.lengths[order[0]])
            yield order[:size]
            order = order[size:]


class TrainingBatches:
    """An endless, repeatable sequence of batches of sentences of similar length.

    Args:
        size: Sentences in a batch.
        even: Cut batches to equal numbers of tokens instead, `size` being their mean size.
        unknown_chance: For each word id, the chance that it is shown as the unknown word.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        vocabulary: Vocabulary,
        tags: Sequence[str],
        *,
        width: int,
        size: int,
        even: bool,
        unknown_chance: np.ndarray,
        seed: Sequence[int],
        extras: ExtrasOf,
    ) -> None:
        pieces = [piece for sentence in sentences for piece in _pieces(sentence, tags)]
        ids = {tag: i for i, tag in enumerate(tags)}
        tag_ids = [ids[tag] for _, piece_tags in pieces for tag in piece_tags]
        self._encoded = Encoded(
            [tokens for tokens, _ in pieces], vocabulary, width, extras, tag_ids
        )
        self._count = math.ceil(len(pieces) / size)
        self.mean_size = len(pieces) / self._count
        self._even, self._unknown_chance, self._seed = even, unknown_chance, list(seed)
        self._epoch: tuple[int, list[np.ndarray]] = (-1, [])

    def __getitem__(self, number: int) -> Batch:
        epoch, position = divmod(number, self._count)
        if self._epoch[0] != epoch:
            self._epoch = epoch, self._plan(np.random.default_rng([*self._seed, 0, epoch]))
        plan = self._epoch[1]
        batch = self._encoded.batch(plan[position % len(plan)])
        draws = np.random.default_rng([*self._seed, 1, number]).random(batch.words.shape)
        batch.words[draws < self._unknown_chance[batch.words]] = UNKNOWN
        return batch

    def word_ranks(self, size: int) -> np.ndarray:
        """For each word id, its rank by frequency from 1, or 0 if it is not in the top `size`."""
        counts = np.bincount(self._encoded.words, minlength=len(self._unknown_chance))
        top = np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))]
        ranks = np.zeros(len(counts), np.int32)
        ranks[top] = np.arange(1, len(top) + 1)
        return ranks

    def _plan(self, random: np.random.Generator) -> list[np.ndarray]:
        lengths = self._encoded.lengths
        order = np.argsort(lengths + 2 * random.random(len(lengths)))  # Neighbours mix.
        load = np.cumsum(lengths[order] if self._even else np.ones(len(order), int))
        cuts = np.searchsorted(load, np.arange(1, self._count) * load[-1] / self._count, "right")
        groups = [group for group in np.split(order, cuts) if len(group)]
        return [groups[i] for i in random.permutation(len(groups))]


def _pieces(sentence: Sentence, tag_set: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The sentence, cut outside its spans if it is very long."""
    tokens, tags, start = sentence.tokens, sentence.tags or [], 0
    while start < len(tokens):
        end = furthest = min(start + _LONGEST_TRAINING_SENTENCE, len(tokens))
        while start < end < len(tokens) and tags[end].startswith("I-"):
            end -= 1
        end = end if end > start else furthest
        first = tags[start]
        if start and first.startswith("I-") and "B" + first[1:] in tag_set:
            first = "B" + first[1:]
        yield tokens[start:end], [first, *tags[start + 1 : end]]
        start = end
