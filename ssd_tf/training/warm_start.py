"""Starting a network from pretrained vectors, or from a trained one."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

import numpy as np

from seqtag.tagging.tagger import SOURCE, TARGET
from ssd_tf.inputs.vocabulary import UNKNOWN
from ssd_tf.model.network import Network


def load_vectors(network: Network, vectors: Mapping[str, np.ndarray]) -> None:
    """Gives each word in `vectors` its vector."""
    vocabulary = network.vocabulary
    for layer in ("words", "source_words"):
        if f"{layer}/trained" not in network.variables:
            continue
        table = network.variables[f"{layer}/trained"].numpy()
        for word in vocabulary.trained:
            if word in vectors:
                table[vocabulary.word_ids[word]] = vectors[word]
        network.assign({f"{layer}/trained": table})
        if vocabulary.frozen:
            network.assign({f"{layer}/frozen": np.stack([vectors[w] for w in vocabulary.frozen])})


def word_vectors(network: Network) -> dict[str, np.ndarray]:
    """The vector of every word that `network` has one for."""
    tables = [v.numpy() for name, v in network.variables.items() if name.startswith("words/")]
    table = np.concatenate(tables[::-1])  # By name, the frozen table comes first.
    return {word: table[i] for word, i in network.vocabulary.word_ids.items()}


def copy_weights(old: Network, new: Network, crfs: Container[str] = (SOURCE, TARGET)) -> None:
    """Copies the encoders, known characters and the CRFs of `crfs`, but not the word vectors."""
    before, after = (
        {name: v.numpy() for name, v in each.variables.items() if not name.endswith("/frozen")}
        for each in (old, new)
    )
    resized = ("words/", "source_words/", "characters/embedding", "crf/")
    after |= {n: before[n] for n in after if n in before and not n.startswith(resized)}
    after["words/trained"][UNKNOWN] = before["words/trained"][UNKNOWN]

    known = old.vocabulary.character_ids
    special = list(range(old.vocabulary.alphabet_size - len(known)))
    rows = special + [new.vocabulary.character_ids[letter] for letter in known]
    after["characters/embedding"][rows] = before["characters/embedding"]

    for domain in (domain for domain in new.crfs if domain in crfs):
        donor = SOURCE if domain == SOURCE and SOURCE in old.crfs else TARGET
        mix = _tag_mix(new.crfs[domain].tags, old.crfs[donor].tags)  # [new tags, old tags]
        learnt = (name for name in after if new.variables[name].trainable)
        for name in (name for name in learnt if name.startswith(f"crf/{domain}/")):
            donated = before[name.replace(f"/{domain}/", f"/{donor}/")]
            if name.endswith("/transitions") or "/pairs/" in name:
                donated = mix @ donated.reshape(-1, mix.shape[1], mix.shape[1])
            after[name] = (donated @ mix.T).reshape(after[name].shape)
    new.assign(after)


def _tag_mix(new: Sequence[str], old: Sequence[str]) -> np.ndarray:
    """A known tag keeps its weights. A new B-X starts as the mean of the old B tags, and so on."""
    rows = []
    for tag in new:
        choices = [t == tag for t in old], [t[:2] == tag[:2] for t in old], [True] * len(old)
        rows.append(next(row for row in choices if any(row)))
    mix = np.array(rows, np.float32)
    return mix / mix.sum(axis=1, keepdims=True)
