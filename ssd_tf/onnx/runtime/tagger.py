"""An exported model as a tagger."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import TARGET
from seqtag.text.sentence import Sentence
from ssd_tf.encoders.hub import TOKENIZER
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.inputs.batches import Batch, Encoded
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.span_typer import SpanTyper
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.context import Context, Encoder, States
from ssd_tf.onnx.runtime.session import Session, side_by_side

_TYPER = "span_typer.safetensors"
_KEPT = ("vocabulary.json", "states.json", "states.safetensors", TOKENIZER, _TYPER)


class ExportedTagger(ChainTagger):
    """Tags through ONNX Runtime, with what `ssd_tf.onnx.export.model` has stored."""

    def __init__(self, stored: Stored) -> None:
        description, files, details = stored.description, stored.files, stored.description["export"]
        if details["version"] > layout.VERSION:
            raise UserError(
                f"The model was exported in format version {details['version']}, newer than the "
                f"{layout.VERSION} that this release reads. Upgrade ssd-tf."
            )
        words, config = json.loads(files["vocabulary.json"]), description["config"]
        super().__init__(description["method"], description["tag_sets"], words["known"])
        self._tensors = safetensors.numpy.load(files[layout.TENSORS])
        own = {
            name: data for name, data in files.items() if name.endswith(".onnx") or name in _KEPT
        }
        self._rest = stored._replace(files=own)

        def session(name: str) -> Session:
            return Session(name, files[name], self._tensors)

        self._vocabulary = Vocabulary(words["trained"], words["frozen"], words["characters"])
        self._char_width = config["char_width"]
        self._networks = {d: session(layout.network_file(d)) for d in self.tag_sets}
        encoder = None
        if description.get("encoder"):
            options = details["positions"], config["finetune_layers"] > 0
            encoder = Encoder(session(layout.ENCODER), files[TOKENIZER], *options)
        self._context = Context(encoder, States.from_files(files), PieceVectors.from_files(files))
        self.typer = SpanTyper(**safetensors.numpy.load(files[_TYPER])) if _TYPER in files else None

    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        sentences = [window.tokens for window in windows]
        encoded = Encoded(sentences, self._vocabulary, self._char_width, self._context)
        groups = list(encoded.by_length())
        found = side_by_side(lambda rows: self._batch_scores(encoded.batch(rows), domain), groups)
        flat = [scores for batch in found for scores in batch]
        return [flat[i] for i in np.argsort(np.concatenate(groups))]

    def _batch_scores(self, batch: Batch, domain: str) -> list[CRFScores]:
        sizes = np.bincount(batch.owners)
        within = np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        letters = (np.cumsum(sizes) - sizes)[:, None] + within
        spelled = {"letters": letters.astype(np.int32), "sizes": sizes.astype(np.int32)}
        emissions, transitions = self._networks[domain](batch._asdict() | spelled | batch.extras)
        results = []
        for i, length in enumerate(batch.lengths.tolist()):
            pairs = transitions[None] if transitions.ndim == 2 else transitions[i, :length]
            scores = CRFScores(emissions[i, :length], pairs)
            if self.typer and domain == TARGET:
                vectors = batch.extras["vectors"][i, :, 0]
                scores = self.typer.rescored(scores, vectors, self.tag_sets[TARGET])
            results.append(scores)
        return results

    def _contents(self) -> Stored:
        tensors = {layout.TENSORS: safetensors.numpy.save(self._tensors)}
        pieces = self._context.piece_vectors
        files = self._rest.files | tensors | (pieces.files() if pieces else {})
        return self._rest._replace(files=files)

    @classmethod
    def _from_contents(cls, stored: Stored) -> ExportedTagger:
        advice = "Export the model again."
        try:
            return cls(stored)
        except KeyError as error:
            raise UserError(f"The exported model lacks {error}. {advice}") from error
        except safetensors.SafetensorError as error:
            files = " or ".join(name for name in stored.files if name.endswith(".safetensors"))
            raise UserError(f"The model's {files} is damaged: {error}. {advice}") from error
