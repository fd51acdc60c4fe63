"""The priming sentences, without any that a model could later be scored on."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from pathlib import Path

from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset
from seqtag.corpora.priming import PARTS
from seqtag.text.sentence import Sentence, Tokens
from ssd_tf.inputs.candidates import Example

logger = logging.getLogger(__name__)

_LONGEST = 80  # Tokens.


def scoring_sentences(data_dir: Path) -> list[Sentence]:
    """Every sentence of the catalogue's corpora that are in `data_dir`."""
    present = [each for name in CATALOGUE if (each := Dataset(name, data_dir)).present]
    logger.info(
        "Leaving out the sentences of %s", ", ".join(x.name for x in present) or "no corpus"
    )
    return [s for each in present for split in (each.train, each.dev, each.test) for s in split()]


def read(
    parts: Iterable[str], data_dir: Path, left_out: Iterable[Sentence]
) -> dict[str, list[Example]]:
    """The distinct sentences of each part. Case, spaces and marks do not make two differ."""
    barred, found = {_letters(sentence.tokens) for sentence in left_out}, {}
    for name in parts:
        part = PARTS[name]
        distinct = {
            _letters(tokens): Example(tokens, spans) for tokens, spans in part.read(data_dir)
        }
        usable = {x: each for x, each in distinct.items() if x and len(each.tokens) <= _LONGEST}
        found[name] = [example for letters, example in usable.items() if letters not in barred]
        logger.info(
            "%s: %d sentences, and %d left out", name, len(found[name]), len(usable.keys() & barred)
        )
    return found


def _letters(tokens: Tokens) -> str:
    return "".join(filter(str.isalnum, "".join(tokens).casefold()))
