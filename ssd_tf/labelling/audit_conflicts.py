"""What a corpus shows with no model: names labelled in two ways, and sentences in two files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from seqtag.evaluation.outcomes import is_span_task
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of


class Name(NamedTuple):
    """A name, and the numbers of the sentences that give it each label, commonest label first.

    The label None means that it is not labelled. A sentence is listed once for each use.
    """

    tokens: tuple[str, ...]
    uses: dict[str | None, list[int]]


def inconsistent_names(sentences: Sequence[Sentence]) -> list[Name]:
    """The names with several labels. Those whose commonest label leads most clearly come first.

    Having no label counts as one, unless the words are usually unlabelled, as "May" may be. A
    token-level task has no names, since it is normal for a word to have several tags.

    Example:
        >>> tags = ["B-LOC", "B-LOC", "B-ORG", "O"]
        >>> inconsistent_names([seqtag.Sentence(["Oslo"], [tag]) for tag in tags])
        [Name(tokens=('Oslo',), uses={'LOC': [0, 1], 'ORG': [2], None: [3]})]
    """
    if not is_span_task(tags_of(sentences)):
        return []
    names: dict[tuple[str, ...], dict[str | None, list[int]]] = defaultdict(dict)
    lengths: dict[str, set[int]] = defaultdict(set)
    for number, sentence in enumerate(sentences):
        for label, start, end in schemes.spans(sentence.tags or []):
            names[tuple(sentence.tokens[start:end])].setdefault(label, []).append(number)
            lengths[sentence.tokens[start]].add(end - start)
    for number, sentence in enumerate(sentences):
        for start, word in enumerate(sentence.tokens):
            for length in lengths.get(word, ()):
                if (sentence.tags or [])[start : start + length] == ["O"] * length:
                    words = tuple(sentence.tokens[start : start + length])
                    names.get(words, {}).setdefault(None, []).append(number)
    found = []
    for words, uses in names.items():
        if 2 * len(uses.get(None, ())) > sum(map(len, uses.values())):
            del uses[None]
        if len(uses) > 1:
            found.append(Name(words, dict(sorted(uses.items(), key=lambda use: -len(use[1])))))
    return sorted(found, key=_odds_of_the_rarer)


def _odds_of_the_rarer(name: Name) -> float:
    commonest, *others = map(len, name.uses.values())
    return sum(others) / commonest


def shared_sentences(corpora: Sequence[Sequence[Sentence]]) -> list[list[int]]:
    """The copies of each sentence that is in several corpora, numbered through all the corpora.

    Example:
        >>> ran, sat = seqtag.Sentence(["Ada", "ran"]), seqtag.Sentence(["Ada", "sat"])
        >>> shared_sentences([[ran, ran, sat], [sat]])
        [[2, 3]]
    """
    owners = [owner for owner, corpus in enumerate(corpora) for _ in corpus]
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, sentence in enumerate(s for corpus in corpora for s in corpus):
        copies[tuple(sentence.tokens)].append(number)
    return [each for words, each in copies.items() if words and owners[each[0]] != owners[each[-1]]]
