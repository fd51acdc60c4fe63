"""The front door: `train` and `general`, which import a family of methods only when needed."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from seqtag.rules.rule_set import GivenRules, Rules
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging import type_names
from seqtag.tagging.rules_alone import RulesAlone
from seqtag.tagging.tagger import Tagger
from seqtag.text.splitting import Language, Splitting
from ssd_tf.config.spans import GENERAL_TYPES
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
    rules: GivenRules = None,
    folds: int | None = None,
    calibrate: bool = True,
    monitor: Labelled = None,
    partial_labels: str = "auto",
    **settings: Any,
) -> Tagger:
    """Trains a tagger for the target domain. Each corpus is sentences, documents or a file's path.

    Args:
        source: Labelled sentences of another domain or language. Its labels may differ. It may
            be the name of a corpus in the catalogue.
        target: Labelled sentences of the domain that matters.
        dev: Labelled sentences to select and score on. By default a tenth of `target`, or else of
            `source`. But `spans` and the `_plus` methods train on all of a small target, and
            cross-validate.
        unlabelled: Text of the target's domain. To `hmm` and `ddn`, text of either will do.
        method: By default `spans`, if the labels are spans and the encoder is a primed one. Else
            it is `multi_plus` given both corpora, and `in_domain_plus` given a target alone. Given
            a source alone, it is `in_domain` with an encoder, `ddn` with unlabelled text, and else
            `crf`. `auto` tries several methods, and returns the best on dev, with the table of
            them all in its `summary["auto"]`.
        preset: "cpu", "paper" or "smoke".
        seed: The same seed gives the same tagger on the same machine.
        embeddings: A file of word vectors, for neural methods.
        init_from: A trained tagger to adapt. Its method, its sizes and its types carry over.
        checkpoint: A file to keep progress in. The same call resumes from it.
        log_dir: A folder for TensorBoard's curves.
        progress: Called as work proceeds, with an object that has `task`, `done`, `total`, `note`.
        unlabelled_source: Text of the source's domain.
        encoder: A pretrained encoder, by its Hugging Face name or its folder, or "none". By default
            a primed one is fetched, for English or for other languages. But a `method` that is
            named has none unless it is `spans` or `auto`.
        time_budget: The minutes that `auto` may take; by default 30.
        cache_dir: A folder for work that other runs can use: a source's model, and an encoder's
            features. Without it, the features alone are kept, in the user's cache folder.
        jobs: Threads for the E-step, and folds of `spans` to train at a time. By default one for
            each core, up to eight.
        scheduler: The address of a Dask scheduler, whose workers then run the E-step.
        language: A code such as "de", whose rules split raw text. The tagger keeps them, as its
            `splitting`. By default they are those of `init_from`, or else English's. Training
            adds the cuts inside words that the labels need. It also chooses the default encoder,
            which otherwise follows the text.
        label_map: The source's type for some of the target's, such as `{"person": "PER"}`. The
            others are matched by name, or else by what the source's model predicts.
        gazetteer: Names and their types, as evidence: a file of two columns, a mapping, or pairs.
        rules: As for `Tagger.with_rules`. The tagger keeps them, and those of `init_from`. Its
            `summary` scores the model without them.
        folds: Also score the method by cross-validation, in `summary["cross_validation"]`.
        calibrate: Fit the confidences to text that is not trained on: `dev`, or the part that is
            held out, or the folds' predictions. With none of those, it takes a run or two more.
        monitor: Labelled sentences to score one network on every `eval_steps`, as a diagnostic.
            The scores are in `summary["monitored"]`, and change nothing of the training.
        partial_labels: Whether each file of the target is labelled only for the types that it has:
            "on", "off", or "auto" to tell from the counts. Only `spans` uses it.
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
    tagger = checkpoints.resumed(lambda way: pipeline.fit(*request.checked(way)), checkpoint)
    tagger.rules = request.rules
    return tagger


def general(
    types: str | Iterable[str] = GENERAL_TYPES,
    language: Language = None,
    *,
    encoder: PathLike | None = None,
    rules: GivenRules = None,
) -> Tagger:
    """The model that needs no labels: it finds types by their names. It fetches its encoder.

    Args:
        types: English names, as a list or with commas between. Its labels are spelt as these are.
            A built-in type, such as "email", is found by its pattern, which needs no encoder.
        language: A code such as "de", which chooses the encoder and the rules that split raw text.
            By default it is English.
        encoder: One of the two primed encoders, by its name or as a folder of its files.
        rules: As for `Tagger.with_rules`.

    Raises:
        UserError: If the encoder is not a primed one, or cannot be fetched.

    Example:
        >>> ssd_tf.general(types=["person", "ship"]).tag_set()
        ['O', 'B-person', 'I-person', 'B-ship', 'I-ship']
    """
    names, built_in = type_names.for_general(type_names.checked(types))
    splitting, kept = Splitting().with_language(language), Rules.of(rules) + built_in
    tagger = _general_model(names, splitting, encoder) if names else RulesAlone()
    tagger.splitting, tagger.rules = splitting, kept
    return tagger


def _general_model(names: Sequence[str], splitting: Splitting, encoder: PathLike | None) -> Tagger:
    from ssd_tf.encoders import primed
    from ssd_tf.methods import default_encoder
    from ssd_tf.methods.spans import general as general_model

    encoder = default_encoder.chosen(splitting, {}) if encoder is None else os.fspath(encoder)
    if not primed.is_primed(encoder):
        raise UserError(
            f"The general model needs {primed.ENGLISH} or {primed.MULTILINGUAL}, or a folder of "
            f"the same files, and not {encoder}. Leave `encoder` out."
        )
    if not general_model.ready(encoder):
        default_encoder.fetch(encoder, default_encoder.WITHOUT_GENERAL)
    return general_model.general(names, encoder)


def request_for(**arguments: Any) -> Request:
    """What `train` would make of these `arguments`, for a caller that does its own training."""
    from ssd_tf.request import Request

    call = inspect.signature(train).bind(**arguments)
    call.apply_defaults()
    return Request(SimpleNamespace(**call.arguments))
