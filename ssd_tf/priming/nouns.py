"""A thousand more types, from the English encoder's own guesses at what each mention is.

The corpora have too few types for a model to learn what a new name means. So the encoder fills a
gap after each mention's sentence with a noun, much as in Dai, Song and Wang (2021).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from seqtag.corpora.priming import PARTS
from seqtag.system.checkpoint import Stages
from seqtag.system.progress import OnProgress, Progress
from seqtag.text.schemes import Span
from seqtag.text.sentence import Tokens
from ssd_tf.encoders import encoder_files, tokenizer, transformer
from ssd_tf.encoders.trainable import PIECES_SPEC
from ssd_tf.inputs.candidates import Example
from ssd_tf.ops import device
from ssd_tf.ops.stack import Function
from ssd_tf.priming import names

Guesses = dict[str, dict[str, float]]  # The nouns of each `key`, with their probabilities.

_HEAD = ("bias", "dense.bias", "dense.weight", "layer_norm.bias", "layer_norm.weight")
_CONTEXT, _MOST_PIECES = 10, 108  # Words on each side of a mention, and pieces in all.
_BATCH, _KEPT, _NOUNS = 256, 8, 1200
_BATCHES_BETWEEN_SAVES = 8
_VAGUE = "thing things name word term one entity object item type kind man woman guy kid girl boy"
_UNGUESSED = ("requests", "TIME", "NUM")  # Sets of types, and labels.


def key(tokens: Tokens, span: Span) -> str:
    """What tells a mention from others. Its first sentence answers for all."""
    return " ".join([span.label, *tokens[span.start : span.end]])


def guessed(
    corpora: Mapping[str, Sequence[Example]], folder: Path, done: Stages, report: OnProgress
) -> Guesses:
    """The likeliest nouns of the English mentions, by the RoBERTa model in `folder`. It resumes."""
    prompts: dict[str, tuple[str, str | None]] = {}
    for part, examples in corpora.items():
        types = PARTS[part].types
        for tokens, spans, _ in examples if PARTS[part].english else ():
            for label, start, end in spans:
                if types not in _UNGUESSED and label not in _UNGUESSED:
                    context = " ".join(tokens[max(start - _CONTEXT, 0) : end + _CONTEXT])
                    mention = " ".join(tokens[start:end])
                    text = f"{context.rstrip(' .')}. {mention}, like any other"
                    own = key(tokens, Span(label, start, end))
                    prompts.setdefault(own, (text, names.broadest(types, label)))
    found = _filled([text for text, _ in prompts.values()], folder, done, report)
    classes = [broad for _, broad in prompts.values()]
    return dict(zip(prompts, _cleaned(found, classes), strict=True))


def _filled(
    texts: Sequence[str], folder: Path, done: Stages, report: OnProgress
) -> list[dict[str, float]]:
    sizes, (encode, first, last) = encoder_files.read_sizes(folder), tokenizer.load(folder)
    head = {name: f"lm_head.{name}" for name in _HEAD}
    arrays = encoder_files.read_weights(folder, sizes, sizes.depth, head)
    weights = transformer.frozen(arrays, device.fastest_type())
    spellings = tokenizer.spellings(folder, len(arrays["pieces"]))
    is_word = [x[1:].isalpha() and x.islower() and x[0] == " " and len(x) > 3 for x in spellings]
    ending = [len(spellings) - 1, *encode(", has a name."), last]  # The last piece is the mask.

    def fill(ids: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        pieces = transformer.piece_vectors(weights, sizes, sizes.depth, ids, lengths, top=1)
        gap = tf.gather(pieces, lengths - len(ending), batch_dims=1)
        gap = tf.matmul(gap, weights["dense.weight"], transpose_b=True) + weights["dense.bias"]
        gap = tf.nn.gelu(gap)
        mean, variance = tf.nn.moments(gap, [1], keepdims=True)
        norm = weights["layer_norm.bias"], weights["layer_norm.weight"], sizes.epsilon
        gap = tf.nn.batch_normalization(gap, mean, variance, *norm)
        scores = tf.matmul(gap, weights["pieces"], transpose_b=True) + weights["bias"]
        return tuple(tf.math.top_k(tf.nn.softmax(tf.where(is_word, scores, -1e4)), 2 * _KEPT))

    run = Function(fill, PIECES_SPEC[:2])
    room = min(sizes.positions, _MOST_PIECES) - len(ending) - 1
    rows = [[first, *encode(text)[-room:], *ending] for text in texts]
    order, found = np.argsort(list(map(len, rows)), kind="stable").tolist(), {}
    for number, start in enumerate(range(0, len(rows), _BATCH), 1):
        batch, stored = order[start : start + _BATCH], (f"chances/{start}", f"pieces/{start}")
        if stored[0] not in done.arrays:
            lengths = np.array([len(rows[i]) for i in batch], np.int32)
            ids = [rows[i] + [last] * (lengths[-1] - len(rows[i])) for i in batch]
            answers = run(np.array(ids, np.int32), lengths)
            done.arrays |= {name: x.numpy() for name, x in zip(stored, answers, strict=True)}
            if number % _BATCHES_BETWEEN_SAVES == 0:
                done.save({})
            report(Progress("guessing types", start + len(batch), len(rows)))
        chances, pieces = (done.arrays[name].tolist() for name in stored)
        for i, own, nouns in zip(batch, chances, pieces, strict=True):
            found[i] = {spellings[noun][1:]: p for noun, p in zip(nouns, own, strict=True)}
    return [found[i] for i in range(len(rows))]


def _cleaned(
    found: Sequence[dict[str, float]], classes: Sequence[str | None]
) -> list[dict[str, float]]:
    """Keeps the common nouns, and doubts one that is mostly given to another broad class."""
    mass: dict[str, Counter[str | None]] = defaultdict(Counter)
    for nouns, broad in zip(found, classes, strict=True):
        for noun, chance in nouns.items():
            mass[noun][broad] += chance  # type: ignore[assignment]
    vague = {*_VAGUE.split(), *(name for each in names.BROADEST for name in names.of_class(each))}
    common = set(sorted(sorted(mass.keys() - vague), key=lambda n: -mass[n].total())[:_NOUNS])
    most = {noun: max(mass[noun].values()) for noun in common}
    cleaned = []
    for nouns, broad in zip(found, classes, strict=True):
        weighed = {n: p * mass[n][broad] / most[n] for n, p in nouns.items() if n in common}
        best = sorted(weighed.items(), key=lambda pair: -pair[1])[:_KEPT]
        cleaned.append({noun: round(chance, 3) for noun, chance in best if chance >= 0.005})
    return cleaned
