"""What a method learned from unlabelled text, as features of the CRF and as files."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import safetensors.numpy

from ddn.config import FeatureConfig
from ddn.em.lexicon import Lexicon
from ddn.em.states import States
from ddn.representations import features
from ddn.representations.features import Features
from seqtag.system import threads
from seqtag.text.sentence import Sentence

if TYPE_CHECKING:
    from ddn.representations.projection import Projection


def numbered(name: str, index: int) -> str:
    """What the state model at `index` calls a thing: "state", "state2", "state3"."""
    return f"{name}{index + 1}" if index else name


class Representation(NamedTuple):
    """Any state models, and perhaps a projection. The plain CRF has neither."""

    states: Sequence[States] = ()
    projection: Projection | None = None

    def __call__(self, sentences: Sequence[Sentence], config: FeatureConfig) -> Iterator[Features]:
        """Each sentence's ordinary features, and these."""
        # States are always found without labels, so that training sees what tagging will.
        paths, posteriors = {}, {}
        for index, model in enumerate(self.states):
            name = numbered("state", index)
            with threads.one_thread():
                if config.posteriors:
                    posteriors[name] = model.predict_proba(sentences)
                if config.word_posteriors:
                    posteriors[f"word {name}"] = model._word_posteriors(sentences)
                if config.state_window or not config.posteriors:
                    paths[name] = model.transform(sentences)
        projected = self.projection([s.tokens for s in sentences]) if self.projection else None
        rich, shape = config.features == "rich", config.word_shape != "off"
        for i, sentence in enumerate(sentences):
            found = features.ordinary(sentence.tokens, rich, shape)
            for name, probabilities in posteriors.items():
                features.add_posteriors(found, name, probabilities[i])
            for name, states in paths.items():
                features.add_column(found, name, states[i], config.state_window)
            if projected is not None:
                features.add_vectors(found, "projection", projected[i])
            yield found

    def files(self) -> dict[str, bytes]:
        """All that tagging needs of it."""
        parts = {}
        for index, model in enumerate(self.states):
            arrays = {name: array for name, array in model._state().items() if "/" not in name}
            parts[numbered("states", index)] = model.words_, arrays
        if self.projection:
            parts["projection"] = self.projection.lexicon.words, {"table": self.projection.table}
        files = {}
        for name, (words, arrays) in parts.items():
            files[f"{name}.safetensors"] = safetensors.numpy.save(arrays)
            files[f"{name}.json"] = json.dumps({"words": words}).encode()
        return files

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Representation:
        """The reverse of `files`."""
        states: list[States] = []
        while f"{(name := numbered('states', len(states)))}.json" in files:
            state = safetensors.numpy.load(files[f"{name}.safetensors"])
            states.append(States._restored(Lexicon(**json.loads(files[f"{name}.json"])), state))
        if "projection.json" not in files:
            return cls(states)
        from ddn.representations.projection import Projection

        table = safetensors.numpy.load(files["projection.safetensors"])["table"]
        return cls(states, Projection(Lexicon(**json.loads(files["projection.json"])), table))
