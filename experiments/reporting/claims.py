"""What each paper claims, as a difference between cells of its tables."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.papers import grids, published
from experiments.papers.published import Pair

USUAL = None  # The amount of labelled data that the paper's tables use.


class Claim(NamedTuple):
    """That `method` scores more than `rival`, on average over `pairs` and `amounts`.

    Attributes:
        rival: A method, or none if the claim is that `method` reaches `paper`.
        paper: The paper's own figure for the difference, where it prints one.
        metric: "score", "oov", "common" or "other" as in Table 7, or a key of the probes.
        amounts: Shares of the target, or numbers of labelled source sentences.
        trend: The claim is that the gap is greater at the first of two `amounts`.
    """

    text: str
    where: str
    command: str
    method: str
    rival: str | None
    paper: float | None
    pairs: Sequence[Pair | None] = (None,)
    metric: str = "score"
    amounts: Sequence[float | None] = (USUAL,)
    trend: bool = False
    headline: bool = False


PublishedTable = Mapping[Pair, Mapping[str, float]]
_DOMAINS, _LANGUAGES = "cross_domain", "cross_lingual"
_TWEETS, _DUTCH = [("ON", "R1")], [("E", "D")]
_TABLES: dict[int, tuple[str, PublishedTable]] = {
    5: (_DOMAINS, published.TABLE_5),
    8: (_LANGUAGES, published.TABLE_8),
    9: (_LANGUAGES, published.TABLE_9),
}


def _from_table(
    text: str, number: int, method: str, rival: str | None, pairs: Sequence[Pair] = ()
) -> Claim:
    command, table = _TABLES[number]
    pairs = pairs or list(table)
    paper = statistics.mean(table[p][method] - (table[p][rival] if rival else 0) for p in pairs)
    return Claim(text, f"Table {number}", command, method, rival, paper, pairs)


def _ssd() -> Iterator[Claim]:
    for number, pairs, name in ((5, _TWEETS, "ON→R1"), (8, _DUTCH, "E→D")):
        for text, method, rival in (
            ("ssd reaches the paper's F1", "ssd", None),
            ("multi beats in_domain", "multi", "in_domain"),
            ("ssd beats multi", "ssd", "multi"),
        ):
            claim = _from_table(f"{text} on {name}", number, method, rival, pairs)
            yield claim._replace(headline=True)
    yield _from_table("The MI terms help on E→D: ssd beats ssd_rd", 9, "ssd", "ssd_rd", _DUTCH)
    text = "The MI terms help on ON→R1: ssd beats ssd_rd"
    yield Claim(text, "ours", _DOMAINS, "ssd", "ssd_rd", None, _TWEETS)
    for command, pairs, name in ((_DOMAINS, _TWEETS, "ON→R1"), (_LANGUAGES, _DUTCH, "E→D")):
        text = f"ssd beats two_encoders on {name}"
        yield Claim(text, "ours", command, "ssd", "two_encoders", None, pairs)
        for key, what in (
            ("mi_z_v", "I(z;v), in nats"),
            ("domain_from_v", "the domain in v, in %"),
        ):
            text = f"The MI terms disentangle on {name}: they lower {what}"
            yield Claim(text, "ours", command, "ssd_rd", "ssd", None, pairs, key)

    for number, across in ((5, "domains"), (8, "languages")):
        claim = _from_table(f"ssd reaches the paper's average across {across}", number, "ssd", None)
        yield claim._replace(headline=True)
        for rival in list(next(iter(_TABLES[number][1].values())))[:-1]:
            claim = _from_table(f"ssd beats {rival} across {across}", number, "ssd", rival)
            yield claim._replace(headline=rival == "multi")
    text = f"{grids.OURS} passes the paper's average for ssd across languages"
    aim = _from_table(text, 8, "ssd", None)._replace(where="ours", method=grids.OURS)
    yield aim
    yield aim._replace(text=f"{grids.OURS} beats multi across languages", rival="multi", paper=None)
    into_news = [pair for pair in published.TABLE_5 if pair[1] == "ON"]
    yield _from_table("multi does harm when ON is the target", 5, "in_domain", "multi", into_news)
    for kind, table in published.TABLE_7.items():
        paper = statistics.mean(row["ssd"] - row["multi"] for row in table.values())
        text = f"ssd beats multi on {kind} types"
        yield Claim(text, "Table 7", _DOMAINS, "ssd", "multi", paper, list(table), kind)

    for reason, method, rival in (
        ("Attention helps", "simple_attn", "multi"),
        ("Attention helps SSD", "ssd", "ssd_nattn"),
        ("The domain predictor helps", "ssd_ds", "multi"),
        ("The invariant encoder helps", "ssd", "ssd_ds"),
        ("The MI terms help", "ssd", "ssd_rd"),
    ):
        yield _from_table(f"{reason}: {method} beats {rival}", 9, method, rival)
    # The text under Figure 4 has the lead grow with the target across domains, and shrink across
    # languages.
    for command, pairs, name, sizes, ends in (
        (_DOMAINS, _TWEETS, "ON→R1", "all of R1 than with 20%", (1.0, 0.2)),
        (_LANGUAGES, _DUTCH, "E→D", "20% of D than with all", (0.2, 1.0)),
    ):
        text = f"ssd beats multi over the sizes of the target, on {name}"
        curve = Claim(text, "Figure 4", command, "ssd", "multi", None, pairs)
        yield curve._replace(amounts=grids.FRACTIONS)
        yield curve._replace(text=f"That lead is greater with {sizes}", amounts=ends, trend=True)
    for rival in ("in_domain", "multi", "two_encoders", "ssd_rd"):
        text = f"ssd beats {rival} with 20% of R1"
        claim = Claim(text, "ours", _DOMAINS, "ssd", rival, None, _TWEETS, amounts=(grids.SMALL,))
        yield claim._replace(headline=rival in ("multi", "ssd_rd"))


def _ddn(command: str, task: str, table: int) -> Iterator[Claim]:
    scores = published.DDN_SCORES[command]

    def claim(method: str, rival: str) -> Claim:
        text, paper = f"{task}: {method} beats {rival}", scores[method] - scores[rival]
        headline = method == "ddn" and rival in ("crf", "hmm")
        return Claim(text, f"Table {table}", command, method, rival, paper, headline=headline)

    yield claim("hmm", "crf")
    yield from (claim("ddn", rival) for rival in scores if rival != "ddn")
    for rival in ("crf", "hmm") if table == 2 else ():
        whole, paper = claim("ddn", rival), published.POS_OOV["ddn"] - published.POS_OOV[rival]
        text = f"{whole.text} on OOV words"
        yield Claim(text, whole.where, command, "ddn", rival, paper, metric="oov")
    where, fewest = f"Figure {table // 2 + 1}", grids.SIZES[0]
    text = f"{task}: ddn beats hmm over the amounts of labels"
    yield Claim(text, where, command, "ddn", "hmm", None, amounts=(*grids.SIZES, USUAL))
    text = f"{task}: ddn's lead over crf is greater with all the labels than with {fewest:,}"
    paper = scores["ddn"] - scores["crf"] - published.LEAD_WITH_FEWEST[command]
    yield Claim(text, where, command, "ddn", "crf", paper, amounts=(USUAL, fewest), trend=True)


CLAIMS = {
    "SSD": list(_ssd()),
    "DDN": [*_ddn("pos_tagging", "POS", 2), *_ddn("chunking", "Chunks", 4)],
}
