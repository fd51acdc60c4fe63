"""The front door: `train`, which imports a family of methods only when it is needed."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging.tagger import Tagger
from seqtag.text.splitting import Language
from ssd_tf.corpora import Labelled, Unlabelled
from ssd_tf.validation import Names

if TYPE_CHECKING:
    from ssd_tf.request import Request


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
    """Trains a tagger for the target domain. Each corpus is sentences, documents or a file's path.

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
            `splitting`. By default they are those of `init_from`, or else English's. Training
            adds the cuts inside words that the labels need.
        label_map: The source's type for some of the target's, such as `{"person": "PER"}`. The
            others are matched by name, or else by what the source's model predicts.
        gazetteer: Names and their types, as evidence: a file of two columns, a mapping, or pairs.
        folds: Also score the method by cross-validation, in `summary["cross_validation"]`.
        calibrate: Fit the confidences to text that is not trained on: `dev`, or the part that is
            held out, or the folds' predictions. With none of those, it takes a run or two more.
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
    call = SimpleNamespace(**locals())
    from seqtag.migrations import checkpoints  # These load NumPy, which `import ssd_tf` need not.
    from ssd_tf.methods import pipeline
    from ssd_tf.request import Request

    request = Request(call)
    return checkpoints.resumed(lambda way: pipeline.fit(*request.checked(way)), checkpoint)


def request_for(**arguments: Any) -> Request:
    """What `train` would make of these `arguments`, for a caller that does its own training."""
    from ssd_tf.request import Request

    call = inspect.signature(train).bind(**arguments)
    call.apply_defaults()
    return Request(SimpleNamespace(**call.arguments))
