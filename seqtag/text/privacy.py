"""The words of unlabelled text that a model may keep. Nobody has read that text for secrets."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from seqtag.text.groups import groups
from seqtag.text.patterns import UnicodePattern
from seqtag.text.sentence import Sentence

_FEWEST_DOCUMENTS = 3
_LONGEST_DOCUMENT = 200  # Sentences. A longer one may be a collection, and counts as several.
_LONGEST, _MOST_DIGITS = 30, 2  # As in IL-12 or p53.
_DIGITS = re.compile(r"\d+")
_ORDINARY = UnicodePattern(
    r"""['’]? [\p{L}\p{M}\p{N}\p{Cf}]+ (?:[-‐‑'’&] [\p{L}\p{M}\p{N}\p{Cf}]+)* [-+.'’]{0,2}
    | (?:\p{L}\.)+ \p{L}?     # U.S.
    | -[LR][RSC]B-
    | [^\p{L}\p{N}]+
    """,
    verbose=True,
)


def keepable_words(text: Sequence[Sentence], labelled: Iterable[Sentence] = ()) -> set[str]:
    """The words of the `labelled` sentences, and those of `text` that are common and ordinary.

    A word is common if three documents have it, each between neighbours that no earlier one gave
    it. So copies, signatures, form letters and a name within one document count once. An address,
    a handle, a path or a number of three digits is never ordinary.

    Example:
        >>> lines = ["Ask Ada first", "then Ada left", "Ada is in", *["Yours Ben Okri"] * 9]
        >>> keepable_words([seqtag.Sentence(line.split()) for line in lines])
        {'Ada'}
    """
    users: dict[str, set[int]] = defaultdict(set)
    contexts: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for number, document in enumerate(_documents(text)):
        for tokens in (text[i].tokens for i in document):
            around = ["", *(_DIGITS.sub("0", token.lower()) for token in tokens), ""]
            for word, before, after in zip(tokens, around, around[2:], strict=False):
                if len(users[word]) < _FEWEST_DOCUMENTS and (before, after) not in contexts[word]:
                    contexts[word].add((before, after))
                    users[word].add(number)
    common = (word for word, numbers in users.items() if len(numbers) >= _FEWEST_DOCUMENTS)
    return set(filter(_is_ordinary, common)).union(*(sentence.tokens for sentence in labelled))


def _documents(text: Sequence[Sentence]) -> Iterator[list[int]]:
    for group in groups(text):
        for first in range(0, len(group), _LONGEST_DOCUMENT):
            yield group[first : first + _LONGEST_DOCUMENT]


def _is_ordinary(word: str) -> bool:
    is_short = len(word) <= _LONGEST and sum(map(str.isdigit, word)) <= _MOST_DIGITS
    return is_short and bool(_ORDINARY.fullmatch(word))
