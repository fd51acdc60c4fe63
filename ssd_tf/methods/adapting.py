"""Teaching a trained tagger more, so that it keeps every type and forgets little.

A model does not keep its sentences. So a chain model rehearses sentences that are made up of the
words that it knows, with its own tags for them (Robins, 1995). A span model has its own memory.
"""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Callable, Sequence

from seqtag.evaluation.scores import known_words
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.document import Gap
from seqtag.text.gaps import with_gaps
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.config.spans import PRIMING, SPANS
from ssd_tf.methods.plan import Plan
from ssd_tf.model.network_tagger import NetworkTagger

_MADE_UP = 200  # Sentences.
_SHORTEST, _LONGEST, _CHANGED = 10, 20, 0.6  # Their words, and the share that is drawn anew.
_LEAST_SHARE = 0.2  # Of the learning rate.


def goes_on(start: Tagger, labelled: Sequence[Sentence]) -> bool:
    """Whether these are more labels for the task of `start`, and not for another task."""
    if PRIMING in start.summary:
        return False
    return start.method == SPANS or bool(_types(start.tag_set()) & _types_in(labelled))


def unjudged(start: Tagger, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """The sentences, with a gap for each type of entity that only `start` has."""
    if not schemes.are_span_tags(start.tag_set()):
        return sentences
    gaps = [Gap(label=label) for label in sorted(_types(start.tag_set()) - _types_in(sentences))]
    return with_gaps(sentences, [gaps] * len(sentences))


def fit(job: Job, plan: Plan, start: Tagger, fit_method: Callable[[Job, Plan], Tagger]) -> Tagger:
    """Adapts a chain model, with `fit_method`, to more labels for its own task."""
    own, known = job.labelled, _types(start.tag_set())
    present, guesses = _types_in(own), start.tag(own)
    has_new_type = not present <= known
    # A feature model has the old one's tags as features, and would only rehearse a new type away.
    text = [] if has_new_type and not plan.neural else _made_up(own, guesses, start, job.seed)
    if schemes.are_span_tags(start.tag_set()):
        own = [_with_guesses(*pair, known - present) for pair in zip(own, guesses, strict=True)]
    every = [*own, *map(Sentence, text, start.tag(text))]
    reminded = dataclasses.replace(job, kept_tags=start.tag_set())
    if job.target:
        reminded = dataclasses.replace(reminded, target=every)
    else:
        reminded = dataclasses.replace(reminded, source=every, near_source=every)
    if plan.neural and not has_new_type:  # A few sentences move a network only a little.
        rate = plan.neural.learning_rate * max(len(own) / len(every), _LEAST_SHARE)
        plan = dataclasses.replace(
            plan, neural=dataclasses.replace(plan.neural, learning_rate=rate)
        )
    tagger = fit_method(reminded, plan)
    tagger.known_words = start.known_words | known_words(job.labelled)
    alike = tagger.tag_set() == start.tag_set() and len(own) < _MADE_UP
    if alike and isinstance(tagger, NetworkTagger) and isinstance(start, NetworkTagger):
        tagger.typer, tagger.word_crf = start.typer, start.word_crf  # They would learn only anew.
    return tagger


def _with_guesses(sentence: Sentence, guessed: list[str], types: set[str]) -> Sentence:
    """With the guessed entities of those `types` that touch none of its own."""
    tags = list(sentence.tags or ())
    for label, start, end in schemes.spans(guessed):
        if label in types and set(tags[start:end]) == {"O"}:
            tags[start:end] = guessed[start:end]
    return Sentence(sentence.tokens, tags, sentence.columns)


def _made_up(
    like: Sequence[Sentence], guesses: Sequence[list[str]], start: Tagger, seed: int
) -> list[list[str]]:
    """Without the words that it tags wrongly, or it would rehearse what it must unlearn."""
    wrong = {
        word
        for sentence, guessed in zip(like, guesses, strict=True)
        for word, tag, guess in zip(sentence.tokens, sentence.tags or (), guessed, strict=True)
        if tag not in ("O", guess)
    }
    words = sorted(start.known_words.union(*(s.tokens for s in like)) - wrong) or ["."]
    made, generator = [], random.Random(seed)
    for sentence in generator.choices(like, k=_MADE_UP):
        kept = sentence.tokens[:_LONGEST]
        drawn = generator.choices(words, k=max(len(kept), _SHORTEST))
        for i, word in enumerate(kept):
            drawn[i] = drawn[i] if generator.random() < _CHANGED or word in wrong else word
        made.append(drawn)
    return made


def _types(tags: Sequence[str]) -> set[str]:
    return set(schemes.types(tags))


def _types_in(sentences: Sequence[Sentence]) -> set[str]:
    return _types(schemes.tag_set(tags_of(sentences)))
