"""Which method suits the inputs of a run, and which settings it then uses."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from ddn.config import FEATURE_METHODS, CRFSettings, FeatureConfig, StateSettings
from seqtag.system.settings import Settings
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.spans import SPANS, SpanConfig

METHODS = (*NEURAL_METHODS, *FEATURE_METHODS)
STATES_METHOD = "ddn"  # What learns the states that a network reads of unlabelled text.


class Given(NamedTuple):
    """Which inputs a run has. By default, the two labelled corpora.

    Attributes:
        primed: Whether its encoder is primed, and its labels are spans.
    """

    source: bool = True
    target: bool = True
    unlabelled: bool = False
    encoder: bool = False
    embeddings: bool = False
    primed: bool = False


def default_method(given: Given) -> str:
    """The best method measured for these inputs. docs/benchmarks.md has the evidence."""
    if given.primed:
        return SPANS
    if given.target:
        return "multi_plus" if given.source else "in_domain_plus"
    return "in_domain" if given.encoder else "ddn" if given.unlabelled else "crf"


def candidates(given: Given) -> list[tuple[str, bool]]:
    """The methods that `auto` tries, in order, and whether each reads the source.

    With no target, a network learns from the source in its place.
    """
    source, target, unlabelled, encoder, _, primed = given
    transfer = source and target
    methods = [("crf", not target)]
    methods += [(SPANS, source), *[(SPANS, False)] * transfer] if primed else []
    methods += [("in_domain", not target)]
    methods += [(method, True) for method in ("multi", "init_tuning", "ssd") if transfer]
    if not (encoder and target):  # With target labels, an encoder leaves these far behind.
        methods += [("crf", True)] if transfer else []
        methods += [("ddn", source)] if unlabelled else []
    return methods


def settings_used(method: str, given: Given | None = None, adapting: bool = False) -> set[str]:
    """The settings that have an effect on `method`, given which inputs it has.

    `adapting` is whether it starts from a trained tagger, whose states it then keeps.
    """
    given = given or Given()
    if method == AUTO:
        each = given._replace(target=True)  # Its networks read unlabelled text either way.
        return set().union(*(settings_used(name, each) for name, _ in candidates(given)))
    if method == SPANS:
        return set(SpanConfig.names())
    if method not in NEURAL_METHODS:
        return _used(CRFSettings if adapting else FeatureConfig, FeatureConfig.parts_of(method))
    neural = NEURAL_METHODS[method]
    if adapting and not (given.source and neural.source):
        neural = neural.on_target_alone()
    inputs = (name for name in ("encoder", "embeddings") if getattr(given, name))
    used = _used(NeuralConfig, {method, *neural.parts, *inputs})
    if not given.target:  # The source stands in for it, and is capped.
        return used | {"source_sentences"}
    if given.unlabelled and not adapting:
        used |= _used(StateSettings, FeatureConfig.parts_of(STATES_METHOD))
    return used


def method_using(settings: Set[str], given: Given) -> str | None:
    """A method other than `spans` on which all of `settings` have an effect, if there is one."""
    given = given._replace(primed=False)
    methods = (default_method(given), *METHODS)
    return next((each for each in methods if settings <= settings_used(each, given)), None)


def _used(group: type[Settings], parts: set[str]) -> set[str]:
    return set(group.names()) - group.unused_by(parts)
