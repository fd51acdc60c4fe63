"""A CRF over word features, hidden states and other taggers' tags; and its model folder."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ddn.config import FEATURE_KIND, FeatureConfig
from ddn.representations import features
from ddn.representations.features import Features
from ddn.representations.parts_of_speech import POS
from ddn.representations.representation import Representation
from ddn.tagger.crfsuite import LinearCRF
from seqtag.tagging.chain import ChainTagger
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.sentence import Sentence


@dataclasses.dataclass(frozen=True)
class Extractor:
    """Turns sentences into features.

    Attributes:
        guides: Taggers whose tags are features, by role.
    """

    config: FeatureConfig
    representation: Representation
    guides: Mapping[str, FeatureTagger]

    def __call__(self, sentences: Sequence[Sentence], training: bool = False) -> Iterator[Features]:
        """Yields each sentence's features. In `training`, parts of speech are the corpus's own."""
        config, guided = self.config, {}
        for role, guide in self.guides.items():
            read = role == POS and (training or config.gold_pos)
            given = [sentence.columns.get(POS) if read else None for sentence in sentences]
            lacking = (s for s, tags in zip(sentences, given, strict=True) if tags is None)
            predicted = iter(guide.tag(lacking))
            guided[role] = [next(predicted) if tags is None else tags for tags in given]
        for i, found in enumerate(self.representation(sentences, config)):
            for role, tags in guided.items():
                self.add_guide(found, role, tags[i])
            yield found

    def add_guide(self, found: Features, role: str, tags: Sequence[str]) -> Features:
        """Adds the features of a guide's `tags` to those `found`, and returns them."""
        rich = self.config.features == "rich"
        features.add_column(found, role, tags, 2 if rich else 0)
        if rich:
            features.add_pairs(found, role, tags)
        return found


class FeatureTagger(ChainTagger):
    """Tags with a `LinearCRF`. A `SOURCE` guide also answers for the source's labels."""

    def __init__(
        self, method: str, extractor: Extractor, crf: LinearCRF, known_words: Iterable[str]
    ) -> None:
        tag_sets = {TARGET: crf.tags}
        if SOURCE in extractor.guides:
            tag_sets[SOURCE] = extractor.guides[SOURCE].tag_sets[TARGET]
        super().__init__(method, tag_sets, known_words)
        self.extractor, self.crf = extractor, crf

    def _scores(self, windows: Sequence[Sentence], domain: str) -> list[CRFScores]:
        if domain == SOURCE:
            return self.extractor.guides[SOURCE]._scores(windows, TARGET)
        return self.crf.scores(self.extractor(windows))

    def _contents(self) -> Stored:
        files = self.extractor.representation.files()  # Every guide shares it.
        return Stored(FEATURE_KIND, self._describe("tagger", files), files)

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
    def _from_contents(cls, stored: Stored) -> FeatureTagger:
        representation = Representation.from_files(stored.files)

        def build(name: str, description: dict[str, Any]) -> FeatureTagger:
            words = json.loads(stored.files[f"{name}.json"])
            guides = {r: build(f"{name}-{r}", each) for r, each in description["guides"].items()}
            crf = LinearCRF(
                stored.files[f"{name}.crfsuite"], description["tags"], words["features"]
            )
            extractor = Extractor(
                FeatureConfig.from_stored(description["config"]), representation, guides
            )
            return cls(description["method"], extractor, crf, words["known"])

        return build("tagger", stored.description)
