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
from experiments.reporting.pages import Part, Parts
from experiments.reporting.sheets import Sheet
from flags.command import Command
from seqtag.system import atomic
from seqtag.system.errors import UserError


def _write(folder: Path, heading: str, parts: Parts) -> None:
    shown = [f"## {heading}\n"]
    for name, part in parts.items():
        if not isinstance(part, Sheet):
            part.plot(folder / f"{name}.png")
        sheet = part if isinstance(part, Sheet) else part.sheet()
        for suffix, text in (("md", sheet.markdown), ("tex", sheet.latex), ("csv", sheet.csv)):
            atomic.write_text(folder / f"{name}.{suffix}", text())
        shown.append(sheet.markdown())
    print("\n".join(shown))
    console.logger.info("Wrote %s", folder)


def _ordered(parts: Iterable[tuple[str, Part]]) -> Parts:
    """In the papers' order, with our own summaries last."""
    places = {name: i for i, name in enumerate(grids.TABLES)}
    return dict(sorted(parts, key=lambda each: places.get(each[0], len(places))))


def _parts(found: results.Results, types: corpus_tables.Types) -> Parts:
    parts: list[tuple[str, Part]] = [*ssd_tables.sheets(found, types), *ddn_tables.sheets(found)]
    if found.synthetic:
        return _ordered((n, p._replace(title=f"{p.title}, on SYNTHETIC data")) for n, p in parts)
    return _ordered([*parts, *verdicts.sheets(found, types), *overview.sheets(found, types)])


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("report", __doc__)
    command.string("output_dir", "The folder of results. The report goes into it.", "runs")
    command.string("types", "A JSON file of the entity types that corpora have in common.")
    command.files("page", "A Markdown file whose marked tables to bring up to date. Repeatable.")
    values = command.parse(argv)
    root = Path(values.output_dir)
    types = corpus_tables.read_types(Path(values.types or corpus_tables.DEFAULT_TYPES))
    corpora, recipes = list(map(results.read, sorted(root.rglob(COUNTS)))), results.by_recipe(root)
    if not corpora and not recipes:
        raise UserError(f"There are no results in {root}. `ssd-tf reproduce` makes them.")
    report = {name: _parts(found, types) for name, found in recipes.items()}
    if corpora:
        report = {"corpora": _ordered(corpus_tables.sheets(corpora, types))} | report
    if values.page:
        for page in values.page:
            pages.fill(Path(page), report)
        return
    for name, parts in report.items():
        folder = root / "report" / name
        _write(folder, f"Recipe `{name}`" if name in recipes else "Corpora", parts)
        if points := name in recipes and ssd_tables.latent_points(recipes[name]):
            latent_views.plot(points, folder / "disentanglement.png")


if __name__ == "__main__":
    console.run(main)
