"""A CRF over word features, hidden states and other taggers' tags; and its model folder."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import safetensors.numpy

from ddn import features
from ddn.config import FEATURE_KIND, FeatureConfig
from ddn.crfsuite import LinearCRF
from ddn.features import Features
from ddn.lexicon import Lexicon
from seqtag.model_folder import Stored
from seqtag.sentence import Decoded, Sentence
from seqtag.tagger import SOURCE, TARGET, Tagger

if TYPE_CHECKING:
    from ddn.hmm import HMM

POS = "pos"  # The guide that gives a chunker its parts of speech, and the column that holds them.


@dataclasses.dataclass(frozen=True)
class Extractor:
    """Turns sentences into features.

    Attributes:
        states: The HMM or DDN, if the method has one.
        guides: Taggers whose tags are features, by role.
    """

    config: FeatureConfig
    states: HMM | None
    guides: Mapping[str, FeatureTagger]

    def __call__(self, sentences: Sequence[Sentence], training: bool = False) -> Iterator[Features]:
        """Yields each sentence's features. In `training`, parts of speech are the corpus's own."""
        config, rich = self.config, self.config.features == "rich"
        # States are always found without labels, so that training sees what tagging will.
        paths, posteriors = None, {}
        if self.states is not None and config.posteriors:
            posteriors["state"] = self.states.predict_proba(sentences)
        if self.states is not None and config.word_posteriors:
            posteriors["word state"] = self.states._word_posteriors(sentences)
        if self.states is not None and (config.state_window or not config.posteriors):
            paths = self.states.transform(sentences)
        guided = {}
        for role, guide in self.guides.items():
            given = role == POS and (training or config.gold_pos)
            if given and all(POS in sentence.columns for sentence in sentences):
                guided[role] = [sentence.columns[POS] for sentence in sentences]
            else:
                guided[role] = guide.tag(sentences)
        for i, sentence in enumerate(sentences):
            found = features.ordinary(sentence.tokens, rich, config.word_shape != "off")
            for name, probabilities in posteriors.items():
                features.add_posteriors(found, name, probabilities[i])
            if paths is not None:
                features.add_column(found, "state", paths[i], config.state_window)
            for role, tags in guided.items():
                features.add_column(found, role, tags[i], 2 if rich else 0)
                if rich:
                    features.add_pairs(found, role, tags[i])
            yield found


class FeatureTagger(Tagger):
    """Tags with a `LinearCRF`. A `SOURCE` guide also answers for the source's labels."""

    def __init__(
        self, method: str, extractor: Extractor, crf: LinearCRF, known_words: Iterable[str]
    ) -> None:
        tag_sets = {TARGET: crf.tags}
        if SOURCE in extractor.guides:
            tag_sets[SOURCE] = extractor.guides[SOURCE].tag_sets[TARGET]
        super().__init__(method, tag_sets, known_words)
        self.extractor, self.crf = extractor, crf

    def _decode(self, pieces: Sequence[Sentence], domain: str, confidence: bool) -> list[Decoded]:
        if domain == SOURCE:
            return self.extractor.guides[SOURCE]._decode(pieces, TARGET, confidence)
        return self.crf.decode(self.extractor(pieces), confidence)

    def _stored(self) -> Stored:
        files: dict[str, bytes] = {}
        states = self.extractor.states
        if states is not None:  # Every guide that uses states shares this one model.
            files["states.safetensors"] = safetensors.numpy.save(states._state())
            lexicon = {"words": states.words_}
            files["states.json"] = json.dumps(lexicon).encode()
        return Stored(
            FEATURE_KIND, self._describe("tagger", files) | {"summary": self.summary}, files
        )

    def _describe(self, name: str, files: dict[str, bytes]) -> dict[str, Any]:
        files[f"{name}.crfsuite"] = self.crf.model
        words = {"features": self.crf.names, "known": sorted(self.known_words)}
        files[f"{name}.json"] = json.dumps(words).encode()
        guides = self.extractor.guides
        return {
            "method": self.method,
            "tags": self.crf.tags,
            "config": dataclasses.asdict(self.extractor.config),
            "guides": {role: g._describe(f"{name}-{role}", files) for role, g in guides.items()},
        }

    @classmethod
    def from_stored(cls, stored: Stored) -> FeatureTagger:
        """The tagger that was saved as `stored`."""
        states = None
        if "states.json" in stored.files:
            from ddn.hmm import HMM  # Without labels, a DDN is an HMM.

            state = safetensors.numpy.load(stored.files["states.safetensors"])
            states = HMM(len(state["start"]))
            states.lexicon_ = Lexicon(**json.loads(stored.files["states.json"]))
            states._restore(state)

        def build(name: str, description: dict[str, Any]) -> FeatureTagger:
            words = json.loads(stored.files[f"{name}.json"])
            guides = {r: build(f"{name}-{r}", each) for r, each in description["guides"].items()}
            crf = LinearCRF(
                stored.files[f"{name}.crfsuite"], description["tags"], words["features"]
            )
            extractor = Extractor(FeatureConfig(**description["config"]), states, guides)
            return cls(description["method"], extractor, crf, words["known"])

        tagger = build("tagger", stored.description)
        tagger.summary = stored.description["summary"]
        return tagger
