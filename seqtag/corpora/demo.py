"""Synthetic corpora, made from templates and random syllables. They show only that the code runs.

No name in a dev or test sentence occurs in training, so a tagger must use spelling and context.
"""

from __future__ import annotations

import random
import zlib
from collections.abc import Sequence

from seqtag.text.sentence import Sentence

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_SPLITS = ("train", "dev", "test")

# In a template, {TYPE} is an entity and a|b is a choice of words.
_NEWS = """
{PER} told|reminded reporters that {ORG} would expand|invest in {LOC} .
Shares of {ORG} rose|fell|slipped on Monday|Friday after talks in {LOC} .
{ORG} named|appointed {PER} as its chair|director .
Officials in {LOC} said|denied that {PER} had resigned|agreed .
The council met|voted on Tuesday|Thursday without {PER} .
Heavy rain|snow closed the road from {LOC} to {LOC} .
Prices were steady|higher|lower for a third week .
"""
_SOCIAL = """
omg|wow {band} are playing at {venue} tonight|tomorrow !!
just saw|met {person} outside {venue} lol
anyone got|selling tickets for {band} ?
{person} says|thinks the new {band} album is great|awful
so tired|hungry|bored today , need coffee|sleep
queue at {venue} is huge|tiny , waiting for {person}
cannot stop listening to {band}
shout out to {person} and {band} <3
"""
_DUTCH = """
{PER} zei|schreef gisteren dat {ORG} naar {LOC} verhuist .
De winst van {ORG} steeg|daalde in het voorjaar|najaar .
Volgens {PER} blijft de brug in {LOC} dicht|open .
{ORG} benoemt|ontslaat {PER} als voorzitter|directeur .
De trein van {LOC} naar {LOC} rijdt vandaag|morgen niet .
Het blijft de hele week koud|droog|nat .
"""
# Each corpus's templates, and its number of training sentences.
ENTITY_CORPORA = {
    "demo_news": (_NEWS, 1500),
    "demo_social": (_SOCIAL, 150),
    "demo_english": (_NEWS, 1500),
    "demo_dutch": (_DUTCH, 150),
}
_NAME_SHAPES = {
    "PER": ["* *son", "* *", "*"],
    "ORG": ["*corp", "* Group", "* * Bank"],
    "LOC": ["*ville", "*dam", "Port *"],
    "person": ["* *son", "*", "* *"],
    "band": ["The *ers", "* Trio", "*z"],
    "venue": ["* Hall", "Club *", "* Arena"],
}


def _stem(generator: random.Random, split: str) -> str:
    """A made-up word that belongs to `split` alone."""
    while True:
        stem = "".join(generator.choices(_SYLLABLES, k=generator.randint(2, 3)))
        if _SPLITS[zlib.crc32(stem.encode()) % len(_SPLITS)] == split:
            return stem


def entities(name: str, split: str) -> list[Sentence]:
    """A split of one of `ENTITY_CORPORA`."""
    templates, size = ENTITY_CORPORA[name]
    generator = random.Random(f"{name} {split}")
    sentences = []
    for _ in range(size if split == "train" else 100):
        tokens, tags = [], []
        for slot in generator.choice(templates.strip().splitlines()).split():
            label = slot.strip("{}")
            if label in _NAME_SHAPES:
                for i, word in enumerate(generator.choice(_NAME_SHAPES[label]).split()):
                    tokens.append(word.replace("*", _stem(generator, split).capitalize()))
                    tags.append(f"{'I' if i else 'B'}-{label}")
            else:
                tokens.append(generator.choice(slot.split("|")))
                tags.append("O")
        sentences.append(Sentence(tokens, tags))
    return sentences


_FUNCTION_WORDS = {
    "DT": ["the", "a", "this"],
    "IN": ["of", "in", "with"],
    "MD": ["can", "will"],
    "PRP": ["it", "they"],
    ".": ["."],
}
_PHRASES = {
    "NP": ["DT NN", "DT JJ NN", "JJ NN", "DT NN NN", "PRP", "NN"],
    "VP": ["VBD", "MD VB", "RB VBD"],
    "PP": ["IN"],
    "O": ["."],
}
_CLAUSES = ["NP VP NP O", "NP VP PP NP O", "NP PP NP VP NP O", "PP NP NP VP O"]


def syntax(domain: str, split: str, size: int) -> list[Sentence]:
    """Sentences with chunk tags and a "pos" column. Domains share only their function words."""
    generator = random.Random(f"{domain} {split}")
    lexicon: dict[str, Sequence[str]] = dict(_FUNCTION_WORDS)
    words = random.Random(domain)
    for tag in ("NN", "JJ", "VB", "VBD", "RB"):
        stems = (_stem(words, "train" if domain == "source" else "test") for _ in range(40))
        lexicon[tag] = list(stems)
    sentences = []
    for _ in range(size):
        tokens, pos, chunks = [], [], []
        for phrase in generator.choice(_CLAUSES).split():
            for i, tag in enumerate(generator.choice(_PHRASES[phrase]).split()):
                tokens.append(generator.choice(lexicon[tag]))
                pos.append(tag)
                chunks.append("O" if phrase == "O" else f"{'I' if i else 'B'}-{phrase}")
        sentences.append(Sentence(tokens, chunks, {"pos": pos}))
    return sentences
