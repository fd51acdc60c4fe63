"""A trained network as a tagger, and as a model folder."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Sequence

import numpy as np
import safetensors.numpy
import tensorflow as tf

from seqtag.system import threads
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.model_folder import Stored
from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.config.methods import NEURAL_KIND, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders import adapters
from ssd_tf.inputs.batches import Batch
from ssd_tf.model.context import Context, open_encoder
from ssd_tf.model.network import Network, mean_scores
from ssd_tf.model.network_tagger import NetworkTagger, read_words, weights_file
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

ADAPTERS = "adapters.safetensors"


class NeuralTagger(NetworkTagger):
    """Tags with a `Network`, or with the mean scores of several that share a vocabulary."""

    def __init__(
        self, method: str, networks: Sequence[Network], known_words: Iterable[str]
    ) -> None:
        network = networks[0]
        tag_sets = {domain: crf.tags for domain, crf in network.crfs.items()}
        inputs = network.vocabulary, network.config.char_width, network.context
        super().__init__(method, tag_sets, known_words, *inputs)
        self.network, self.networks = network, list(networks)
        self._predictors = {
            domain: Function(
                functools.partial(_mean_scores, self.networks, domain), [network.batch_spec]
            )
            for domain in network.crfs
        }

    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        forks.refuse_if_forked()
        with threads.one_thread():
            return super()._scores(windows, domain)

    def _run(self, batch: Batch, domain: str) -> list[np.ndarray]:
        return [output.numpy() for output in self._predictors[domain](batch)]

    def latents(self, sentences: Sequence[Tokens], domain: str) -> list[dict[str, np.ndarray]]:
        """Each sentence's latent variables by their encoder's role. [tokens, latent_size]"""
        forks.refuse_if_forked()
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

    def _contents(self) -> Stored:
        forks.refuse_if_forked()
        network = self.network
        description = {
            "method": self.method,
            "tag_sets": self.tag_sets,
            "architecture": network.method.to_json(),
            "config": dataclasses.asdict(network.config) | {"ensemble": len(self.networks)},
            "encoder": network.context.description(),
        }
        files = self._shared_files()
        if network.pretrained and network.pretrained.adapters:
            own = network.pretrained.adapters.items()
            files[ADAPTERS] = safetensors.numpy.save({adapters.PREFIX + n: x for n, x in own})
        first, *others = ({n: v.numpy() for n, v in e.variables.items()} for e in self.networks)
        # What training left alone, such as pretrained vectors, is stored once.
        others = [{n: v for n, v in e.items() if not np.array_equal(v, first[n])} for e in others]
        for index, weights in enumerate([first, *others]):
            files[weights_file(index)] = safetensors.numpy.save(weights)
        return Stored(NEURAL_KIND, description, files)

    @classmethod
    def _from_contents(cls, stored: Stored) -> NeuralTagger:
        description, files = stored.description, stored.files
        method = Method.from_json(description["architecture"])
        config = NeuralConfig.from_stored(description["config"])
        encoder = open_encoder(config, description["encoder"], files.get(ADAPTERS))
        context = Context.from_files(encoder, files)
        vocabulary, known_words = read_words(files)
        shared = config, method, vocabulary, description["tag_sets"]
        first, networks = safetensors.numpy.load(files[weights_file(0)]), []
        for index in range(config.ensemble):
            own = safetensors.numpy.load(files[weights_file(index)]) if index else {}
            network = Network(*shared, context.for_training() if index else context)
            network.assign({name: own.get(name, first[name]) for name in network.variables})
            networks.append(network)
        tagger = cls(description["method"], networks, known_words)
        tagger._read_second_opinions(files)
        return tagger


def _mean_scores(networks: Sequence[Network], domain: str, batch: Batch) -> list[tf.Tensor]:
    return mean_scores(networks, [batch] * len(networks), domain)
