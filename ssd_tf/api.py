"""The front door: train or load a tagger of either family, importing that family only then."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ddn.config import FEATURE_KIND, FEATURE_METHODS, FeatureConfig
from seqtag import limits, model_folder, schemes, splits
from seqtag.errors import UserError, unknown
from seqtag.job import Job
from seqtag.normalise import normalised
from seqtag.progress import OnProgress, ignore
from seqtag.reading import read
from seqtag.scores import is_span_task
from seqtag.sentence import Sentence, Tokens, tags_of
from seqtag.settings import DEFAULT_PRESET
from seqtag.tagger import Tagger, as_sentence
from seqtag.textfile import PathLike
from ssd_tf.config import ARCHITECTURE, NeuralConfig
from ssd_tf.methods import NEURAL_KIND, NEURAL_METHODS

logger = logging.getLogger(__name__)

METHODS = (*NEURAL_METHODS, *FEATURE_METHODS)

Labelled = Iterable[Sentence] | PathLike | None
Unlabelled = Iterable[Sentence | Tokens] | PathLike | None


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
            a source and unlabelled text, and `crf` given a source alone.
        preset: "cpu", "paper" or "smoke".
        seed: The same seed gives the same tagger on the same machine.
        embeddings: A file of word vectors, for neural methods.
        init_from: A trained tagger to adapt. Its method and sizes carry over; its labels need not.
        checkpoint: A file to keep progress in. The same call resumes from it.
        log_dir: A folder for TensorBoard's curves.
        progress: Called as work proceeds, with an object that has `task`, `done`, `total`, `note`.
        unlabelled_source: Text of the source's domain.
        cache_dir: A folder for work that other runs can use, such as a source's model.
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
    source, target = _labelled("source", source), _labelled("target", target)
    text, source_text = _unlabelled(unlabelled), _unlabelled(unlabelled_source)
    if not source and not target:
        raise UserError("Training needs labelled sentences: give a source, a target or both.")
    method = start.method if start else method or default_method(source, target, text)
    config = config_for(method, preset, settings, start)
    _check_inputs(method, bool(source), bool(target), bool(text), embeddings, start)

    held_out = _labelled("dev", dev)
    if not held_out:
        rest, held_out = splits.hold_out(target or source)
        source, target = (source, rest) if target else (rest, target)
        logger.info("With no dev set given, %d training sentences are held out", len(held_out))
    _check_dev(held_out, target or source)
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
    if isinstance(config, NeuralConfig):
        from ssd_tf import training

        return training.fit(job, config, embeddings, start)
    from ddn import training as feature_training

    return feature_training.fit(job, config, start)


def load(folder: PathLike) -> Tagger:
    """Opens a model folder, having verified its checksums. No code in it is run."""
    stored = model_folder.read(folder)
    if stored.kind == NEURAL_KIND:
        from ssd_tf.neural_tagger import NeuralTagger

        return NeuralTagger.from_stored(stored)
    if stored.kind == FEATURE_KIND:
        from ddn.feature_tagger import FeatureTagger

        return FeatureTagger.from_stored(stored)
    raise UserError(f"The model {folder} is of the unknown kind {stored.kind!r}. Upgrade ssd-tf.")


def default_method(source: object, target: object, unlabelled: object) -> str:
    """The method that uses the corpora that are given."""
    if target:
        return "ssd" if source else "in_domain"
    return "ddn" if unlabelled else "crf"


def config_for(
    method: str, preset: str, settings: dict[str, Any], start: Tagger | None = None
) -> NeuralConfig | FeatureConfig:
    """The checked settings of `method`."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    neural = method in NEURAL_METHODS
    for name in (FeatureConfig if neural else NeuralConfig).names():
        if name in settings:
            family = "feature" if neural else "neural"
            raise UserError(f"{name} is a setting of the {family} methods, and not of {method}.")
    if not neural:
        return FeatureConfig.from_preset(preset, **settings)
    fixed = {name: start.summary["config"][name] for name in ARCHITECTURE} if start else {}
    for name, value in fixed.items():
        if settings.get(name, value) != value:
            raise UserError(f"{name} is {value} in the model of init_from, and cannot change.")
    return NeuralConfig.from_preset(preset, **settings | fixed)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _unlabelled(text: Unlabelled) -> list[Sentence]:
    if isinstance(text, str | os.PathLike):
        text = read(text, labelled=False)
    return [sentence for sentence in map(as_sentence, text or ()) if sentence.tokens]


def _labelled(role: str, corpus: Labelled) -> list[Sentence]:
    if corpus is None:
        return []
    if isinstance(corpus, str | os.PathLike):
        corpus = read(corpus)
    name = getattr(corpus, "name", "") or f"the {role} corpus"
    sentences = [sentence for sentence in normalised(corpus, name) if sentence.tokens]
    if not sentences:
        raise UserError(f"There are no sentences in {name}.")
    tags = schemes.tag_set(tags_of(sentences))
    if len(tags) > limits.TAGS:
        raise UserError(
            f"There are {len(tags):,} different tags in {name}, over the limit of "
            f"{limits.TAGS:,}. If they are not in the column taken, see --tag_column."
        )
    if len(tags) < 2 and role != "dev":
        raise UserError(f"Every tag in {name} is {tags[0]}, so there is nothing to learn.")
    return sentences


def _check_inputs(
    method: str,
    source: bool,
    target: bool,
    unlabelled: bool,
    embeddings: PathLike | None,
    start: Tagger | None,
) -> None:
    neural = NEURAL_METHODS.get(method)
    if neural and not target:
        raise UserError(f"{method} needs labelled target sentences. With none, use ddn.")
    if neural and neural.needs_source and not source and start is None:
        raise UserError(f"{method} needs a source corpus too. With none, use in_domain.")
    if method in ("self_crf", "aso", "scl") and not unlabelled and start is None:
        raise UserError(f"{method} needs unlabelled text of the target. With none, use crf.")
    if embeddings is not None and start is not None:
        raise UserError("The model of init_from keeps its own word vectors. Leave embeddings out.")
    if start is not None and source and not neural and target:
        raise UserError(f"A {method} model is adapted to one labelled corpus, not to two.")
    unused = {
        "source corpus": source
        and neural
        and not (neural.source if start else neural.needs_source),
        "unlabelled text": unlabelled and (neural or method == "crf"),
        "word vectors": embeddings is not None and not neural,
    }
    for what in filter(unused.get, unused):
        logger.warning("%s does not use the %s", method, what)


def _check_dev(dev: Sequence[Sentence], labelled: Sequence[Sentence]) -> None:
    if is_span_task(tags_of(dev)) != is_span_task(tags_of(labelled)):
        raise UserError("Of the dev and training tags, only one set is spans. See --tag_column.")
    dev_tags, known = (set(schemes.tag_set(tags_of(corpus))) - {"O"} for corpus in (dev, labelled))
    if not dev_tags & known:
        logger.warning("The dev set has none of the training labels, so its scores will be 0")
