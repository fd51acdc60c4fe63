"""The built-in types, which are known by their shape and any checksum.

Every repeat in these expressions is bounded or cannot start again inside itself, so the time is
linear in the text.
"""

from __future__ import annotations

import calendar
import ipaddress
import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from seqtag.text.patterns import UnicodePattern
from seqtag.text.word_boundaries import UNSPACED_SCRIPTS

Places = Iterator[tuple[int, int]]

_W = rf"[^\W_{UNSPACED_SCRIPTS}]"  # What may not touch a match.
_BLANK = r"[ \xa0\u2009\u202f]"
_SPACE = rf"(?:{_BLANK}{{0,2}}\r?\n{_BLANK}{{0,8}}|{_BLANK}{{1,2}})"  # A line may be wrapped.
_DASH = r"[-‐‑‒–]"
_OPENS, _CLOSES = rf"(?<!{_W}|\d[.,])", rf"(?!{_W}|[.,]\d)"

_HOST = rf"(?:{_W}(?:{_W}|-){{0,62}}\.){{1,8}}"
_MAILBOX = rf"(?:{_W}|[_.%+'’-])"
_EMAIL = UnicodePattern(
    rf"(?<!{_W}|_)(?:{_W}|_){_MAILBOX}{{0,63}}+@{_HOST}(?=\p{{L}}{{2}}){_W}{{2,24}}"
)

_ENDINGS = "com|org|net|edu|gov|info|biz|io|eu|uk|de|fr|nl|ch|ca|au|nz|jp|cn|ru|br|se|dk|fi|cz"
_PATH = r"""(?:[^\s<>"“”«»()\[\]\u3001-\u303f\uff01-\uff65]|\([^\s<>()]{0,200}\))"""
_URL = UnicodePattern(
    rf"""(?<!{_W}|[@.-]) (?: (?i:(?:https?|ftp)://|www\.) {_PATH}+
      | {_HOST} (?:{_ENDINGS}) (?!{_W}|[@-]|\.{_W}) (?:/{_PATH}*)? ) (?<![.,;:!?'’*])""",
    verbose=True,
)

_IP = UnicodePattern(
    rf"""(?<!{_W}|\d\.) \d{{1,3}} (?:\.\d{{1,3}}){{3}} (?!{_W}|\.\d)
    | (?<!{_W}|[0-9a-fA-F:]:) (?=[a-fA-F:]{{0,30}}\d) (?:[0-9a-fA-F]{{0,4}}:){{2,7}}
      (?:\d{{1,3}}(?:\.\d{{1,3}}){{3}}|[0-9a-fA-F]{{1,4}}|(?<=::)) (?!{_W})""",
    verbose=True,
)

_IBAN = UnicodePattern(
    rf"(?<!{_W})[A-Za-z]{{2}}[0-9]{{2}}(?:(?:{_SPACE}|-)?[A-Za-z0-9]){{11,30}}(?!{_W})"
)
_IBAN_LENGTHS, _CARD_LENGTHS = range(15, 35), range(12, 20)
_CARD = UnicodePattern(
    rf"""{_OPENS} (?<!\+) (?: [0-9]{{12,19}}
      | (?:2[2-7]|[3-6][0-9])[0-9]{{2}} (?:(?:{_SPACE}|{_DASH})[0-9]{{3,6}}){{2,4}} ) {_CLOSES}""",
    verbose=True,
)

_GROUP = r"(?:\(\d{1,5}\)|\d{1,15}+)"
_BETWEEN = rf"(?:{_BLANK}?(?:{_DASH}|/){_BLANK}?|{_BLANK}|\.)"
_PHONE = UnicodePattern(
    rf"""{_OPENS} (?<![\p{{Sc}}/]|\d{_DASH}) (?P<number> (?:\+{_BLANK}?|\((?=\+\d{{1,3}}\)))?
      (?:\+\d{{1,3}}\)|{_GROUP}) (?: {_BETWEEN}? {_GROUP} ){{0,6}} )
    (?:{_BLANK}?(?i:x|ext\.?){_BLANK}?\d{{1,6}})? {_CLOSES} (?!:\d)""",
    verbose=True,
)
_NATIONAL = re.compile(
    r"(?:1\D?)?(?:\(\d{3}\)\D?\d{3}\D?|\d{3}[^\d\s]\d{3}[^\d\s])\d{4}"  # North America's.
    r"|\(?0[1-9]\d{0,3}\)?(?:\D{1,3}\d{2,8}){1,4}"  # With a trunk prefix.
    r"|\(\d{2,4}\)\D?\d{3,5}\D\d{3,4}"
)
_CALLING = re.compile(
    r"\b(?:(?:tele|cell)?phone|t[eé]l|tel[eé]fono?|telefoon|fax|mobile?|cell|call|dial)\b\D{0,25}\Z",
    re.IGNORECASE,
)

_MONTHS = (
    "january jan januar januari janvier enero gennaio janeiro",
    "february feb februar februari février febrero febbraio fevereiro",
    "march mar märz maart mars marzo março",
    "april apr avril abril aprile",
    "may mai mei mayo maggio maio",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug augustus août agosto",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dicembre dezembro",
)
_MONTH_NUMBERS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = rf"(?P<month>(?i:{'|'.join(_MONTH_NUMBERS)}))(?!\p{{L}})"
_DAY, _YEAR = r"(?P<day>[0-3]?[0-9])(?i:st|nd|rd|th|er|º)?", r"(?P<year>[12][0-9]{3})"
_THEN_YEAR = rf"\.?,?{_SPACE}(?:del?{_SPACE})?{_YEAR}"
_DATE = UnicodePattern(
    rf"""{_OPENS} (?<!\d[-/]) (?:
        {_YEAR} (?P<mark>[-/.]) (?P<month>[01]?[0-9]) (?P=mark) {_DAY}
        (?:[T\ ]\d\d:\d\d(?::\d\d(?:\.\d{{1,9}})?)?(?:Z|[-+]\d\d:?\d\d)?)?
      | {_DAY} (?P<mark>[-/.]) (?P<either>[0-3]?[0-9]) (?P=mark) (?:{_YEAR}|(?<!\D\d\.)\d\d)
      | {_DAY} (?P<mark>[-/]) {_MONTH} (?P=mark) (?:{_YEAR}|\d\d)
      | {_DAY} \.? {_SPACE} (?:(?:day{_SPACE})?(?:of|de){_SPACE})? {_MONTH} (?:{_THEN_YEAR})?
      | {_MONTH} \.? {_SPACE} {_DAY} (?:{_THEN_YEAR})?
      | {_MONTH} {_THEN_YEAR}
      | {_YEAR} 年 (?P<month>[01]?[0-9]) 月 (?:{_DAY}日)?
    ) {_CLOSES} (?![-/]\d{{3}})""",
    verbose=True,
)

_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|RUB"
    "|UAH|BRL|MXN|ARS|ZAR|NGN|KES|AED|SAR|ILS|THB|IDR|MYR"
)
_CURRENCY = rf"(?:(?:US|AU?|CA?|NZ|HK|S|R)?\p{{Sc}}|{_CODES})"
_UNITS = r"(?i:dollars?|euros?|pounds?\ sterling|pence|cents?|francs?|yen|yuan|rupees?|pesos?)"
_AMOUNT = (
    rf"(?:\d{{1,3}}(?:{_BLANK}\d{{3}}(?!\d)){{1,5}}|\d{{1,20}})(?:[.,'’]\d{{1,6}}){{0,6}}"
    rf"(?:{_SPACE}?(?i:thousand|[mb]illion|trillion|bn|mn|mio)|[kKmMB])?"
)
_MONEY = UnicodePattern(
    rf"""(?<!{_W}) {_CURRENCY} {_BLANK}? {_AMOUNT} (?!{_W})
    | {_OPENS} (?<!\d{_BLANK}(?=\d{{3}}\b)) {_AMOUNT} (?: [円元]
      | {_BLANK}? {_CURRENCY} (?!{_W}|{_BLANK}\d) | {_SPACE} {_UNITS} (?!{_W}) )""",
    verbose=True,
)

_LONG_NUMBER = UnicodePattern(
    rf"""(?<!{_W}|\d[.,]) (?:\p{{Lu}}{{1,4}}-?)? \(? \d
    (?: (?: \p{{L}}{{1,4}} | \){_BLANK}? | {_BLANK}?\( | {_BLANK}(?=\d\d) | {_DASH} | [./] )? \d
    ){{5,}}+ {_W}*+""",
    verbose=True,
)
_NO_IDENTIFIER = re.compile(r"\d+\.\d+|(?:(?:19|20)\d\d\D?)+(?:\d\d)?|\d{1,3}(?:\.\d{3})+")
_FEWEST_DIGITS = 7


def _emails(text: str) -> Places:
    return (match.span() for match in _EMAIL.finditer(text if "@" in text else ""))


def _urls(text: str) -> Places:
    return (match.span() for match in _URL.finditer(text))


def _ips(text: str) -> Places:
    for match in _IP.finditer(text):
        try:
            ipaddress.ip_address(match[0])
        except ValueError:
            continue
        yield match.span()


def _checked(pattern: UnicodePattern, is_valid: Callable[[str], bool], text: str) -> Places:
    """Of each match, the most groups that are valid together: more digits may follow a number."""
    position = 0
    while match := pattern.search(text, position):
        groups = list(re.finditer(r"\w+", match[0]))
        joined = zip(groups, accumulate(group[0] for group in groups), strict=True)
        length = max((group.end() for group, whole in joined if is_valid(whole)), default=0)
        if length:
            yield match.start(), match.start() + length
        position = match.start() + (length or 1)


def _is_iban(code: str) -> bool:
    """ISO 13616's check."""
    if len(code) not in _IBAN_LENGTHS or not (code.isupper() or code.islower()):
        return False
    return int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1


def _is_card(digits: str) -> bool:
    """Luhn's check."""
    doubled = (int(digit) * (1 + i % 2) for i, digit in enumerate(reversed(digits)))
    is_right = sum(each // 10 + each % 10 for each in doubled) % 10 == 0
    return is_right and len(digits) in _CARD_LENGTHS and len(set(digits)) > 1


def _phones(text: str) -> Places:
    """A number counts if it has a country's code, a national shape, or a word such as "tel"."""
    for match in _PHONE.finditer(text):
        number, start = match["number"], match.start()
        digits = sum(map(str.isdigit, number))
        if digits < _FEWEST_DIGITS or any(_dates(number)):
            continue
        if "+" in number or number.startswith("00"):
            if length := _international(number):
                yield start, match.end() if length == len(number) else start + length
        elif (9 <= digits <= 12 and _NATIONAL.fullmatch(number)) or (
            digits <= 15 and _CALLING.search(text, max(start - 40, 0), start)
        ):
            yield match.span()


def _international(number: str) -> int:
    """The length of the longest start of `number` that its country's numbers can have."""
    import phonenumbers

    ends = [group.end() for group in re.finditer(r"\d+", number)]
    starts = ((end, re.sub("^00", "+", number[:end])) for end in reversed(ends))
    return next((end for end, x in starts if phonenumbers.is_possible_number_string(x, "ZZ")), 0)


def _dates(text: str) -> Places:
    for match in _DATE.finditer(text):
        day, name, year = int(match["day"] or 1), match["month"], int(match["year"] or 2000)
        if name is None:  # Day and month, in either order.
            month, day = sorted([day, int(match["either"])])
        elif name in ("may", "march", "mar") and not (match["day"] and match["year"]):
            continue
        else:
            month = int(name) if name.isdigit() else _MONTH_NUMBERS.get(name.lower(), 0)
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
            yield match.span()


def _money(text: str) -> Places:
    return (match.span() for match in _MONEY.finditer(text))


def long_numbers(text: str) -> Places:
    """Whatever has many digits, and is no date or amount. It may be anyone's number, mistyped."""
    found = [
        match.span()
        for match in _LONG_NUMBER.finditer(text)
        if sum(map(str.isdigit, match[0])) >= _FEWEST_DIGITS
        and not _NO_IDENTIFIER.fullmatch(match[0])
    ]
    rest = list(text) if found else []
    for start, end in [*_dates(text), *_money(text)] if found else ():
        rest[start:end] = " " * (end - start)
    return (x for x in found if sum(map(str.isdigit, rest[slice(*x)])) >= _FEWEST_DIGITS)


# Of two with the same place, the earlier one counts.
PATTERNS: dict[str, Callable[[str], Places]] = {
    "email": _emails,
    "url": _urls,
    "iban": lambda text: _checked(_IBAN, _is_iban, text),
    "card": lambda text: _checked(_CARD, _is_card, text),
    "ip": _ips,
    "date": _dates,
    "money": _money,
    "phone": _phones,
}
IDENTIFYING = ("email", "url", "phone", "iban", "card", "ip")


def is_pattern(name: str) -> bool:
    """Whether a type's name, in any case, is that of a built-in one."""
    return name.casefold() in PATTERNS
