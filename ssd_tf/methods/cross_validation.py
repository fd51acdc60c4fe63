"""A score from the training sentences themselves, for when there are too few to set any aside."""

from __future__ import annotations

import contextlib
import dataclasses
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from seqtag.corpora import splits
from seqtag.evaluation import significance
from seqtag.evaluation.calibration import Guess, guesses_of
from seqtag.evaluation.scores import known_words, main_metric, score
from seqtag.system.checkpoint import Checkpoint, Stages, discard_folder, fingerprint
from seqtag.system.errors import UserError
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of


def fit(job: Job, folds: int, train: Callable[[Job], Tagger], recipe: Sequence[Any]) -> Tagger:
    """What `train` makes of the whole job, with the folds' pooled score in its summary.

    Each sentence of the target, or else of the source, is tagged by a model that did not see it,
    and the tagger's confidences are calibrated on those predictions.
    `recipe` is JSON data that tells `train` from any other, so that only the same run resumes.
    """
    role = "target" if job.target else "source"
    sentences: Sequence[Sentence] = getattr(job, role)
    parts = splits.folds(sentences, folds)
    if len(parts) < 2:
        raise UserError(f"The {role} has only one distinct sentence, which is too few to score.")
    with contextlib.ExitStack() as stack:
        kept = job.places.part("folds").checkpoint
        folder = kept or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The folds and the final run share a model of the source through the cache.
        shared = dataclasses.replace(
            job.places, cache=job.places.cache or folder, features=job.places.feature_cache
        )
        run = fingerprint([*job.labelled_content(), dict(job.label_map), folds, *recipe])
        done = Stages(Checkpoint(folder / "predictions.safetensors", run))
        for i, part in enumerate(parts):
            name, held_out = f"fold{i + 1}", set(part)
            if name in done.facts:
                continue
            places = shared.part(name).titled(f"fold {i + 1} of {len(parts)}: {{}}")
            places = dataclasses.replace(places, checkpoint=folder / f"{name}.safetensors")
            rest: Any = {role: [s for j, s in enumerate(sentences) if j not in held_out]}
            own = dataclasses.replace(job, places=places, **rest)
            text = [sentences[j] for j in part]
            done.facts[name], done.facts[f"{name} guesses"] = _predict(own, train, text)
            done.save({})
        tagger = train(dataclasses.replace(job, places=shared))
    if kept:
        discard_folder(kept)

    gold = [sentences[j] for part in parts for j in part]
    predicted = [tags for i in range(len(parts)) for tags in done.facts[f"fold{i + 1}"]]
    scores = score(gold, predicted, known_words(sentences))
    tagger.summary["cross_validation"] = {
        "folds": len(parts),
        "metric": main_metric(scores),
        "scores": scores,
        "interval": list(significance.bootstrap_interval(tags_of(gold), predicted)),
    }
    # A fold that an earlier release finished has no guesses.
    guesses = (done.facts.get(f"fold{i + 1} guesses", ()) for i in range(len(parts)))
    tagger.calibrator = Calibrator.fit([guess for own in guesses for guess in own])
    return tagger


def _predict(
    job: Job, train: Callable[[Job], Tagger], text: Sequence[Sentence]
) -> tuple[list[list[str]], list[Guess]]:
    tags = schemes.tag_set(tags_of(job.target or job.source))
    if len(tags) == 1:  # Every entity is in the part that is held out.
        return [tags * len(sentence) for sentence in text], []
    tagger = train(job)
    with tagger.caching(job.places.feature_cache):
        annotated = list(tagger.annotate(text))
    return tags_of(annotated), guesses_of(text, annotated)
