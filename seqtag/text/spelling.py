"""Tokens as a model's training data spelled them. Only the model sees these spellings.

Treebanks write ( as -LRB-, and quotation marks as `` and ''. Raw text does not, and has curly
apostrophes, invisible marks, and accents that may be stored apart from their letters. A tagger
would otherwise take all of these for unknown words.
"""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Collection, Sequence
from typing import Literal

from seqtag.text.wrapping import WORD_BREAK, unbroken

_ALIKE = [
    ("(", "-LRB-"),
    (")", "-RRB-"),
    ("[", "-LSB-", "(", "-LRB-"),
    ("]", "-RSB-", ")", "-RRB-"),
    ("{", "-LCB-"),
    ("}", "-RCB-"),
    ("“", "``", '"'),
    ("”", "''", '"'),
    ("‘", "`", "'"),
    ("—", "--"),
    ("…", "..."),
]
_JOINERS = "\u200c\u200d"
_FORMS: tuple[Literal["NFC", "NFD", "NFKC"], ...] = ("NFC", "NFD", "NFKC")
_OTHERS = {token: group for group in _ALIKE for token in group[:2]}
_ORDINARY = {group[1]: group[0] for group in _ALIKE[:6]} | {"``": '"', "''": '"'}
_PLAIN_MARKS = str.maketrans("’‘ʼ´“”„‐‑‒–", "''''\"\"\"----")


def respell(tokens: Sequence[str], known: Collection[str]) -> list[str]:
    """`tokens`, each unknown one replaced by a `known` spelling of it if there is one."""
    tokens = [t if t.isprintable() else _rejoined(t, known) for t in tokens]
    tokens = [t if t.isascii() or t in known else _normalised(t, known) for t in tokens]
    result, quoted = list(tokens), False
    if _OTHERS.keys().isdisjoint(tokens) and '"' not in tokens and "’" not in "".join(tokens):
        return result
    for i, token in enumerate(tokens):
        if token in known:
            continue
        if token == '"':  # Straight marks are taken to open and close in turn.
            token, quoted = "”" if quoted else "“", not quoted
        others = _OTHERS.get(token) or (token.replace("’", "'"),)
        result[i] = next((other for other in others if other in known), result[i])
    return result


def _rejoined(token: str, known: Collection[str]) -> str:
    """A word that was broken at a line's end. Its hyphen stays if known, or before a capital."""
    hyphenated = unbroken(token)
    if hyphenated == token or hyphenated in known:
        return hyphenated
    first, *rest = WORD_BREAK.split(token)
    return hyphenated if rest[0].istitle() else "".join([first, *rest])


def _normalised(token: str, known: Collection[str]) -> str:
    """`token` without invisible marks, and with its accents stored as the model's are."""
    # Joiners inside a word are a part of its spelling, as in Persian.
    visible = "".join(c for c in token if unicodedata.category(c) != "Cf" or c in _JOINERS)
    visible = visible.strip(_JOINERS) or token
    usual = unicodedata.normalize(_usual_form(frozenset(known)), visible)
    others = (unicodedata.normalize(form, visible) for form in _FORMS)
    return next((spelling for spelling in (visible, usual, *others) if spelling in known), usual)


@functools.lru_cache(maxsize=8)
def _usual_form(known: frozenset[str]) -> Literal["NFC", "NFD"]:
    """The normal form that more of the words are in."""
    composed = sum(unicodedata.is_normalized("NFC", word) for word in known)
    decomposed = sum(unicodedata.is_normalized("NFD", word) for word in known)
    return "NFD" if decomposed > composed else "NFC"


def comparable(text: str) -> str:
    """`text` as names are compared: with one form of each letter and mark, and none invisible.

    >>> comparable("L’An\\xadse"), comparable("-LRB-")
    ("L'Anse", '(')
    """
    if text.isascii() and text.isprintable():
        return unescaped(text)
    whole = _rejoined(text, ()).translate(_PLAIN_MARKS)
    visible = "".join(c for c in whole if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFKC", visible)


def unescaped(token: str) -> str:
    """A treebank's token as ordinary text has it."""
    return _ORDINARY.get(token, token)
