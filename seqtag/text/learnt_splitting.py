"""Fitting the rules for raw text to labelled text, so that a model can find what it is taught.

A tagger marks whole tokens. If "Leeds" is labelled in "Leeds-made", raw text must be cut there too.
"""

from __future__ import annotations

import dataclasses
import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from seqtag.text.corpus import documents_of
from seqtag.text.sentence import Sentence, Tokens
from seqtag.text.splitting import UNITS, Splitting
from seqtag.text.word_boundaries import UNSPACED, token_offsets

logger = logging.getLogger(__name__)

_SAMPLE = 500  # Labelled sentences that are compared with the rules.
_ARABIC_CLITICS = frozenset(["ال", "ب", "ل", "ه", "ها"])  # Never written apart in ordinary text.
_OWN_TOKENISER = "Tokenise the text as the labelled data was, and give it as tokens."
_JOINING_MARKS = "-/"
_LEAST_SHARE = 0.01  # Of the entities. A cut that fewer need is taken for an annotator's slip.
_FEWEST_CASES = 3


def fitted(splitting: Splitting, labelled: Sequence[Sentence]) -> Splitting:
    """`splitting`, with the further cuts that `labelled` needs. Warns if no rules suit it."""
    raw = [s for s in labelled if s.document is not None and not s.document.tokens_given]
    if 2 * len(raw) > len(labelled):
        return _fitted_to_spans(splitting, raw)
    return _fitted_to_tokens(splitting, [sentence.tokens for sentence in labelled])


def _fitted_to_tokens(splitting: Splitting, sentences: Sequence[Tokens]) -> Splitting:
    sample = sentences[:: len(sentences) // _SAMPLE + 1]
    tokens = [token for sentence in sample for token in sentence]
    if sum(token in _ARABIC_CLITICS for token in tokens) > len(tokens) / 50:
        problem = "The labelled Arabic has its clitics split off, which is not done to raw text."
        logger.warning("%s %s", problem, _OWN_TOKENISER)
    if sum(UNSPACED.search(token) is not None for token in tokens) <= len(tokens) / 4:
        return _with(splitting, marks=[m for m in _JOINING_MARKS if _stands_apart(m, sentences)])
    choices = [dataclasses.replace(splitting, unit=unit) for unit in UNITS]
    agreement = {choice: _agreement(sample, choice) for choice in choices}
    best = max(choices, key=agreement.__getitem__)
    if agreement[best] < 0.95:
        problem = f"Splitting raw text gives only {agreement[best]:.0%} of the labelled tokens."
        logger.warning("%s %s", problem, _OWN_TOKENISER)
    return best


def _stands_apart(mark: str, sentences: Sequence[Tokens]) -> bool:
    """Whether `mark` is a token between two words far more often than it is inside one."""
    text = "\n".join(map("\t".join, sentences))
    apart = inside = 0
    for before, after in pairwise(text.split(mark)):
        inside += before[-1:].isalpha() and after[:1].isalpha()
        alone = before[-1:] == after[:1] == "\t"
        apart += alone and before[-2:-1].isalpha() and after[1:2].isalpha()
    return apart >= max(_FEWEST_CASES, 3 * inside)


def _agreement(sample: Sequence[Tokens], splitting: Splitting) -> float:
    """The share of the tokens that the rules find again once they are run together."""
    found = 0
    for tokens in sample:
        wanted = pairwise(accumulate(map(len, tokens), initial=0))
        found += len(set(wanted) & set(token_offsets("".join(tokens), splitting)))
    return found / sum(map(len, sample))


def _fitted_to_spans(splitting: Splitting, labelled: Sequence[Sentence]) -> Splitting:
    view = [s for each in documents_of(labelled) for s in each.split(splitting).view(cut=False)]
    least = _LEAST_SHARE * sum(len(sentence.entities or ()) for sentence in view)
    needed: dict[str, Counter[str]] = defaultdict(Counter)
    for left, right, opens in _cuts(view):
        kind, value = _rule_for(left, right, opens)
        needed[kind][value] += 1
    fewest = dict.fromkeys(("prefixes", "suffixes"), _FEWEST_CASES)
    rules = {
        kind: [value for value, count in counts.items() if count >= max(least, fewest.get(kind, 0))]
        for kind, counts in needed.items()
    }
    if rules.pop("unit", None) and splitting.unit == "word":
        splitting = dataclasses.replace(splitting, unit="unspaced")
    return _with(splitting, **rules)


def _rule_for(left: str, right: str, opens: bool) -> tuple[str, str]:
    """The field of `Splitting`, and its value, that would cut a token into `left` and `right`."""
    token, places = left + right, (len(left) - 1, len(left))
    for i in places if opens else reversed(places):  # A mark outside the entity comes first.
        if _is_mark(token[i]):
            in_a_number = token[i - 1 : i].isdecimal() and token[i + 1 : i + 2].isdecimal()
            return "number_marks" if in_a_number else "marks", token[i]
    if UNSPACED.search(left[-1] + right[0]):
        return "unit", "unspaced"
    return ("prefixes", left) if opens else ("suffixes", right)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _cuts(view: Sequence[Sentence]) -> Iterator[tuple[str, str, bool]]:
    """The two sides of each token that an entity's edge is inside, and whether the entity opens."""
    for sentence in view:
        for entity in sentence.entities or ():
            (_, first, end), (_, start, stop) = entity.token_span, entity.span
            for i, edge, opens in (first, start, True), (end - 1, stop, False):
                token, at = sentence.tokens[i], edge - sentence.text_start
                if 0 < (at := at - (sentence.offsets or [])[i][0]) < len(token):
                    yield token[:at], token[at:], opens


def _with(
    splitting: Splitting,
    marks: Sequence[str] = (),
    number_marks: Sequence[str] = (),
    prefixes: Sequence[str] = (),
    suffixes: Sequence[str] = (),
) -> Splitting:
    return dataclasses.replace(
        splitting,
        marks="".join(sorted({*splitting.marks, *marks})),
        number_marks="".join(sorted({*splitting.number_marks, *number_marks})),
        prefixes=tuple(sorted({*splitting.prefixes, *prefixes})),
        suffixes=tuple(sorted({*splitting.suffixes, *suffixes})),
    )
