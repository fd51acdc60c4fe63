"""Turn result files into the papers' tables and figures: Markdown, LaTeX, CSV and PNG."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from experiments.cli import console
from experiments.papers import grids, latent_views
from experiments.papers.corpus_counts import COUNTS
from experiments.reporting import (
    corpus_tables,
    ddn_tables,
    overview,
    pages,
    results,
    ssd_tables,
    verdicts,
)
from experiments.reporting.pages import Exhibit, Exhibits
from experiments.reporting.tables import Table
from flags.command import Command
from seqtag.system import atomic
from seqtag.system.errors import UserError

_EXAMPLES = ["ssd-tf report", "ssd-tf report --output_dir=results --page=notes.md"]


def _write(command: Command, folder: Path, heading: str, exhibits: Exhibits) -> None:
    command.writes(
        *(folder / f"{name}.{end}" for name in exhibits for end in ("md", "tex", "csv", "png"))
    )
    shown = [f"## {heading}\n"]
    for name, exhibit in exhibits.items():
        if not isinstance(exhibit, Table):
            exhibit.plot(folder / f"{name}.png")
        table = pages.table_of(exhibit)
        for suffix, text in (("md", table.markdown), ("tex", table.latex), ("csv", table.csv)):
            atomic.write_text(folder / f"{name}.{suffix}", text())
        shown.append(table.markdown())
    print("\n".join(shown))
    console.logger.info("Wrote %s", folder)


def _ordered(exhibits: Iterable[tuple[str, Exhibit]]) -> Exhibits:
    """In the papers' order, with our own summaries last."""
    places = {name: i for i, name in enumerate(grids.TABLES)}
    return dict(sorted(exhibits, key=lambda each: places.get(each[0], len(places))))


def _exhibits(found: results.Results, types: corpus_tables.TypeMapping) -> Exhibits:
    exhibits: list[tuple[str, Exhibit]] = [
        *ssd_tables.tables(found, types),
        *ddn_tables.tables(found),
    ]
    if found.synthetic:
        return _ordered((n, p._replace(title=f"{p.title}, on SYNTHETIC data")) for n, p in exhibits)
    return _ordered([*exhibits, *verdicts.tables(found, types), *overview.tables(found, types)])


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("report", __doc__, examples=_EXAMPLES)
    command.string("output_dir", "The folder of results. The report goes into it.", "runs")
    command.input("types", "A JSON file of the entity types that corpora have in common.")
    command.files("page", "A Markdown file whose marked tables to bring up to date. Repeatable.")
    values = command.parse(argv)
    root = Path(values.output_dir)
    types = corpus_tables.read_types(Path(values.types or corpus_tables.DEFAULT_TYPES))
    corpora, recipes = list(map(results.read, sorted(root.rglob(COUNTS)))), results.by_recipe(root)
    if not corpora and not recipes:
        raise UserError(f"There are no results in {root}. `ssd-tf reproduce` makes them.")
    report = {name: _exhibits(found, types) for name, found in recipes.items()}
    if corpora:
        report = {"corpora": _ordered(corpus_tables.tables(corpora, types))} | report
    if values.page:
        for page in values.page:
            pages.fill(Path(page), report)
        return
    for name, exhibits in report.items():
        folder = root / "report" / name
        _write(command, folder, f"Recipe `{name}`" if name in recipes else "Corpora", exhibits)
        if points := name in recipes and ssd_tables.latent_points(recipes[name]):
            latent_views.plot(points, folder / "disentanglement.png")


if __name__ == "__main__":
    console.run(main)
