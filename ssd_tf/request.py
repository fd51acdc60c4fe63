"""From the arguments of `train` to a checked job and its plan. Each file is read once, here."""

from __future__ import annotations

import dataclasses
import functools
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ddn.config import FEATURE_METHODS, FeatureConfig
from seqtag.evaluation.outcomes import is_span_task
from seqtag.migrations.checkpoints import TODAY, Way
from seqtag.rules.rule_set import Rules
from seqtag.system.errors import UserError, unknown
from seqtag.system.settings import DEFAULT_PRESET, Settings
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import Tagger
from seqtag.text import learnt_splitting, schemes
from seqtag.text.sentence import tags_of
from seqtag.text.splitting import Splitting
from ssd_tf import corpora, validation
from ssd_tf.config import usage
from ssd_tf.config.methods import AUTO, NO_ENCODER
from ssd_tf.config.settings import ARCHITECTURE, WITH_ENCODER, NeuralConfig
from ssd_tf.config.spans import SPANS, SpanConfig
from ssd_tf.config.usage import METHODS
from ssd_tf.encoders import primed
from ssd_tf.inputs import partial_labels
from ssd_tf.loading import load
from ssd_tf.methods import adapting, default_encoder
from ssd_tf.methods.plan import Plan
from ssd_tf.onnx.compiled_network import CompiledNetworkTagger

logger = logging.getLogger(__name__)

_WITHOUT_ENCODER = f'To train with no encoder, for a far lower score, set `encoder="{NO_ENCODER}"`.'


class Request:
    """A `call` of `ssd_tf.train`, with its corpora read. Each argument is an attribute of that."""

    def __init__(self, call: SimpleNamespace) -> None:
        validation.check_seed(call.seed)
        validation.check_counts(call.jobs, call.folds)
        old = call.init_from
        start: Tagger | None = load(old) if isinstance(old, str | os.PathLike) else old
        start = start.trainable() if isinstance(start, CompiledNetworkTagger) else start
        validation.check_start(start, call.method)
        self.rules = (start.rules if start else Rules()) + Rules.of(call.rules)
        start = start and start.with_rules(None)  # They are no part of what is learnt.
        rules = (start.splitting if start else Splitting()).with_language(call.language)
        places = _path(call.checkpoint), _path(call.log_dir), _path(call.cache_dir)
        job = Job(
            method="",
            source=corpora.labelled("source", call.source, rules),
            target=corpora.labelled("target", call.target, rules),
            dev=corpora.labelled("dev", call.dev, rules),
            monitored=corpora.labelled("monitor", call.monitor, rules),
            unlabelled=corpora.unlabelled(call.unlabelled, rules),
            unlabelled_source=corpora.unlabelled(call.unlabelled_source, rules),
            splitting=rules,
            seed=int(call.seed),
            places=Places(*places, call.progress),
            jobs=call.jobs,
            scheduler=call.scheduler,
        )
        if not job.labelled:
            raise UserError("Training needs labelled sentences: give a source, a target or both.")
        self._call, self._job, self._start = call, job, start
        self._has_spans = is_span_task(tags_of(job.labelled))
        if self.rules and not self._has_spans:
            raise UserError("`rules` mark entities, but these sentences tag single tokens.")
        names = call.gazetteer
        self._names = list(names) if isinstance(names, Iterator) else names

    def checked(self, way: Way = TODAY) -> tuple[Job, Plan]:
        """The job and its plan. Raises if the data or the settings cannot work."""
        call, start, encoder = self._call, self._start, self._encoder(way)
        given = self._given(encoder, way)
        method = start.method if start else call.method or _default_method(given, way)
        if method not in (SPANS, *METHODS, AUTO):
            raise unknown("method", method, (SPANS, *METHODS, AUTO))
        if method == SPANS:
            validation.check_spans(self._has_spans, given.encoder)
        validation.check_partial_labels(call.partial_labels, method)
        used = usage.settings_used(method, given, adapting=start is not None)
        validation.check_settings(method, call.settings, used, call.preset, given)
        settings = {**way.settings, **call.settings}
        feature = FeatureConfig.from_preset(call.preset, **_among(FeatureConfig, settings))
        neural = spans = None
        if method == SPANS or (method == AUTO and given.primed):
            spans = SpanConfig.from_preset(call.preset, **_among(SpanConfig, settings))
        if method not in (SPANS, *FEATURE_METHODS):
            neural = _neural_config(call.preset, _among(NeuralConfig, settings), start, encoder)
            validation.check_crf(method, neural)
        validation.check_options(method, encoder, call.time_budget, start)
        validation.check_inputs(method, given, start)
        job = dataclasses.replace(self._job, method=method)
        if way.learns_splitting:
            job = self._as_it_will_be_split(job)
        if method == SPANS:
            marked = partial_labels.marked(job.target, call.partial_labels)
            job = dataclasses.replace(job, target=marked)
        if job.monitored and not (neural and neural.ensemble == 1 and method != AUTO):
            raise UserError("Only one neural network can be monitored, with no ensemble or search.")
        if job.dev:
            validation.check_dev(job.dev, job.labelled)
        goes_on = bool(start and way.primes and adapting.goes_on(start, job.labelled))
        if start and method != SPANS:
            validation.check_labels_kept(job, start, goes_on)
        if start and goes_on:
            target, dev = (adapting.unjudged(start, each) for each in (job.target, job.dev))
            job = dataclasses.replace(job, target=target, dev=dev)
        shares = "share_labels" in used and settings.get("share_labels") != "off"
        label_map = validation.label_map_of(call.label_map, job, shares or spans is not None)
        job = dataclasses.replace(job, label_map=label_map)
        kept = schemes.types(start.tag_set()) if start and goes_on else ()
        names = validation.gazetteer_of(self._names, job, kept)
        if encoder and (spans or call.encoder is None):
            default_encoder.fetch(encoder, _WITHOUT_ENCODER)
        return job, Plan(
            feature=feature,
            neural=neural,
            spans=spans,
            partial_labels=call.partial_labels,
            start=start,
            goes_on=goes_on,
            embeddings=call.embeddings,
            encoder=encoder,
            gazetteer=names or (start.gazetteer if start else None),
            minutes=call.time_budget,
            folds=call.folds,
            calibrate=call.calibrate,
            way=way,
        )

    def _encoder(self, way: Way) -> str | None:
        """The one that is named. The default, `spans` and `auto` have one even if none is."""
        call = self._call
        if call.encoder is not None:
            return None if call.encoder == NO_ENCODER else os.fspath(call.encoder)
        wanted = call.method == SPANS or (way.primes and call.method in (None, AUTO))
        return self._default_encoder if wanted and self._start is None else None

    @functools.cached_property
    def _default_encoder(self) -> str:
        job = self._job
        own = {"target": job.target, "dev set": job.dev, "unlabelled text": job.unlabelled}
        texts = {name: [" ".join(s.tokens) for s in corpus] for name, corpus in own.items()}
        source = [" ".join(sentence.tokens) for sentence in job.source]
        return default_encoder.chosen(job.splitting, texts, source)

    def _given(self, encoder: str | None, way: Way) -> usage.Given:
        job, call = self._job, self._call
        chooses = way.primes and call.method in (None, AUTO) and self._has_spans
        has = job.source, job.target, job.unlabelled, _has_encoder(self._start, encoder)
        is_primed = chooses and encoder and primed.is_primed(encoder)
        return usage.Given(*map(bool, (*has, call.embeddings, is_primed)))

    def _as_it_will_be_split(self, job: Job) -> Job:
        """The job with the tokens that its tagger will make of raw text."""
        rules = job.splitting
        if not isinstance(self._call.language, Splitting):
            rules = learnt_splitting.fitted(rules, job.labelled)
        views: dict[str, Any] = {
            role: corpora.to_learn_from(role, getattr(job, role), rules, job.method == SPANS)
            for role in ("source", "target")
        }
        if rules != job.splitting:
            for role in "unlabelled", "unlabelled_source":
                views[role] = corpora.split_anew(getattr(job, role), rules)
        return dataclasses.replace(
            job, splitting=rules, dev=corpora.split_anew(job.dev, rules), **views
        )


def config_for(
    method: str,
    preset: str,
    settings: dict[str, Any],
    start: Tagger | None = None,
    encoder: str | None = None,
) -> NeuralConfig | FeatureConfig:
    """The checked settings of `method`'s own family."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method in FEATURE_METHODS:
        return FeatureConfig.from_preset(preset, **settings)
    return _neural_config(preset, settings, start, encoder)


def _default_method(given: usage.Given, way: Way) -> str:
    method = usage.default_method(given)
    method = way.methods.get(method, method)
    if way.primes:
        logger.info("Training %s, the default for these inputs. `method` chooses another.", method)
    else:
        logger.warning(
            "An earlier release began this run, so it goes on with that release's default, %s. "
            "Today's may score higher: train again once this has finished.",
            method,
        )
    return method


def _neural_config(
    preset: str, settings: dict[str, Any], start: Tagger | None, encoder: str | None
) -> NeuralConfig:
    if preset == DEFAULT_PRESET and _has_encoder(start, encoder):
        settings = WITH_ENCODER | settings
    trained = start.summary["config"] if start else {}
    settings = {"ensemble": trained.get("ensemble", 1)} | settings
    if settings.get("finetune_layers") and not (encoder or start):
        raise UserError("`finetune_layers` needs an encoder.")
    fixed = {name: trained[name] for name in ARCHITECTURE if name in trained}
    for name, value in fixed.items():
        if settings.get(name, value) != value:
            raise UserError(f"`{name}` is {value} in the model of `init_from`, and cannot change.")
    config = NeuralConfig.from_preset(preset, **settings | fixed)
    if config.int8_features and config.finetune_layers:
        raise UserError("`int8_features` is for a frozen encoder, and `finetune_layers` is set.")
    return config


def _has_encoder(start: Tagger | None, encoder: str | None) -> bool:
    return bool(encoder or (start and start.summary.get("encoder")))


def _among(family: type[Settings], settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings[name] for name in family.names() if name in settings}


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
