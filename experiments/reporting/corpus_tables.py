"""SSD's Tables 1, 2, 3 and 6, and which entity types two corpora have in common."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from experiments.papers import published
from experiments.reporting.results import Result
from experiments.reporting.tables import Cell, Table
from seqtag.system.errors import UserError

DEFAULT_TYPES = Path(__file__).with_name("common_types.json")

# By kind of entity, each corpus's labels for it.
TypeMapping = Mapping[str, Mapping[str, Sequence[str]]]


def read_types(file: Path) -> TypeMapping:
    """A mapping of types, checked."""
    try:
        types = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}.") from error
    except UnicodeError as error:
        raise UserError(f"{file} is not JSON text.") from error
    if not isinstance(types, dict):
        raise UserError(f"{file} must hold an object, as {DEFAULT_TYPES} does.")
    for kind, corpora in types.items():
        lists = corpora.values() if isinstance(corpora, dict) else [None]
        if not all(isinstance(x, list) and all(isinstance(y, str) for y in x) for x in lists):
            raise UserError(
                f'{file}: {kind} must look like {{"ON": ["PERSON"], "R1": ["person"]}}.'
            )
    return types


def common(types: TypeMapping, source: str, target: str) -> set[str]:
    """The target's labels for those kinds that the source labels too."""
    return {label for kind in types.values() if kind.get(source) for label in kind.get(target, ())}


def tables(corpora: Sequence[Result], types: TypeMapping) -> Iterator[tuple[str, Table]]:
    """The tables of those corpora that were counted."""
    domains = [corpus for corpus in corpora if corpus["command"] == "cross_domain"]
    languages = [corpus for corpus in corpora if corpus["command"] == "cross_lingual"]
    if domains:
        rows = [[c["name"], c["title"], _shares(c, c["types"])] for c in domains]
        title = "SSD Table 1: entity types, and their shares of all splits"
        yield "ssd_table1", Table(title, ["corpus", "text", "types"], rows)
        yield "ssd_table2", _tokens("SSD Table 2: tokens of the domains", domains)
    if languages:
        yield "ssd_table3", _tokens("SSD Table 3: tokens of the languages", languages)
    if domains:
        rows = [
            [
                f"{a['name']}, {b['name']}",
                _shares(a, sorted(common(types, b["name"], a["name"]))) or "none",
                _shares(b, sorted(common(types, a["name"], b["name"]))) or "none",
            ]
            for a, b in itertools.combinations(domains, 2)
        ]
        header = ["corpora", "in the first", "in the second"]
        yield "ssd_table6", Table("SSD Table 6: common types, and their shares", header, rows)


def _shares(corpus: Result, labels: Sequence[str]) -> str:
    counts, total = corpus["types"], max(1, sum(corpus["types"].values()))
    return ", ".join(f"{label} ({100 * counts.get(label, 0) / total:.1f}%)" for label in labels)


def _tokens(title: str, corpora: Sequence[Result]) -> Table:
    splits = ("train", "dev", "test")
    rows: list[list[Cell]] = [
        [c["name"], *map(c["tokens"].get, splits), *published.TOKENS.get(c["name"], [None] * 3)]
        for c in corpora
    ]
    note = "Where the paper has no dev set, ours is a tenth of its training set."
    return Table(title, ["corpus", *splits, *(f"paper's {split}" for split in splits)], rows, note)
