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
from seqtag.system.settings import DEFAULT_PRESET, Settings
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import Tagger
from seqtag.text.splitting import Language
from seqtag.text.tokenising import splitting_for
from ssd_tf import validation
from ssd_tf.config import usage
from ssd_tf.config.methods import AUTO, NEURAL_KIND, NEURAL_METHODS
from ssd_tf.config.settings import ARCHITECTURE, WITH_ENCODER, NeuralConfig
from ssd_tf.ops import forks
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
    language: Language = None,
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
        language: A code such as "de", whose rules split raw text. The tagger keeps them, as its
            `splitting`. By default they are those of `init_from`, or else English's.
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
    if isinstance(seed, bool) or not 0 <= seed < 2**31:
        raise UserError(f"`seed` must be from 0 to {2**31 - 1}, not {seed!r}.")
    if jobs is not None and jobs < 1:
        raise UserError(f"`jobs` must be at least 1, not {jobs}.")
    start = load(init_from) if isinstance(init_from, str | os.PathLike) else init_from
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
    method = start.method if start else method or default_method(source, target, text)
    encoder = None if encoder is None else os.fspath(encoder)
    if method not in (*METHODS, AUTO):
        raise unknown("method", method, (*METHODS, AUTO))
    used = usage.settings_used(
        method,
        source=bool(source),
        target=bool(target),
        unlabelled=bool(text),
        encoder=_has_encoder(start, encoder),
        embeddings=embeddings is not None,
        adapting=start is not None,
    )
    validation.check_settings(method, settings, used)
    feature = FeatureConfig.from_preset(preset, **_among(FeatureConfig, settings))
    neural = None
    if method not in FEATURE_METHODS:
        neural = _neural_config(preset, _among(NeuralConfig, settings), start, encoder)
    validation.check_options(method, encoder, time_budget, start)
    validation.check_inputs(method, bool(source), bool(target), bool(text), embeddings, start)

    held_out = validation.corpus_of("dev", dev, splitting)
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
        places=Places(_path(checkpoint), _path(log_dir), _path(cache_dir), progress),
        jobs=jobs,
        scheduler=scheduler,
    )
    if start is not None:
        validation.check_labels_kept(job, start)
    tagger = _fit(job, feature, neural, start, embeddings, encoder, time_budget)
    tagger.splitting = splitting
    return tagger


def _fit(
    job: Job,
    feature: FeatureConfig,
    neural: NeuralConfig | None,
    start: Tagger | None,
    embeddings: PathLike | None,
    encoder: str | None,
    minutes: float | None,
) -> Tagger:
    """Imports the family of the job's method, and trains it. A feature method has no `neural`."""
    if neural is None:
        from ddn.tagger import training as feature_training

        return feature_training.fit(job, feature, start)
    forks.refuse_if_forked()
    from ssd_tf.ops import device
    from ssd_tf.training import auto, fitting, preparation

    logger.info("Training on the %s", device.name())
    device.warn_of_unusable_gpu()
    if job.method == AUTO:
        search = auto.Search(job, neural, feature, embeddings, encoder)
        return search.run(minutes or _DEFAULT_MINUTES)
    context = None if start else preparation.context_for(job, neural, encoder, feature)
    return fitting.fit(job, neural, embeddings, start, context)


def load(folder: PathLike) -> Tagger:
    """Opens a model folder, having verified its checksums. No code in it is run.

    Example:
        >>> tagger.save("my_model")
        >>> ssd_tf.load("my_model").method
        'crf'
    """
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
    return NeuralConfig.from_preset(preset, **settings | fixed)


def _has_encoder(start: Tagger | None, encoder: str | None) -> bool:
    return bool(encoder or (start and start.summary.get("encoder")))


def _among(family: type[Settings], settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings[name] for name in family.names() if name in settings}


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
