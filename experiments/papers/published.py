"""The figures that the two papers print. They are shown beside ours, and never stand for them."""

from __future__ import annotations

Pair = tuple[str, str]


def _by_pair(pairs: str, rows: dict[str, str]) -> dict[Pair, dict[str, float]]:
    """A table that is written a method to a row, as each direction's F1 by method."""
    return {
        (pair.split(">")[0], pair.split(">")[1]): {m: float(r.split()[i]) for m, r in rows.items()}
        for i, pair in enumerate(pairs.split())
    }


# SSD's Table 5. It prints the same row for two methods.
TABLE_5 = _by_pair(
    "R1>ON R1>MM R1>GUM ON>R1 ON>MM ON>GUM MM>ON MM>R1 MM>GUM GUM>ON GUM>R1 GUM>MM",
    {
        "in_domain": "85.9 72.4 53.1 64.7 72.4 53.1 85.9 64.7 53.1 85.9 64.7 72.4",
        "init_tuning": "85.3 72.6 53.1 65.3 72.5 53.3 85.3 64.5 53.0 85.7 62.2 71.7",
        "layer_adaptation": "85.3 72.6 53.1 65.3 72.5 53.3 85.3 64.5 53.0 85.7 62.2 71.7",
        "multi": "85.3 72.7 53.2 66.8 72.7 53.5 85.6 66.9 53.7 85.5 66.5 72.6",
        "ssd": "86.4 72.9 54.4 69.1 73.2 54.7 86.3 68.5 54.1 85.7 68.5 72.8",
    },
)
_DOMAINS = " ".join(map(">".join, TABLE_5))
TABLE_7 = {
    "common": _by_pair(
        _DOMAINS,
        {
            "in_domain": "49.24 24.63 29.42 54.55 45.48 32.49 14.91 25.25 24.19 49.26 51.62 45.48",
            "multi": "48.93 24.70 29.49 55.47 45.55 32.54 14.69 25.67 24.41 48.95 52.52 45.64",
            "ssd": "49.92 24.85 30.33 56.94 45.95 33.53 14.95 26.57 25.04 49.32 53.36 45.80",
        },
    ),
    "other": _by_pair(
        _DOMAINS,
        {
            "in_domain": "36.61 48.20 23.77 10.22 27.34 20.70 70.90 39.51 29.00 36.59 13.14 27.34",
            "multi": "36.38 48.32 24.10 10.42 27.41 20.82 70.57 40.21 29.47 36.47 12.65 27.25",
            "ssd": "36.83 48.51 24.27 10.94 27.56 21.16 70.96 40.45 29.54 36.28 12.86 27.16",
        },
    ),
}
_LANGUAGES = "E>S E>D S>E S>D D>E D>S"
TABLE_8 = _by_pair(
    _LANGUAGES,
    {
        "in_domain": "71.3 63.2 75.7 63.2 75.7 71.2",
        "init_tuning": "71.7 66.5 76.0 64.2 76.2 71.5",
        "multi": "71.7 65.1 76.2 64.8 75.3 71.6",
        "mtcl": "72.1 67.1 76.3 67.1 76.3 72.1",
        "cltl": "73.6 67.2 76.9 67.7 77.0 74.3",
        "ssd": "75.0 69.8 80.9 68.7 81.0 74.7",
    },
)
# Two of its cells disagree with Table 8's: multi on E>D, and in_domain on D>S.
TABLE_9 = _by_pair(
    _LANGUAGES,
    {
        "in_domain": "71.3 63.2 75.7 63.2 75.7 71.3",
        "multi": "71.7 66.1 76.2 64.8 75.3 71.6",
        "simple_attn": "73.5 67.6 77.1 67.3 77.3 73.7",
        "ssd_nattn": "73.2 66.8 76.8 66.6 76.8 72.9",
        "ssd_ds": "74.1 68.6 78.5 67.8 78.2 74.3",
        "ssd_rd": "74.5 69.2 79.1 68.2 79.6 74.5",
        "ssd": "75.0 69.8 80.9 68.7 81.0 74.7",
    },
)
# The directions, with each setting's headline pair first.
CROSS_DOMAIN = list(dict.fromkeys([("ON", "R1"), *TABLE_5]))
CROSS_LINGUAL = list(dict.fromkeys([("E", "D"), *TABLE_8]))

# Tables 2 and 3: tokens in train, dev and test.
TOKENS = {
    "ON": (848_200, 144_319, 49_235),
    "R1": (37_098, 4_461, 4_730),
    "MM": (158_823, None, 39_035),
    "GUM": (44_111, None, 18_236),
    "E": (204_567, 51_578, 49_235),
    "D": (202_932, 37_761, 68_994),
    "S": (207_484, 51_645, 52_098),
}

# The DDN paper's Table 2 (accuracy on all words, and on OOV words) and Table 4 (F1).
_TAGGERS = ("crf", "aso", "self_crf", "plain_sem", "scl", "sem_crf", "hmm", "ddn")
POS_TAGGING = dict(zip(_TAGGERS, (88.3, 88.4, 88.5, 88.5, 88.9, 90.0, 90.5, 91.3), strict=True))
POS_OOV = dict(zip(_TAGGERS, (67.3, 70.9, 70.4, 69.8, 72.0, 71.9, 75.2, 76.1), strict=True))
CHUNKING = {"crf": 89.93, "self_crf": 90.21, "scl": 90.62, "hmm": 91.79, "ddn": 93.05}
DDN_SCORES = {"pos_tagging": POS_TAGGING, "chunking": CHUNKING}
UPC_CHUNKER = 91.73
# The text under its Figures 2 and 3: ddn over crf with 1,000 labelled sentences.
LEAD_WITH_FEWEST = {"pos_tagging": 2.4, "chunking": 2.52}
# Its Tables 3 and 5: McNemar's p.
_TESTS = (("hmm", "crf"), ("ddn", "crf"), ("ddn", "scl"), ("ddn", "hmm"))
POS_P = dict(zip(_TESTS, (2.3e-9, 3.4e-10, 6.7e-7, 2.9e-4), strict=True))
CHUNKING_P = dict(zip(_TESTS, (5.6e-8, 2.9e-10, 7.1e-8, 4.7e-4), strict=True))


def ssd_f1(source: str, target: str, method: str) -> float | None:
    """The SSD paper's F1, if it has one."""
    rows = (table.get((source, target), {}) for table in (TABLE_5, TABLE_8, TABLE_9))
    return next((row[method] for row in rows if method in row), None)
