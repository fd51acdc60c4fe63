import re

import pytest

from seqtag.rules.patterns import PATTERNS, long_numbers

# What must be found is between ‹ and ›.
CASES = {
    "email": [
        "Write to ‹ada.lee+work@mail.example.co.uk›, or <‹o'neil@bücher.example›>.",
        "请写信给‹li@example.cn›谢谢",
        "@ada said 3@5.00 and a@b",
    ],
    "url": [
        "See ‹https://example.org/a_(b)?c=1›. Or (‹www.example.org›), or ‹example.com/ada›!",
        "Not ada@example.com, notes.txt or the end.It goes on",
    ],
    "phone": [
        "‹+44 20 7946 0958›, ‹(212) 555-0147 x12›, ‹212.555.0147› or ‹020 7946 0958›.",
        "‹+49 (0)30 901820› and ‹01 99 00 12 34›. Tel: ‹555 0147›",
        "‹+1 212 555 0147› 2019",
        "Up +1 234 567 in 1999-2004, on 01.02.2024 at 10:30, to 120 340 5600 or $212.555.0147",
    ],
    "iban": [
        "Pay ‹GB82 WEST 1234 5698 7654 32› or ‹de89370400440532013000›.",
        "‹BE68 5390 0754 7034› BIC GKCCBEBB, ‹BE68 5390\n0754 7034› ‹BE68539007547034›",
        "Not GB82 WEST 1234 5698 7654 33",
    ],
    "card": [
        "‹4111 1111 1111 1111› 123, ‹3782-822463-10005› and ‹5555555555554444›.",
        "In 2024 ‹4111 1111 1111 1111› ran out",
        "Not 4111 1111 1111 1112, 0000000000000000 or 0.4111111111111111",
    ],
    "ip": [
        "From ‹192.0.2.17›:80 and ‹2001:db8::ff00:42:8329›.",
        "Not 192.0.2.256, 1.2.3.4.5, 10:30:15 or std::bad",
    ],
    "date": [
        "‹2024-02-29›, ‹31/12/1999›, ‹12/31/99›, ‹3 March 2021›, ‹Mar. 3rd, 2021› and ‹May 2020›.",
        "‹1. März 2021›, ‹5 de mayo de 2020›, ‹2021年3月4日›に, ‹04-Jul-21›",
        "Not 2023-02-29, 31/13/1999, version 1.2.10, or that 3 may go",
    ],
    "money": [
        "‹$1,200.50›, ‹€3.5 million›, ‹USD 40›, ‹1 200,50 €›, ‹£5m› and ‹12 dollars›.",
        "In 2019 ‹$5› bought 40 lamps of 3 pounds",
    ],
    "number": [
        "‹078-05-1120›, ‹AB1234567› and ‹4111 1111 1111 1112›",
        "Not 1999-2004, 2024-02-29, $12345678, 1,200,000, 3.1415926, 4 2 1 1 6 4 7 or 12345",
    ],
}
FINDERS = PATTERNS | {"number": long_numbers}


@pytest.mark.parametrize(("name", "marked"), [(n, x) for n, each in CASES.items() for x in each])
def test_a_pattern_finds_just_what_is_marked(name, marked):
    text = re.sub("[‹›]", "", marked)
    assert [text[a:b] for a, b in FINDERS[name](text)] == re.findall("‹(.*?)›", marked, re.DOTALL)
