"""The labels most likely to be wrong, as judged by models that were not trained on them."""

from __future__ import annotations

import functools
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from seqtag.corpora import splits
from seqtag.evaluation.outcomes import is_span_task
from seqtag.system import crew
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.tagging import decoding
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.gaps import token_gaps
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, tags_of
from seqtag.text.splitting import Splitting
from ssd_tf import corpora
from ssd_tf.api import request_for
from ssd_tf.config.methods import NO_ENCODER
from ssd_tf.methods import folds, runs, single

logger = logging.getLogger(__name__)

_FOLDS = 5
_FEWEST_SENTENCES, _ENOUGH_SENTENCES = 20, 500
_CRF_ITERATIONS = 40
# A model's commonest mistake is to miss a name that it has not seen, so that is weak evidence.
_REMOVAL_PENALTY = 2.0
_PRIOR_COUNT = 0.5


class Prediction(NamedTuple):
    """A model's `scores` for the tokens of sentence number `sentence`."""

    sentence: int
    scores: CRFScores


class Suspect(NamedTuple):
    """Tokens `start` to `end` of sentence number `sentence` should perhaps have the tags `likely`.

    A higher `score` is more suspect. It ranks, and is no probability.
    """

    sentence: int
    start: int
    end: int
    likely: list[str]
    score: float


def audit(
    sentences: Sequence[Sentence],
    *,
    encoder: str | None = None,
    progress: OnProgress = ignore,
) -> list[Suspect] | None:
    """The most doubtful label of each sentence that has one, most suspect first.

    It is None, with a warning, if the sentences are too few to train on. Span tags must be IOB2,
    as `seqtag.read` gives them. The models are `crf`, or given an `encoder` those of `train`.

    Example:
        >>> names = "Ada Ben Cleo Dev Eva".split()
        >>> sentences = [
        ...     seqtag.Sentence([first, "met", second], ["B-PER", "O", "B-PER"])
        ...     for first in names
        ...     for second in names
        ... ]
        >>> sentences[7].tags[2] = "O"
        >>> audit(sentences)[0][:4]
        (7, 2, 3, ['B-PER'])
    """
    distinct = len({tuple(sentence.tokens) for sentence in sentences if sentence.tokens})
    if distinct < _FEWEST_SENTENCES:
        logger.warning(
            "Too few sentences to look for wrong labels: %d distinct, where at least %d are needed",
            *(distinct, _FEWEST_SENTENCES),
        )
        return None
    corpora.labelled("target", sentences, Splitting())
    if distinct < _ENOUGH_SENTENCES:
        logger.warning(
            "With only %d distinct sentences the models are weak, so many of the suspects will be "
            "their mistakes and not yours",
            distinct,
        )
    return rank(sentences, predict(sentences, encoder, progress))


def predict(
    sentences: Sequence[Sentence],
    encoder: str | None = None,
    progress: OnProgress = ignore,
) -> Iterator[Prediction]:
    """Scores for the corpus's `tag_set`, each from a model that saw no copy of its sentence."""
    tags, parts = schemes.tag_set(tags_of(sentences)), splits.folds(sentences, _FOLDS)
    # With their parts of speech, each fold would train a tagger of those too.
    plain = [Sentence(sentence.tokens, sentence.tags) for sentence in sentences]
    # These settings leave nothing to choose on dev, so no more is held out.
    crf = {"method": "crf", "word_shape": "on", "crf_iterations": _CRF_ITERATIONS}
    default = {"encoder": encoder, "partial_labels": "off"}  # A missing label is what is sought.
    options: dict[str, Any] = crf if encoder in (None, "", NO_ENCODER) else default
    job, plan = request_for(target=plain, language=Splitting(), **options).checked()
    job, trials = single.prepared(job, plan), []
    for number, part in enumerate(parts):
        rest, held_out = splits.split(plain, part)
        copies = {(), *(tuple(sentence.tokens) for sentence in held_out)}
        rest = [sentence for sentence in rest if tuple(sentence.tokens) not in copies]
        trials.append(folds.Trial(str(number), job.on(rest), held_out))
    ended = count()

    def report() -> None:
        progress(Progress("folds", next(ended), len(parts)))

    def scored(trial: folds.Trial, tagger: Tagger | None) -> tuple[list[str], list[CRFScores]]:
        if tagger is None:
            logger.warning("Every label is in one fold, so that fold cannot be checked")
        found = (tagger.tag_set(), list(tagger.tag_scores(trial.held_out))) if tagger else ([], [])
        crew.tell(report)
        return found

    report()
    every = [folds.run_of(x, plan, functools.partial(scored, x), with_dev=False) for x in trials]
    for part, (known, found) in zip(parts, runs.results(every), strict=True):
        for i, scores in zip(part, found, strict=bool(found)):
            if plain[i].tokens:
                yield Prediction(i, _widened(scores, known, tags))


def _widened(scores: CRFScores, known: list[str], tags: list[str]) -> CRFScores:
    """A tag that the model never saw, such as a misspelt one, scores as its least likely tag."""
    if known == tags:
        return scores
    columns = np.array([tags.index(tag) for tag in known])
    legal = np.where(scores.emissions > decoding.ILLEGAL / 2, scores.emissions, np.inf)
    first, pairs = decoding.penalties(tags)
    emissions = np.repeat(legal.min(axis=1, keepdims=True), len(tags), axis=1)
    emissions[0] += first
    emissions[:, columns] = scores.emissions
    transitions = np.repeat(pairs[None], len(scores.transitions), axis=0)
    transitions[:, columns[:, None], columns] = scores.transitions
    return CRFScores(emissions, transitions)


def rank(sentences: Sequence[Sentence], predictions: Iterable[Prediction]) -> list[Suspect]:
    """Each sentence's worst disagreement with its prediction, most suspect first.

    The score adds two log-odds of the correction against the label, each for an average changed
    token: the model's, and that of the same word's labels in the rest of the corpus.
    """
    tags, has_spans = schemes.tag_set(tags_of(sentences)), is_span_task(tags_of(sentences))
    numbers = {tag: i for i, tag in enumerate(tags)}
    label = {tag: tag[2:] if has_spans else tag for tag in tags}
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.tokens, sentence.tags or (), strict=True):
            uses[word][label[tag]] += 1

    def elsewhere(word: str, given: str, likely: str) -> float:
        if label[given] == label[likely]:
            return 0.0
        against, own = uses[word][label[likely]], uses[word][label[given]] - 1
        return math.log((against + _PRIOR_COUNT) / (own + _PRIOR_COUNT))

    found = []
    for number, scores in predictions:
        words, given = sentences[number].tokens, sentences[number].tags or []
        given = schemes.convert(given) if has_spans else given
        likely = decoding.decode(scores, tags, confidence=False).tags
        gaps = token_gaps(sentences[number])
        for start, end in _disagreements(given, likely, has_spans):
            if any(gap.hides(Span(label[likely[start]], start, end)) for gap in gaps):
                continue  # Nobody has labelled it, so there is no mistake.
            corrected = [*given[:start], *likely[start:end], *given[end:]]
            after, before = (_total(scores, [numbers[t] for t in x]) for x in (corrected, given))
            changed = [i for i in range(start, end) if given[i] != likely[i]]
            score = (after - before) / len(changed)
            score += fmean(elsewhere(words[i], given[i], likely[i]) for i in changed)
            if has_spans and set(likely[start:end]) == {"O"}:
                score -= _REMOVAL_PENALTY
            found.append(Suspect(number, start, end, likely[start:end], score))
    worst: dict[int, Suspect] = {}
    for suspect in sorted(found, key=lambda each: (-each.score, each.sentence)):
        worst.setdefault(suspect.sentence, suspect)
    return list(worst.values())


def _disagreements(given: list[str], likely: list[str], has_spans: bool) -> list[tuple[int, int]]:
    """The shortest stretches in which the tags differ, and that cut no span of either side."""
    inside = [has_spans and "I" in (a[0], b[0]) for a, b in zip(given, likely, strict=True)]
    edges = [*(i for i in range(len(given)) if not inside[i]), len(given)]
    return [(start, end) for start, end in pairwise(edges) if given[start:end] != likely[start:end]]


def _total(scores: CRFScores, path: Sequence[int]) -> float:
    """The path's log-probability, but for a constant of the sentence."""
    steps, tags = np.arange(len(path)), np.array(path)
    moves = np.minimum(steps[1:], len(scores.transitions) - 1)
    moved = scores.transitions[moves, tags[:-1], tags[1:]]
    return float(scores.emissions[steps, tags].sum() + moved.sum())
