"""From the priming corpora to a general model, whose weights file is what ships."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from seqtag.corpora.priming import PARTS
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.places import Places
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.config.spans import GENERAL_TYPES, PRIMING
from ssd_tf.encoders import primed
from ssd_tf.inputs.candidates import Example
from ssd_tf.methods.spans import general
from ssd_tf.model.saved_span_tagger import SavedSpanTagger
from ssd_tf.priming import corpora, nouns, training


def primed_model(
    encoder: str, guesser: str, data_dir: Path, config: PrimingConfig, seed: int, places: Places
) -> SavedSpanTagger:
    """Primes `encoder`, with the nouns that the RoBERTa model `guesser` gives. It resumes."""
    located = primed.locate(encoder)
    text, guesses = material(guesser, data_dir, config.languages, places)
    weights = training.prime(located, text, guesses, config, seed, places)
    return as_primed(general.of_weights(located, weights), config, seed)


def as_primed(model: SavedSpanTagger, config: PrimingConfig, seed: int) -> SavedSpanTagger:
    """The general `model` as priming leaves it, with a record of how it was made."""
    model = model.asking_for(GENERAL_TYPES)
    model.summary[PRIMING] = dataclasses.asdict(config) | {"seed": seed}
    return model


def material(
    guesser: str, data_dir: Path, languages: str, places: Places
) -> tuple[dict[str, list[Example]], nouns.Guesses]:
    """What priming learns from: each corpus's sentences, and the nouns of their mentions."""
    english = primed.locate(guesser)
    parts = [name for name, part in PARTS.items() if part.english or languages == "all"]
    text = corpora.read(parts, data_dir, corpora.scoring_sentences(data_dir))
    run = fingerprint([english.digest, {part: len(each) for part, each in text.items()}])
    done = Stages(Checkpoint(places.part("nouns", ".safetensors").checkpoint, run))
    if not done.facts:
        done.facts = nouns.guessed(text, english.folder, done, places.progress)
        done.save({})
    return text, done.facts
