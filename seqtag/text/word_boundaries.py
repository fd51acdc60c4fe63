"""Where a sentence's tokens start and end: ICU's word boundaries, fitted to corpora's habits.

ICU is handed a masked copy of the sentence. A mask swaps one character for one, so every offset
holds in the sentence as it was given.
"""

from __future__ import annotations

import functools
import re
from itertools import accumulate, pairwise

from seqtag.text.alignment import stripped
from seqtag.text.patterns import UnicodePattern
from seqtag.text.sentence import Offsets
from seqtag.text.splitting import Splitting
from seqtag.text.wrapping import WORD_BREAK

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = UnicodePattern(f"[{UNSPACED_SCRIPTS}]")  # The scripts that put no spaces between words.

_WHOLE = re.compile(
    r"""\b(?:https?://|www\.)(?:[^\s<>"“”()]|\([^\s<>()]*\))+(?<![.,;:!?'’\]])  # URLs
    | (?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+                           # e-mail addresses
    | (?<!\w)[@\#]\w+                                                           # handles, hashtags
    | \b[A-Z]+&[A-Z]+\b                                                         # AT&T
    | (?<!\S)(?:[:;]-?[()DP]|<3)(?!\S)                                          # emoticons
    """,
    re.VERBOSE,
)
_UNSPACED_OR_WIDE = UnicodePattern(rf"[{UNSPACED_SCRIPTS}\u3001-\u303f\uff01-\uff65]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def masked(text: str) -> str:
    """`text` with letters in place of what must stay whole."""
    text = _SURROGATE.sub("\ufffd", text)
    parts, position = [], 0
    # In text without spaces, an address ends where that text goes on.
    for match in _WHOLE.finditer(text if text.isascii() else _UNSPACED_OR_WIDE.sub(" ", text)):
        parts += [text[position : match.start()], "X" * len(match[0])]
        position = match.end()
    return "".join(parts) + text[position:]


_LETTER = rf"[^\W{UNSPACED_SCRIPTS}]"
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
_EMPHASIS = re.compile(r"(?<!\w)(_{1,3})([^\W_](?:[^_]{0,500}[^\s_])?)\1(?!\w)")  # Markdown's.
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
    "unspaced": UnicodePattern(rf"(?=[{UNSPACED_SCRIPTS}])\X"),
}


def token_offsets(sentence: str, splitting: Splitting) -> Offsets:
    """The tokens' places. Every character that is not white space is in exactly one."""
    from icu4py.breakers import WordBreaker

    language = splitting.base_language
    # ICU keeps an underscore in its word, and always cuts around a line break.
    whole, breaks = masked(sentence), 0
    if "_" in whole:
        whole = _EMPHASIS.sub(lambda match: match[0].replace("_", "*"), whole)
    if not sentence.isprintable():
        whole, breaks = WORD_BREAK.subn(lambda match: "_" * len(match[0]), whole)
    lines = re.sub(r"\s", "\n", whole)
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
    words = [(start, end) for start, end in pairwise(sorted(cuts)) if lines[start] != "\n"]
    if splitting.marks or splitting.number_marks or splitting.prefixes or splitting.suffixes:
        words = [piece for word in words for piece in _pieces(sentence, *word, splitting)]
    if breaks:  # A broken word may have been cut at its break after all.
        words = [stripped(sentence, a, b) for a, b in words if not sentence[a:b].isspace()]
    return words


def _pieces(sentence: str, start: int, end: int, splitting: Splitting) -> Offsets:
    """A word, cut at the marks and affixes that a model has learnt. A web address stays whole."""
    word = sentence[start:end]
    if "://" in word or not any(map(str.isalnum, word)):
        return [(start, end)]
    cuts = {0, len(word)}
    for match in _learnt(splitting).finditer(word):
        cuts.update(match.span())
    return [(start + a, start + b) for a, b in pairwise(sorted(cuts))]


@functools.lru_cache(maxsize=8)
def _learnt(splitting: Splitting) -> re.Pattern[str]:
    def longest_first(affixes: tuple[str, ...]) -> list[str]:
        return [re.escape(each) for each in sorted(affixes, key=len, reverse=True)]

    choices = [rf"(?<!\d){mark}|{mark}(?!\d)" for mark in map(re.escape, splitting.marks)]
    choices += [rf"(?<=\d){mark}(?=\d)" for mark in map(re.escape, splitting.number_marks)]
    choices += [rf"\b{each}(?=\w\w)" for each in longest_first(splitting.prefixes)]
    choices += [rf"(?<=\w\w){each}\b" for each in longest_first(splitting.suffixes)]
    return re.compile("|".join(choices))
