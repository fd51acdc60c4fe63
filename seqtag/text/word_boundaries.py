"""Where the tokens of one sentence start and end, by each version of the rules.

Both versions hand a library a masked copy of the sentence. A mask swaps one character for one, so
every offset holds in the sentence as it was given.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from itertools import accumulate, pairwise

from seqtag.text.patterns import UnicodePattern
from seqtag.text.splitting import TREEBANK, Splitting

Offsets = list[tuple[int, int]]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = UnicodePattern(f"[{_UNSPACED}]")  # The scripts that put no spaces between words.

_WHOLE = re.compile(
    r"""\b(?:https?://|www\.)(?:[^\s<>"“”()]|\([^\s<>()]*\))+(?<![.,;:!?'’\]])  # URLs
    | (?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+                           # e-mail addresses
    | (?<!\w)[@\#]\w+                                                           # handles, hashtags
    | \b[A-Z]+&[A-Z]+\b                                                         # AT&T
    | (?<!\S)(?:[:;]-?[()DP]|<3)(?!\S)                                          # emoticons
    """,
    re.VERBOSE,
)
_UNSPACED_OR_WIDE = UnicodePattern(rf"[{_UNSPACED}\u3001-\u303f\uff01-\uff65]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def masked(text: str, splitting: Splitting) -> str:
    """`text` with letters in place of what must stay whole."""
    text = _SURROGATE.sub("\ufffd", text)
    if splitting.version == TREEBANK:
        return _WHOLE.sub(lambda match: "X" * len(match[0]), text)
    parts, position = [], 0
    # In text without spaces, an address ends where that text goes on.
    for match in _WHOLE.finditer(text if text.isascii() else _UNSPACED_OR_WIDE.sub(" ", text)):
        parts += [text[position : match.start()], "X" * len(match[0])]
        position = match.end()
    return "".join(parts) + text[position:]


def token_offsets(sentence: str, splitting: Splitting) -> Offsets:
    """The tokens' places. Every character that is not white space is in exactly one."""
    rules = _treebank if splitting.version == TREEBANK else _unicode
    return rules(sentence, splitting)


# Version 2: ICU's word boundaries, fitted to the habits of labelled corpora.

_LETTER = rf"[^\W{_UNSPACED}]"
_INSIDE_A_WORD = UnicodePattern(
    rf"""(?=[-‐‑/+=^.:,'\u200b])(?:
      (?<={_LETTER}) (?: [-‐‑/=^.\u200b](?={_LETTER})  # IL-2, and/or
                       | [:,](?=\d)                    # 3:30
                       | -(?=[\s,])                    # pre- and post-war
                       | \.(?=[\s,;:/)-])(?!\W*$) )    # Dr. Lee, but not the last full stop
    | (?<={_LETTER}\+?) \+                             # CD4+, C++
    | (?<={_LETTER}[.+]) [-/](?={_LETTER})             # U.S.-based
    | (?<=\d) '(?=-\w) | (?<=\d') -(?=\w)              # 5'-end
    | (?<![^\s(]) [-+.](?=\d) )                        # -5
    """,
    verbose=True,
)
_NEVER_CUT = UnicodePattern(
    r"""\.{2,} | -- | `` | '' | -[LR][RSC]B-
    | (?<!\w)['’](?:s|m|d|ll|re|ve)\b  # A clitic that stands apart already.
    | (?<!\S)\p{Cf}+\S\p{Cf}* | \S\p{Cf}+  # An invisible mark is no token of its own.
    """,
    verbose=True,
)
_CLITIC = re.compile(
    r"(?<=\w)(?:n['’]t|['’](?:s|m|d|ll|re|ve))\b(?!-)"
    r"|(?<=\bcan)not\b|(?<=\b[gw][oa]n)na\b|(?<=\bgot)ta\b|(?<=\b(?:gim|lem))me\b",
    re.IGNORECASE,
)
_ELIDED = r"(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|quest|un)['’]"
_VOWEL = "[aeiouyhàâäæèéêëìíîïòóôöœùúû]"
_ELISION = re.compile(rf"\b{_ELIDED}(?=\w)", re.IGNORECASE)
# With no language given, a capital on both sides is a name, such as D'Angelo.
_CLEAR_ELISION = re.compile(rf"\b(?:{_ELIDED}(?=(?i:{_VOWEL}))|(?i:{_ELIDED})(?={_VOWEL}))")
_ELISIONS = {None: _CLEAR_ELISION, "fr": _ELISION, "it": _ELISION, "ca": _ELISION}
_CHARACTERS = {
    "character": UnicodePattern(r"\X"),
    "unspaced": UnicodePattern(rf"(?=[{_UNSPACED}])\X"),
}


def _unicode(sentence: str, splitting: Splitting) -> Offsets:
    from icu4py.breakers import WordBreaker

    language = splitting.base_language
    # ICU keeps an underscore in its word, and always cuts around a line break.
    lines = re.sub(r"\s", "\n", masked(sentence, splitting))
    plain = _INSIDE_A_WORD.sub("_", lines)
    if language not in ("fi", "sv"):  # These put a colon before an ending, as in EU:n.
        plain = plain.replace(":", "!")
    # The breaker's own offsets count UTF-16 units.
    cuts = set(accumulate(map(len, WordBreaker(plain, language or "en")), initial=0))
    for match in _NEVER_CUT.finditer(lines):
        cuts.difference_update(range(match.start() + 1, match.end()))
    if language in (None, "en"):
        cuts.update(match.start() for match in _CLITIC.finditer(plain))
    if language in _ELISIONS and ("'" in plain or "’" in plain):
        cuts.update(match.end() for match in _ELISIONS[language].finditer(plain))
    if splitting.unit in _CHARACTERS:
        cuts.update(
            i for match in _CHARACTERS[splitting.unit].finditer(lines) for i in match.span()
        )
    return [(start, end) for start, end in pairwise(sorted(cuts)) if lines[start] != "\n"]


# Version 1: NLTK's Treebank rules. Stored models depend on these, so they never change.

# NLTK rewrites straight quotes and knows no curly apostrophe.
_PLAIN = str.maketrans({'"': "“", "’": "'", "…": "!"})
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]*"
_EMOJI = re.compile(f"({_PICTURE}(?:\u200d{_PICTURE})*)")


@functools.cache
def _treebank_splitter() -> Callable[[str], list[str]]:
    """NLTK's tokeniser, with the two rules that differ between its releases held fixed."""
    from nltk.tokenize import NLTKWordTokenizer  # Slow to import.

    splitter = NLTKWordTokenizer()
    opening = re.compile(r"(?i)(?<!\w)'(?!(?:re|ve|ll|m|t|s|d|n)\b)(?=\w)")
    splitter.STARTING_QUOTES = [*splitter.STARTING_QUOTES[:-1], (opening, "' ")]
    rules = splitter.PUNCTUATION
    splitter.PUNCTUATION = [*rules[:5], (re.compile("[\u2012-\u2015]"), r" \g<0> "), *rules[5:]]
    return splitter.tokenize


def _treebank(sentence: str, splitting: Splitting) -> Offsets:
    plain = masked(sentence, splitting).translate(_PLAIN).replace("''", "``")
    # An apostrophe that opens a word is a quotation mark.
    plain = re.sub(r"(?<![\w.])'(?=\w)(?!(?:s|m|d|ll|re|ve)\b)", "‘", plain)
    spans, position = [], 0
    for token in _treebank_splitter()(_EMOJI.sub(r" \1 ", plain)):
        for part in token.split():
            start = plain.index(part, position)
            position = start + len(part)
            spans.append((start, position))
    return spans
