"""The WSJ of OntoNotes and three targets, with the Penn Treebank's parts of speech."""

from __future__ import annotations

import functools
import itertools
from pathlib import Path

import seqtag
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset, find, read_kept
from seqtag.corpora.splits import shuffled
from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence

GENIA, FICTION, TWEETS = "GENIA", "Fiction", "Tweets"
_DEV = {GENIA: "genia/dev.txt", FICTION: "masc-fiction/dev.txt", TWEETS: "ritter-twitter/pos.txt"}
_TEXT = {GENIA: "medline-unlabelled", FICTION: "brown-unlabelled"}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}


@functools.cache
def wsj(data: Path, split: str = "train") -> list[Sentence]:
    """The sentences of the WSJ in a `split` of OntoNotes. There are 30,060 to train on."""
    file = _found(data, CATALOGUE["ON"].files[split])
    documents, tagged = (seqtag.read(file, tag_column=column) for column in (1, "xpos"))
    pairs = zip(documents, tagged, strict=True)
    return [as_penn(each) for names, each in pairs if names.tags and "/wsj/" in names.tags[0]]


def as_penn(sentence: Sentence) -> Sentence:
    """Joins the compounds that OntoNotes splits at hyphens, and tags as the targets do."""
    old = [_BRACKETS.get(tag, tag) for tag in sentence.tags or ()]
    starts = [i for i in range(len(old)) if not i or "HYPH" not in old[i - 1 : i + 1]]
    words, tags = [], []
    for start, end in itertools.pairwise([*starts, len(old)]):
        words.append("".join(sentence.tokens[start:end]))
        parts = [tag for tag in old[start:end] if tag != "HYPH"] or [":"]
        modifies = end < len(old) and old[end].startswith(("NN", "JJ"))
        is_noun = parts[-1].startswith("NN") and not modifies
        is_plain = len(parts) == 1 or set(parts) in ({"NNP"}, {"CD"})
        tag = parts[-1] if is_plain or is_noun else "JJ"
        tags.append("TO" if words[-1].lower() == "to" else tag)
    return Sentence(words, tags)


@functools.cache
def dev(target: str, data: Path) -> list[Sentence]:
    """The target's labelled sentences. None of the files is a test set of ours."""
    return seqtag.read(_found(data, _DEV[target]), tag_column=2)


def text(target: str, words: int, seed: int, data: Path) -> list[Sentence]:
    """Up to so many `words` of the target's unlabelled text. A seed's amounts nest."""
    whole = shuffled(_unscored(target, data), f"text {seed}")
    ends = itertools.accumulate(map(len, whole))
    return [each for each, end in zip(whole, ends, strict=True) if end <= words]


@functools.cache
def _unscored(target: str, data: Path) -> list[Sentence]:
    if target == TWEETS:
        wnut = Dataset("wnut17", data)
        whole = wnut.train() + wnut.dev()
    else:
        whole = list(read_kept([data / _TEXT[target]], labelled=False))
    scored = set(map(_letters, dev(target, data)))
    return [Sentence(each.tokens) for each in whole if _letters(each) not in scored]


def _found(data: Path, name: str) -> Path:
    if file := find(data, name):
        return file
    raise UserError(f"{data} has no {name}. Put it there, or change `data_dir`.")


def _letters(sentence: Sentence) -> str:
    return "".join(filter(str.isalpha, "".join(sentence.tokens).lower()))
