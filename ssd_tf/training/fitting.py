"""From corpora to one trained network."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Container, Sequence, Set
from typing import NamedTuple

import numpy as np

from seqtag.corpora.vectors import read_vectors
from seqtag.evaluation.scores import known_words
from seqtag.system import threads
from seqtag.system.checkpoint import fingerprint
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import SOURCE, TARGET, WINDOW
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.config.methods import Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.inputs.batches import TrainingBatches
from ssd_tf.inputs.label_matching import Matching
from ssd_tf.inputs.vocabulary import Vocabulary, by_key, coverage, word_counts
from ssd_tf.model.context import Context
from ssd_tf.model.network import Network
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.ops import device
from ssd_tf.training import warm_start
from ssd_tf.training.loop import Loop
from ssd_tf.training.preparation import identity


class Start(NamedTuple):
    """What a network begins with, besides its corpora.

    Attributes:
        embeddings: A file of word vectors.
        network: A trained network to take the weights of, in place of `embeddings`.
        crfs: The domains whose CRFs are among those weights.
        pretrained: Whether that network's words count as pretrained, which training hides less.
        tags: The target's tags, if its corpus may lack some.
        words: The lookup forms that it may hold, if not all of its corpora's.
    """

    context: Context
    embeddings: PathLike | None = None
    network: Network | None = None
    crfs: Container[str] = (SOURCE, TARGET)
    pretrained: bool = True
    tags: Sequence[str] = ()
    words: Set[str] | None = None


def fit_network(
    job: Job, config: NeuralConfig, method: Method, start: Start, matching: Matching | None = None
) -> NeuralTagger:
    """Trains one network. With no dev set it keeps the last weights, and not the best.

    A method with shared labels needs the `matching`.
    """
    corpora = {TARGET: job.target} | ({SOURCE: job.source} if method.source else {})
    sentences = [sentence for corpus in corpora.values() for sentence in corpus]

    vectors: dict[str, np.ndarray] = {}
    context, old, used = start.context, start.network, None
    if old is not None:
        vectors = warm_start.word_vectors(old)
        config = dataclasses.replace(config, word_size=old.config.word_size)
    elif start.embeddings is not None:
        vectors = by_key(read_vectors(start.embeddings, config.max_vectors))
        config = dataclasses.replace(config, word_size=len(next(iter(vectors.values()))))
        name = os.path.basename(start.embeddings)
        used = {"file": name, "coverage": coverage(name, vectors, job.target)}

    characters = old.vocabulary.characters if old else ()
    vocabulary = Vocabulary.of(sentences, vectors, characters, start.words)
    tag_sets = {domain: schemes.tag_set(tags_of(corpus)) for domain, corpus in corpora.items()}
    tag_sets[TARGET] = list(start.tags) or schemes.tag_set([tag_sets[TARGET], job.kept_tags])
    if matching:
        tag_sets = {TARGET: matching.target_tags, SOURCE: matching.source_tags}
    network = Network(config, method, vocabulary, tag_sets, context, job.seed)
    warm_start.load_vectors(network, vectors)
    tagger = NeuralTagger(job.method, [network], known_words(sentences))
    tagger.splitting = job.splitting
    with tagger.caching(job.places.feature_cache, job.places.progress):
        # mtcl has a word table for each language, so a word's own language decides its rarity.
        batches = {
            domain: TrainingBatches(
                corpus,
                vocabulary,
                tag_sets[domain],
                width=config.char_width,
                size=config.source_batch_size if domain == SOURCE else config.batch_size,
                even=config.even_batches,
                unknown_chance=_unknown_chance(
                    network,
                    corpus if method.hierarchical else sentences,
                    vectors if start.pretrained else (),
                ),
                seed=[job.seed, i],
                extras=context.extras,
            )
            for i, (domain, corpus) in enumerate(corpora.items())
        }
        if old is None:
            network.assign(context.moments([sentence.tokens[:WINDOW] for sentence in job.target]))
        else:
            warm_start.copy_weights(old, network, start.crfs)
        given = [
            *job.labelled_content(),
            *identity(job.method, config, context),
            *vectors.values(),
            *sorted(start.words or ()),
        ]
        rates = {}
        if matching:
            network.assign({f"crf/{TARGET}/mapping": matching.matrix})
            given.append(matching.matrix)
            rates[f"crf/{TARGET}/"] = matching.novelty
        score_dev = (lambda: tagger.evaluate(job.dev)) if job.dev else None
        monitor = (lambda: tagger.evaluate(job.monitored)) if job.monitored else None
        loop = Loop(network, batches, score_dev, job.seed, rates, monitor)
        with threads.one_thread():
            tagger.summary = loop.run(job.places, fingerprint(given))
    tagger.summary |= {
        "config": dataclasses.asdict(config),
        "embeddings": used,
        "device": device.name(),
    }
    tagger.summary |= {"encoder": context.description(), "source_sentences_used": len(job.source)}
    return tagger


def _unknown_chance(
    network: Network, sentences: Sequence[Sentence], pretrained: Container[str]
) -> np.ndarray:
    """For each word id, how often training shows it as the unknown word.

    Rare words are hidden most, as in Kiperwasser and Goldberg (2016): they are the ones that
    resemble the unseen words of new text.
    """
    config, vocabulary = network.config, network.vocabulary
    chance = np.full(len(vocabulary.word_ids) + 1, config.word_dropout)
    for word, count in word_counts(sentences).items():
        if word not in pretrained and word in vocabulary.word_ids:
            rare = config.rare_dropout / (config.rare_dropout + count)
            chance[vocabulary.word_ids[word]] = max(rare, config.word_dropout)
    return chance
