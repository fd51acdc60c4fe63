"""An HMM and DDNs from the same start, and what the label layer does to their states."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.states import corpora
from benchmarks.states.variants import Variant
from ddn.config import FeatureConfig
from ddn.representations.describe import describe_states
from ddn.representations.representation import Representation
from ddn.tagger.crfsuite import LinearCRF
from ddn.tagger.feature_tagger import Extractor, FeatureTagger
from seqtag.corpora.splits import sample
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of

FEW, ALL = 2000, 30_060
_WORDS, _PASSES, _CRF_ITERATIONS, _WSJ_DEV = 750_000, 10, 40, 2000


class Run(NamedTuple):
    """A `Variant` that learns from all of the WSJ, and a CRF that has so many `sentences` of it."""

    preset: str
    weight: int
    tied: bool
    seed: int
    sentences: int = FEW

    @property
    def name(self) -> str:
        """Its key in the result file."""
        layer = f"weight {self.weight}" + ", tied" * self.tied
        return f"{self.preset}, {layer}, CRF on {self.sentences}, seed {self.seed}"

    def measure(self, data: Path) -> dict[str, float]:
        """Percentages of dev's tokens. The runs with `FEW` sentences also describe the states."""
        model = _states(self.preset, self.weight, self.tied, self.seed, data)
        source = sample(corpora.wsj(data), self.sentences, "subset")
        wsj = sample(corpora.wsj(data, "dev"), _WSJ_DEV, "dev")
        genia = corpora.dev(corpora.GENIA, data)
        tagger = _tagger(self.preset, model, source)
        figures = {
            "wsj_accuracy": tagger.evaluate(wsj)["accuracy"],
            "genia_accuracy": tagger.evaluate(genia)["accuracy"],
        }
        if self.sentences != FEW:
            return figures
        states = describe_states(model, source, genia)
        commonest = np.array([each.tags[0][0] if each.tags else "" for each in states])
        for name, dev in ("wsj", wsj), ("genia", genia):
            gold, path = np.concatenate(tags_of(dev)), np.concatenate(model.transform(dev))
            figures[f"{name}_purity"] = 100 * float(np.mean(commonest[path] == gold))
        return figures | {"overlap": sum(min(x.source_share, x.target_share) for x in states)}


def runs() -> Iterator[Run]:
    """Every run. Those that share their states are neighbours."""
    for seed, preset, weight in itertools.product(range(3), ("paper", "cpu"), (0, 1, 4)):
        if weight <= 1 or seed < 2:
            yield Run(preset, weight, False, seed)
        if weight <= 1 and preset == "paper":
            yield Run(preset, weight, False, seed, ALL)
    yield from (Run("cpu", weight, True, 0) for weight in (0, 1))


@functools.lru_cache(maxsize=1)
def _states(preset: str, weight: int, tied: bool, seed: int, data: Path) -> Variant:
    """Both presets get stepwise EM, since plain EM needs many times the passes."""
    config, source = FeatureConfig.from_preset(preset), corpora.wsj(data)
    model = Variant(n_iter=_PASSES, em_steps=FeatureConfig.em_steps, tol=None, random_state=seed)
    model.set_params(init=config.init, word_classes=config.word_classes, weight=weight, tied=tied)
    return model.fit(source, tags_of(source), corpora.text(corpora.GENIA, _WORDS, 0, data))


def _tagger(preset: str, model: Variant, source: list[Sentence]) -> FeatureTagger:
    shape = "on" if preset == "paper" else "off"  # On GENIA, "auto" chooses "off".
    config = FeatureConfig.from_preset(preset, word_shape=shape)
    extractor, tags = Extractor(config, Representation([model]), {}), tags_of(source)
    examples = zip(extractor(source), tags, strict=True)
    crf = LinearCRF.fit(
        examples, schemes.tag_set(tags), config.crf_l2, _CRF_ITERATIONS, lambda done: None
    )
    return FeatureTagger("ddn", extractor, crf, ())
