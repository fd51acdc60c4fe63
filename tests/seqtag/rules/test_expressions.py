import re

import pytest

from seqtag import UserError
from seqtag.rules.expressions import Expression

TEXT = "Åsa, Måsa and Åsas: Ann Anna\nK-٤٢ K-42é K-7\xa0x 🌧 ab,ab,ab, über_all"


@pytest.mark.parametrize(
    "source",
    [
        r"\bÅsa\b",
        r"(?i)\båsa\w*",
        r"\b(Ann|Anna)\b",
        r"\bAnn\b|\bK-\d+\b|🌧",
        r"\b\w+\b",
        r"[^\W\d_]{4,}",
        r"K-\d\s\S",
        r"\bab,",
        r"^K.|\w+$",
        r"[|(]|\u00fcber",
        r"x*",
    ],
)
def test_an_expression_means_what_it_does_in_python(source):
    wanted = [match.span() for match in re.finditer(source, TEXT, re.MULTILINE) if match[0]]
    assert list(Expression(source).spans(TEXT)) == wanted != []


def test_what_would_take_a_backtracking_engine_for_ever_ends():
    assert list(Expression(r"(a+)+$").spans("a" * 5000 + "!\naa")) == [(5002, 5004)]


@pytest.mark.parametrize(
    ("source", "message"),
    [("(a", "missing \\)"), (r"(a)\1", "backreferences"), ("a(?=b)", "Lookarounds")],
)
def test_a_bad_expression_is_refused(source, message):
    with pytest.raises(UserError, match=message):
        Expression(source)
