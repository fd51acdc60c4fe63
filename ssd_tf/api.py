"""The front door: train or load a tagger of either family, importing that family only then."""

from __future__ import annotations

import dataclasses
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ddn.config import FEATURE_METHODS, FeatureConfig
from seqtag.system.errors import UserError, unknown
from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET, Settings
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import Tagger
from seqtag.text.splitting import Language
from seqtag.text.tokenising import splitting_for
from ssd_tf import validation
from ssd_tf.config import usage
from ssd_tf.config.defaults import default_method
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.settings import ARCHITECTURE, WITH_ENCODER, NeuralConfig
from ssd_tf.loading import load
from ssd_tf.methods.dispatch import FEW_SENTENCES, Recipe
from ssd_tf.validation import Labelled, Names, Unlabelled

logger = logging.getLogger(__name__)

METHODS = (*NEURAL_METHODS, *FEATURE_METHODS)
_ENCODER_NOTE = (
    "With so few labelled sentences, a pretrained encoder adds more F1 than any other choice, "
    "though it tags about a hundred times more slowly. Set `encoder` to FacebookAI/roberta-base "
    "for English, or to google-bert/bert-base-multilingual-cased."
)


def train(
    *,
    source: Labelled = None,
    target: Labelled = None,
    dev: Labelled = None,
    unlabelled: Unlabelled = None,
    method: str | None = None,
    preset: str = DEFAULT_PRESET,
    seed: int = 0,
    embeddings: PathLike | None = None,
    init_from: Tagger | PathLike | None = None,
    checkpoint: PathLike | None = None,
    log_dir: PathLike | None = None,
    progress: OnProgress = ignore,
    unlabelled_source: Unlabelled = None,
    encoder: PathLike | None = None,
    time_budget: float | None = None,
    cache_dir: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    language: Language = None,
    label_map: Mapping[str, str] | str | None = None,
    gazetteer: Names = None,
    folds: int | None = None,
    calibrate: bool = True,
    monitor: Labelled = None,
    **settings: Any,
) -> Tagger:
    """Trains a tagger for the target domain. Each corpus is sentences, or a file's path.

    Args:
        source: Labelled sentences of another domain or language. Its labels may differ. It may
            be the name of a corpus in the catalogue.
        target: Labelled sentences of the domain that matters.
        dev: Labelled sentences to select and score on. By default a tenth of `target`, or else of
            `source`. But a `_plus` method trains on all of a small target, and cross-validates.
        unlabelled: Text of the target's domain. To `hmm` and `ddn`, text of either will do.
        method: By default `multi_plus` given both corpora, and `in_domain_plus` given a target
            alone. Given a source alone, it is `in_domain` with an encoder, `ddn` with unlabelled
            text, and else `crf`. `auto` tries several of the papers' methods, and returns the best
            on dev, with the table of them all in its `summary["auto"]`.
        preset: "cpu", "paper" or "smoke".
        seed: The same seed gives the same tagger on the same machine.
        embeddings: A file of word vectors, for neural methods.
        init_from: A trained tagger to adapt. Its method and sizes carry over; its labels need not.
        checkpoint: A file to keep progress in. The same call resumes from it.
        log_dir: A folder for TensorBoard's curves.
        progress: Called as work proceeds, with an object that has `task`, `done`, `total`, `note`.
        unlabelled_source: Text of the source's domain.
        encoder: A pretrained encoder for a neural method: its Hugging Face name, or its folder.
        time_budget: The minutes that `auto` may take; by default 30.
        cache_dir: A folder for work that other runs can use: a source's model, and an encoder's
            features. Without it, the features alone are kept, in the user's cache folder.
        jobs: Threads for the E-step. By default one for each core, up to eight.
        scheduler: The address of a Dask scheduler, whose workers then run the E-step.
        language: A code such as "de", whose rules split raw text. The tagger keeps them, as its
            `splitting`. By default they are those of `init_from`, or else English's.
        label_map: The source's type for some of the target's, such as `{"person": "PER"}`. The
            others are matched by name, or else by what the source's model predicts.
        gazetteer: Names and their types, as evidence: a file of two columns, a mapping, or pairs.
        folds: Also score the method by cross-validation, in `summary["cross_validation"]`.
        calibrate: Fit the confidences to `dev`, as `Tagger.calibrate` does. Without it, they are
            fitted to the folds' predictions, or else to the tenth that is held out.
        monitor: Labelled sentences to score one network on every `eval_steps`, as a diagnostic.
            The scores are in `summary["monitored"]`, and change nothing of the training.
        **settings: Single settings that override the preset's; `ssd-tf train --helpfull` lists
            them. One that the run does not use gets a warning.

    Raises:
        UserError: If the data or the settings cannot work.

    Example:
        >>> labelled = [
        ...     seqtag.Sentence([name, "left", city], ["B-PER", "O", "B-LOC"])
        ...     for name in ("Ada", "Ben", "Cleo")
        ...     for city in ("Oslo", "Lima", "Pune")
        ... ]
        >>> ssd_tf.train(target=labelled, method="crf").tag([["Dana", "left", "Turin"]])
        [['B-PER', 'O', 'B-LOC']]
    """
    validation.check_seed(seed)
    if jobs is not None and jobs < 1:
        raise UserError(f"`jobs` must be at least 1, not {jobs}.")
    if folds is not None and (type(folds) is not int or folds < 0 or folds == 1):
        raise UserError(f"`folds` must be 2 or more, or 0 for none, not {folds!r}.")
    start = load(init_from) if isinstance(init_from, str | os.PathLike) else init_from
    from ssd_tf.onnx.runtime.tagger import ExportedTagger

    if isinstance(start, ExportedTagger):
        raise UserError(
            "`init_from` is an exported model, which cannot be trained. Give the folder that "
            "training wrote."
        )
    if start is not None and method not in (None, start.method):
        raise UserError(f"`init_from` is a {start.method} model, so it cannot become {method}.")
    language = start.splitting if start and language is None else language
    source = validation.corpus_of("source", source, language)
    target = validation.corpus_of("target", target, language)
    splitting = splitting_for(language, target or source)
    text = validation.text_of(unlabelled, splitting)
    source_text = validation.text_of(unlabelled_source, splitting)
    if not source and not target:
        raise UserError("Training needs labelled sentences: give a source, a target or both.")
    encoder = None if encoder is None else os.fspath(encoder)
    given = source, target, text, _has_encoder(start, encoder), embeddings is not None
    inputs = usage.Inputs(*map(bool, given))
    if start is not None:
        method = start.method
    elif not method:
        method = default_method(inputs, preset, settings, _path(checkpoint))
        logger.info("Training %s, the default for these inputs. `method` chooses another.", method)
        if target and len(target) < FEW_SENTENCES and not inputs.encoder:
            logger.info(_ENCODER_NOTE)
    if method not in (*METHODS, AUTO):
        raise unknown("method", method, (*METHODS, AUTO))
    used = usage.settings_used(method, *inputs, adapting=start is not None)
    validation.check_settings(method, settings, used)
    feature = FeatureConfig.from_preset(preset, **_among(FeatureConfig, settings))
    neural = None
    if method not in FEATURE_METHODS:
        neural = _neural_config(preset, _among(NeuralConfig, settings), start, encoder)
        validation.check_crf(method, neural)
    validation.check_options(method, encoder, time_budget, start)
    validation.check_inputs(method, inputs, start)
    job = Job(
        method=method,
        source=source,
        target=target,
        dev=validation.corpus_of("dev", dev, splitting),
        unlabelled=text,
        unlabelled_source=source_text,
        seed=int(seed),
        places=Places(_path(checkpoint), _path(log_dir), _path(cache_dir), progress),
        jobs=jobs,
        scheduler=scheduler,
        monitored=validation.corpus_of("monitor", monitor, splitting),
    )
    if job.monitored and not (neural and neural.ensemble == 1 and method != AUTO):
        raise UserError("Only one neural network can be monitored, with no ensemble or search.")
    if job.dev:
        validation.check_dev(job.dev, target or source)
    if start is not None:
        validation.check_labels_kept(job, start)
    shares = "share_labels" in used and settings.get("share_labels") != "off"
    job = dataclasses.replace(job, label_map=validation.label_map_of(label_map, job, shares))
    names = validation.gazetteer_of(gazetteer, job) or (start.gazetteer if start else None)
    recipe = Recipe(
        feature, neural, start, embeddings, encoder, names, time_budget, folds, calibrate
    )
    tagger = recipe.fit(job)
    tagger.splitting = splitting
    return tagger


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
