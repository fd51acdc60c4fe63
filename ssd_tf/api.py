"""The front door: train or load a tagger of either family, importing that family only then."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any

from ddn.config import FEATURE_KIND, FEATURE_METHODS, FeatureConfig
from seqtag.corpora import splits
from seqtag.system.errors import UserError, unknown
from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from ssd_tf import validation
from ssd_tf.config.methods import AUTO, NEURAL_KIND, NEURAL_METHODS
from ssd_tf.config.settings import ARCHITECTURE, WITH_ENCODER, NeuralConfig
from ssd_tf.validation import Labelled, Unlabelled

logger = logging.getLogger(__name__)

METHODS = (*NEURAL_METHODS, *FEATURE_METHODS)
_DEFAULT_MINUTES = 30.0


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
    **settings: Any,
) -> Tagger:
    """Trains a tagger for the target domain. Each corpus is sentences, or a file's path.

    Args:
        source: Labelled sentences of another domain or language. Its labels may differ.
        target: Labelled sentences of the domain that matters.
        dev: Labelled sentences to select on. By default a tenth of `target`, or else of `source`.
        unlabelled: Text of the target's domain. To `hmm` and `ddn`, text of either will do.
        method: By default `ssd` given both corpora, `in_domain` given a target alone, `ddn` given
            a source and unlabelled text, and `crf` given a source alone. `auto` tries several, and
            returns the best on dev, with the table of them all in its `summary["auto"]`.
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
        **settings: Single settings that override the preset's; `ssd-tf train --help` lists them.

    Raises:
        UserError: If the data or the settings cannot work.
    """
    if isinstance(seed, bool) or not 0 <= seed < 2**31:
        raise UserError(f"seed must be from 0 to {2**31 - 1}, not {seed!r}.")
    if jobs is not None and jobs < 1:
        raise UserError(f"jobs must be at least 1, not {jobs}.")
    start = load(init_from) if isinstance(init_from, str | os.PathLike) else init_from
    if start is not None and method not in (None, start.method):
        raise UserError(f"init_from is a {start.method} model, so it cannot become {method}.")
    source, target = validation.corpus_of("source", source), validation.corpus_of("target", target)
    text, source_text = validation.text_of(unlabelled), validation.text_of(unlabelled_source)
    if not source and not target:
        raise UserError("Training needs labelled sentences: give a source, a target or both.")
    method = start.method if start else method or default_method(source, target, text)
    encoder = None if encoder is None else os.fspath(encoder)
    configs = _configs(method, preset, settings, start, encoder)
    validation.check_options(method, encoder, time_budget, start)
    validation.check_inputs(method, bool(source), bool(target), bool(text), embeddings, start)

    held_out = validation.corpus_of("dev", dev)
    if not held_out:
        rest, held_out = splits.hold_out(target or source)
        source, target = (source, rest) if target else (rest, target)
        logger.info("With no dev set given, %d training sentences are held out", len(held_out))
    validation.check_dev(held_out, target or source)
    job = Job(
        method=method,
        source=source,
        target=target,
        dev=held_out,
        unlabelled=text,
        unlabelled_source=source_text,
        seed=int(seed),
        checkpoint=_path(checkpoint),
        log_dir=_path(log_dir),
        cache=_path(cache_dir),
        progress=progress,
        jobs=jobs,
        scheduler=scheduler,
    )
    config = configs[0]
    if method == AUTO:
        from ssd_tf.training.auto import Search

        return Search(job, config, configs[1], embeddings, encoder).run(
            time_budget or _DEFAULT_MINUTES
        )
    if isinstance(config, NeuralConfig):
        from ssd_tf.training import fitting, preparation

        return fitting.fit(
            job,
            config,
            embeddings,
            start,
            None if start else preparation.context_for(job, config, encoder),
        )
    from ddn.tagger import training as feature_training

    return feature_training.fit(job, config, start)


def load(folder: PathLike) -> Tagger:
    """Opens a model folder, having verified its checksums. No code in it is run."""
    stored = model_folder.read(folder)
    if stored.kind == NEURAL_KIND:
        from ssd_tf.model.neural_tagger import NeuralTagger

        return NeuralTagger.from_stored(stored)
    if stored.kind == FEATURE_KIND:
        from ddn.tagger.feature_tagger import FeatureTagger

        return FeatureTagger.from_stored(stored)
    raise UserError(f"The model {folder} is of the unknown kind {stored.kind!r}. Upgrade ssd-tf.")


def default_method(source: object, target: object, unlabelled: object) -> str:
    """The method that uses the corpora that are given."""
    if target:
        return "ssd" if source else "in_domain"
    return "ddn" if unlabelled else "crf"


def config_for(
    method: str,
    preset: str,
    settings: dict[str, Any],
    start: Tagger | None = None,
    encoder: str | None = None,
) -> NeuralConfig | FeatureConfig:
    """The checked settings of `method`."""
    if method not in METHODS:
        raise unknown("method", method, (*METHODS, AUTO))
    neural = method in NEURAL_METHODS
    for name in (FeatureConfig if neural else NeuralConfig).names():
        if name in settings:
            family = "feature" if neural else "neural"
            raise UserError(f"{name} is a setting of the {family} methods, and not of {method}.")
    if not neural:
        return FeatureConfig.from_preset(preset, **settings)
    if preset == DEFAULT_PRESET and (encoder or (start and start.summary.get("encoder"))):
        settings = WITH_ENCODER | settings
    trained = start.summary["config"] if start else {}
    settings = {"ensemble": trained.get("ensemble", 1)} | settings
    if settings.get("finetune_layers") and not (encoder or start):
        raise UserError("finetune_layers needs an encoder.")
    fixed = {name: trained[name] for name in ARCHITECTURE if name in trained}
    for name, value in fixed.items():
        if settings.get(name, value) != value:
            raise UserError(f"{name} is {value} in the model of init_from, and cannot change.")
    return NeuralConfig.from_preset(preset, **settings | fixed)


def _configs(
    method: str, preset: str, settings: dict[str, Any], start: Tagger | None, encoder: str | None
) -> list[Any]:
    """The settings of `method`; for `AUTO`, those of each family."""
    if method != AUTO:
        return [config_for(method, preset, settings, start, encoder)]
    feature = {name: settings[name] for name in FeatureConfig.names() if name in settings}
    neural = {name: value for name, value in settings.items() if name not in feature}
    return [config_for("ssd", preset, neural, None, encoder), config_for("crf", preset, feature)]


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
