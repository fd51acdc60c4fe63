"""Whether text is English, which decides the encoder that reads it."""

from __future__ import annotations

from collections.abc import Sequence

_STRETCH, _MOST_STRETCHES = 300, 10  # A stretch is counted in words.
_FEWEST_WORDS = 8  # Fewer are mostly names, whose letters say nothing of the language around them.
_ENGLISH_SHARE = 0.8  # Tables and lists of names look foreign, even in an English corpus.


def is_english(texts: Sequence[str]) -> bool:
    """Whether nearly all of an even sample of `texts` is English. A few ASCII words count as it.

    >>> is_english(["cheap thai food near me", "what time does the diner close"])
    True
    >>> is_english(["De minister kwam gisteren met de trein naar Gent."])
    False
    """
    import chardet

    step = 1 + sum(text.count(" ") + 1 for text in texts) // (_STRETCH * _MOST_STRETCHES)
    sample = " ".join(texts[::step]).lower().split()
    words = [word for word in sample if _is_prose(word)]
    if len(words) < _FEWEST_WORDS and all(map(str.isascii, filter(str.isalpha, "".join(words)))):
        return True
    count = max(1, len(words) // _STRETCH)
    stretches = [
        " ".join(words[len(words) * i // count : len(words) * (i + 1) // count])
        for i in range(0, count, 1 + (count - 1) // _MOST_STRETCHES)
    ]
    found = [chardet.detect(each.encode(errors="replace"))["language"] for each in stretches]
    return found.count("en") >= _ENGLISH_SHARE * len(found)


def _is_prose(word: str) -> bool:
    return any(map(str.isalpha, word)) and not word.startswith(("@", "#", "http", "www."))
