"""Starting a network from pretrained vectors, or from a trained one."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from seqtag.tagger import SOURCE, TARGET
from ssd_tf.network import Network
from ssd_tf.vocabulary import UNKNOWN


def load_vectors(network: Network, vectors: Mapping[str, np.ndarray]) -> None:
    """Gives each word in `vectors` its vector."""
    vocabulary, table = network.vocabulary, network.variables["words/trained"].numpy()
    for word in vocabulary.trained:
        if word in vectors:
            table[vocabulary.word_ids[word]] = vectors[word]
    network.assign({"words/trained": table})
    if vocabulary.frozen:
        network.assign({"words/frozen": np.stack([vectors[word] for word in vocabulary.frozen])})


def word_vectors(network: Network) -> dict[str, np.ndarray]:
    """The vector of every word that `network` has one for."""
    tables = [v.numpy() for name, v in network.variables.items() if name.startswith("words/")]
    table = np.concatenate(tables[::-1])  # By name, the frozen table comes first.
    return {word: table[i] for word, i in network.vocabulary.word_ids.items()}


def copy_weights(old: Network, new: Network) -> None:
    """Copies all but the word vectors: the encoders, known characters, and tags that both have."""
    before = {name: v.numpy() for name, v in old.variables.items() if v.trainable}
    after = {name: v.numpy() for name, v in new.variables.items() if v.trainable}
    shared = ("encoder/", "characters/convolution/")
    after |= {name: value for name, value in before.items() if name.startswith(shared)}
    after["words/trained"][UNKNOWN] = before["words/trained"][UNKNOWN]

    known = old.vocabulary.character_ids
    special = list(range(old.vocabulary.alphabet_size - len(known)))
    rows = special + [new.vocabulary.character_ids[letter] for letter in known]
    after["characters/embedding"][rows] = before["characters/embedding"]

    for domain, crf in new.crfs.items():
        donor = SOURCE if domain == SOURCE and SOURCE in old.crfs else TARGET
        common = [tag for tag in crf.tags if tag in old.crfs[donor].tags]
        to, size = [crf.tags.index(tag) for tag in common], len(crf.tags)
        of, old_size = (
            [old.crfs[donor].tags.index(tag) for tag in common],
            len(old.crfs[donor].tags),
        )
        for name in (name for name in after if name.startswith(f"crf/{domain}/")):
            values, donated = after[name], before[name.replace(f"/{domain}/", f"/{donor}/")]
            if name.endswith("/transitions") or "/pairs/" in name:
                values = values.reshape(-1, size, size)
                donated = donated.reshape(-1, old_size, old_size)
                values[(slice(None), *np.ix_(to, to))] = donated[(slice(None), *np.ix_(of, of))]
            else:
                values[..., to] = donated[..., of]
    new.assign(after)
