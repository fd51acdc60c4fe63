"""Punctuation as a model's training data spelled it.

Treebanks write ( as -LRB-, and quotation marks as `` and ''. Raw text does not, and has curly
apostrophes. A tagger would otherwise take all of these for unknown words.
"""

from __future__ import annotations

from collections.abc import Container, Sequence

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
_OTHERS = {token: group for group in _ALIKE for token in group[:2]}
_ORDINARY = {group[1]: group[0] for group in _ALIKE[:6]} | {"``": '"', "''": '"'}


def respell(tokens: Sequence[str], known: Container[str]) -> list[str]:
    """`tokens`, each unknown one replaced by a `known` spelling of it if there is one."""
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


def unescaped(token: str) -> str:
    """A treebank's token as ordinary text has it."""
    return _ORDINARY.get(token, token)
