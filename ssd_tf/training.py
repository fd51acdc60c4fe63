"""From corpora to a trained neural tagger."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Container, Sequence

import numpy as np

from seqtag import schemes
from seqtag.checkpoint import Checkpoint, fingerprint
from seqtag.job import Job
from seqtag.scores import known_words
from seqtag.sentence import Sentence, tags_of
from seqtag.tagger import SOURCE, TARGET, Tagger
from seqtag.textfile import PathLike
from seqtag.vectors import read_vectors
from ssd_tf import warm_start
from ssd_tf.batches import TrainingBatches
from ssd_tf.config import NeuralConfig
from ssd_tf.loop import Loop
from ssd_tf.methods import NEURAL_METHODS, Method
from ssd_tf.network import Network
from ssd_tf.neural_tagger import NeuralTagger
from ssd_tf.stack import keras
from ssd_tf.vocabulary import Vocabulary, by_key, coverage, word_counts


def fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None = None,
    start: Tagger | None = None,
) -> NeuralTagger:
    """Trains `job.method` from scratch, or from the tagger `start`."""
    old = start.network if isinstance(start, NeuralTagger) else None
    method = NEURAL_METHODS[job.method]
    if not job.source:  # A transfer model is being adapted to a target alone.
        method = Method(method.encoders, method.attention)
    corpora = {TARGET: job.target} | ({SOURCE: job.source} if method.source else {})
    sentences = [sentence for corpus in corpora.values() for sentence in corpus]

    vectors: dict[str, np.ndarray] = {}
    used = None
    if old is not None:
        vectors = warm_start.word_vectors(old)
    elif embeddings is not None:
        vectors = by_key(read_vectors(embeddings, config.max_vectors))
        config = dataclasses.replace(config, word_size=len(next(iter(vectors.values()))))
        name = os.path.basename(embeddings)
        used = {"file": name, "coverage": coverage(name, vectors, job.target)}

    keras.utils.set_random_seed(job.seed)  # For the initial weights.
    characters = old.vocabulary.characters if old else ()
    tag_sets = {domain: schemes.tag_set(tags_of(corpus)) for domain, corpus in corpora.items()}
    network = Network(config, method, Vocabulary.of(sentences, vectors, characters), tag_sets)
    warm_start.load_vectors(network, vectors)
    if old is not None:
        warm_start.copy_weights(old, network)
    tagger = NeuralTagger(job.method, network, known_words(sentences))

    chance = _unknown_chance(network, sentences, vectors)
    batches = {
        domain: TrainingBatches(
            corpus,
            network.vocabulary,
            tag_sets[domain],
            width=config.char_width,
            size=config.batch_size if domain == TARGET else config.source_batch_size,
            even=config.even_batches,
            unknown_chance=chance,
            seed=[job.seed, i],
        )
        for i, (domain, corpus) in enumerate(corpora.items())
    }
    given = [*job.labelled_content(), dataclasses.asdict(config), *vectors.values()]
    checkpoint = Checkpoint(job.checkpoint, fingerprint(given))
    loop = Loop(network, batches, lambda: tagger.evaluate(job.dev), job.seed)
    tagger.summary = loop.run(checkpoint, job.log_dir, job.progress)
    tagger.summary |= {"config": dataclasses.asdict(config), "embeddings": used}
    return tagger


def _unknown_chance(
    network: Network, sentences: Sequence[Sentence], pretrained: Container[str]
) -> np.ndarray:
    """For each word id, how often training shows it as the unknown word.

    Rare words are hidden most, as in Kiperwasser and Goldberg (2016): they are the ones that
    resemble the unseen words of new text.
    """
    config, vocabulary = network.config, network.vocabulary
    chance = np.full(vocabulary.trained_size, config.word_dropout)
    for word, count in word_counts(sentences).items():
        if word not in pretrained:
            rare = config.rare_dropout / (config.rare_dropout + count)
            chance[vocabulary.word_ids[word]] = max(rare, config.word_dropout)
    return chance
