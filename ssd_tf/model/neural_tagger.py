"""A trained network as a tagger, and as a model folder."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import safetensors.numpy
import tensorflow as tf

from ddn.representations.representation import Representation, numbered
from seqtag.system import threads
from seqtag.system.progress import OnProgress, ignore
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import TARGET
from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.config.methods import NEURAL_KIND, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.inputs.batches import Batch, Encoded
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context, open_encoder
from ssd_tf.model.network import Network
from ssd_tf.model.span_typer import SpanTyper
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

_TYPER = "span_typer.safetensors"


class NeuralTagger(ChainTagger):
    """Tags with a `Network`, or with the mean scores of several that share a vocabulary."""

    def __init__(
        self, method: str, networks: Sequence[Network], known_words: Iterable[str]
    ) -> None:
        network = networks[0]
        super().__init__(method, {d: crf.tags for d, crf in network.crfs.items()}, known_words)
        self.network, self.networks = network, list(networks)
        self.typer: SpanTyper | None = None
        self._predictors = {
            domain: Function(
                functools.partial(_mean_scores, self.networks, domain), [network.batch_spec]
            )
            for domain in network.crfs
        }

    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        encoded = self._encoded([window.tokens for window in windows])
        groups, predict = list(encoded.by_length()), self._predictors[domain]
        batches = list(map(encoded.batch, groups))
        with threads.one_thread(), ThreadPoolExecutor(threads.useful_threads()) as pool:
            found = list(pool.map(predict, batches))
        results = {}
        for rows, batch, outputs in zip(groups, batches, found, strict=True):
            emissions, transitions = (output.numpy() for output in outputs)
            shared = transitions[None] if transitions.ndim == 2 else None
            for i, row in enumerate(rows.tolist()):
                length = len(windows[row].tokens)
                pairs = transitions[i, :length] if shared is None else shared
                results[row] = scores = CRFScores(emissions[i, :length], pairs)
                if self.typer and domain == TARGET:
                    vectors = batch.extras["vectors"][i]
                    results[row] = self.typer.rescored(scores, vectors, self.tag_sets[TARGET])
        return [results[row] for row in range(len(windows))]

    @contextlib.contextmanager
    def caching(self, folder: Path | None, report: OnProgress = ignore) -> Iterator[None]:
        context = self.network.context
        before, context.cache, context.report = (context.cache, context.report), folder, report
        try:
            yield
        finally:
            context.cache, context.report = before

    def latents(self, sentences: Sequence[Tokens], domain: str) -> list[dict[str, np.ndarray]]:
        """Each sentence's latent variables by their encoder's role. [tokens, latent_size]"""
        network, encoded = self.network, self._encoded(sentences)
        results: list[dict[str, np.ndarray]] = [{} for _ in sentences]
        for rows in encoded.by_length():
            batch = tf.nest.map_structure(tf.constant, encoded.batch(rows))
            with threads.one_thread():
                found = network.encode(network.embed(batch, domain), batch.lengths, domain)
            for role, values in found.items():
                for row, padded in zip(rows, values.numpy(), strict=True):
                    results[row][role] = padded[: len(sentences[row])]
        return results

    def _encoded(self, sentences: Sequence[Tokens]) -> Encoded:
        forks.refuse_if_forked()
        network = self.network
        return Encoded(sentences, network.vocabulary, network.config.char_width, network.context)

    def _contents(self) -> Stored:
        forks.refuse_if_forked()
        network, vocabulary = self.network, self.network.vocabulary
        description = {
            "method": self.method,
            "tag_sets": self.tag_sets,
            "architecture": network.method.to_json(),
            "config": dataclasses.asdict(network.config) | {"ensemble": len(self.networks)},
            "encoder": network.context.description(),
        }
        words = {
            "trained": vocabulary.trained,
            "frozen": vocabulary.frozen,
            "characters": vocabulary.characters,
            "known": sorted(self.known_words),
        }
        files = {"vocabulary.json": json.dumps(words).encode()}
        first, *others = ({n: v.numpy() for n, v in e.variables.items()} for e in self.networks)
        # What training left alone, such as pretrained vectors, is stored once.
        others = [{n: v for n, v in e.items() if not np.array_equal(v, first[n])} for e in others]
        for index, weights in enumerate([first, *others]):
            files[_weights_file(index)] = safetensors.numpy.save(weights)
        if self.typer:
            files[_TYPER] = safetensors.numpy.save(self.typer._asdict())
        return Stored(NEURAL_KIND, description, files | network.context.files())

    @classmethod
    def _from_contents(cls, stored: Stored) -> NeuralTagger:
        description, words = stored.description, json.loads(stored.files["vocabulary.json"])
        method = Method.from_json(description["architecture"])
        config = NeuralConfig.from_stored(description["config"])
        encoder = open_encoder(config, description.get("encoder"))
        files = stored.files
        context = Context(encoder, Representation.from_files(files), PieceVectors.from_files(files))
        vocabulary = Vocabulary(words["trained"], words["frozen"], words["characters"])
        shared = config, method, vocabulary, description["tag_sets"]
        first, networks = safetensors.numpy.load(stored.files[_weights_file(0)]), []
        for index in range(config.ensemble):
            own = safetensors.numpy.load(stored.files[_weights_file(index)]) if index else {}
            network = Network(*shared, context.for_training() if index else context)
            network.assign({name: own.get(name, first[name]) for name in network.variables})
            networks.append(network)
        tagger = cls(description["method"], networks, words["known"])
        if _TYPER in stored.files:
            tagger.typer = SpanTyper(**safetensors.numpy.load(stored.files[_TYPER]))
        return tagger


def _mean_scores(networks: Sequence[Network], domain: str, batch: Batch) -> list[tf.Tensor]:
    """The mean of several CRFs' scores is a CRF's scores too."""
    each = zip(*(network.scores(batch, domain) for network in networks), strict=True)
    return [sum(rest, first) / len(networks) for first, *rest in each]


def _weights_file(index: int) -> str:
    return f"{numbered('weights', index)}.safetensors"
