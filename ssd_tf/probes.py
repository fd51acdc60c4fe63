"""Is it disentangled? What fresh models can find in a trained tagger's z and v, on unseen text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from seqtag.corpora import splits
from seqtag.system import threads
from seqtag.system.errors import UserError
from seqtag.tagging.tagger import WINDOW, Tagger
from seqtag.text.sentence import Sentence
from ssd_tf import layers
from ssd_tf.config.methods import INVARIANT, SPECIFIC
from ssd_tf.model.network import build
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.ops import mine
from ssd_tf.ops.stack import Function, initialising_from
from ssd_tf.training.optimizer import LazyAdam

LATENTS = {"z": SPECIFIC, "v": INVARIANT}
_FEWEST_SENTENCES, _MOST_SENTENCES = 12, 2000
_CRITIC_STEPS, _CRITIC_BATCH, _CRITIC_CHECKS = 1000, 256, 20


class Latents(NamedTuple):
    """One domain's tokens: `words`, their `sentences`' numbers, and "z" and "v" [N, width]."""

    words: list[str]
    sentences: np.ndarray
    values: dict[str, np.ndarray]


def latents(tagger: Tagger, text: Sequence[Sentence], domain: str) -> Latents:
    """z and v of every token, of a fixed sample of the sentences if there are very many."""
    if not isinstance(tagger, NeuralTagger) or INVARIANT not in tagger.network.encoders:
        raise UserError(f"A {tagger.method} model has no z and v to probe. Give an ssd model.")
    text = [sentence for sentence in text if sentence.tokens]
    if len(text) < _FEWEST_SENTENCES:
        raise UserError(f"Probing needs {_FEWEST_SENTENCES} sentences or more of the {domain}.")
    tokens = [s.tokens[:WINDOW] for s in splits.subset(text, min(1, _MOST_SENTENCES / len(text)))]
    found = tagger.latents(tokens, domain)
    return Latents(
        [token for sentence in tokens for token in sentence],
        np.repeat(np.arange(len(tokens)), list(map(len, tokens))),
        {
            letter: np.concatenate([each[role] for each in found])
            for letter, role in LATENTS.items()
        },
    )


def measure(domains: Mapping[str, Latents], seed: int = 0) -> dict[str, Any]:
    """The domain probe's accuracy on each latent, and I(z;v) as the mean of the domains'."""
    parts = list(domains.values())
    accuracies = {
        f"domain_from_{letter}": domain_accuracy(
            [part.values[letter] for part in parts], [part.sentences for part in parts]
        )
        for letter in LATENTS
    }
    nats = [information(p.values["z"], p.values["v"], p.sentences, seed) for p in parts]
    tokens = {domain: len(part.words) for domain, part in domains.items()}
    return {**accuracies, "mi_z_v": float(np.mean(nats)), "tokens": tokens}


def domain_accuracy(values: Sequence[np.ndarray], sentences: Sequence[np.ndarray]) -> float:
    """How well a linear classifier tells a token's domain: balanced accuracy, so chance is 50.

    It learns from every other sentence, and is scored on the rest.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows, seen = np.concatenate(values), np.concatenate(sentences) % 2 == 0
    domains = np.repeat(np.arange(len(values)), list(map(len, values)))
    classifier = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    with threads.one_thread():
        probe = make_pipeline(StandardScaler(), classifier).fit(rows[seen], domains[seen])
    return float(100 * balanced_accuracy_score(domains[~seen], probe.predict(rows[~seen])))


def information(a: np.ndarray, b: np.ndarray, sentences: np.ndarray, seed: int) -> float:
    """MINE's lower bound on I(a;b) in nats, from a new critic.

    Half of the sentences train the critic, a quarter stop it, and a quarter give the figure.
    """
    pairs, random = np.concatenate([a, b], axis=1), np.random.default_rng(seed)
    pairs = ((pairs - pairs.mean(axis=0)) / (pairs.std(axis=0) + 1e-6)).astype(np.float32)
    shares = sentences % 2 == 0, sentences % 4 == 1, sentences % 4 == 3
    train, stop, test = (random.permutation(pairs[share]) for share in shares)
    with initialising_from(Random(seed)):
        critic, average = layers.Critic(a.shape[1], 100), tf.Variable(0.0)
        optimizer = LazyAdam(build("critic", critic, pairs.shape[1]), 5.0)

    @Function
    def step(batch: tf.Tensor) -> None:
        joint, marginal = critic(batch)
        optimizer.minimise(mine.critic_loss(joint, marginal, average), 0.001)

    bounds = []
    for _ in range(_CRITIC_CHECKS):
        for _ in range(_CRITIC_STEPS // _CRITIC_CHECKS):
            step(train[random.choice(len(train), min(_CRITIC_BATCH, len(train)), replace=False)])
        bounds.append([float(mine.lower_bound(*critic(rows))) for rows in (stop, test)])
    return max(bounds)[1]
