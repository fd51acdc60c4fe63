"""Turn result files into the papers' tables and figures: Markdown, LaTeX, CSV and PNG."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from experiments import console, grids, latent_views
from experiments.corpus_counts import COUNTS
from experiments.reporting import corpus_tables, ddn_tables, results, ssd_tables
from experiments.reporting.plots import Curves
from experiments.reporting.sheets import Sheet
from flags.command import Command
from seqtag import atomic
from seqtag.errors import UserError


def _write(folder: Path, heading: str, parts: Iterable[tuple[str, Sheet | Curves]]) -> None:
    pages = [f"## {heading}\n"]
    for name, part in sorted(parts, key=lambda each: list(grids.TABLES).index(each[0])):
        sheet = part.sheet() if isinstance(part, Curves) else part
        if isinstance(part, Curves):
            part.plot(folder / f"{name}.png")
        for suffix, text in (("md", sheet.markdown), ("tex", sheet.latex), ("csv", sheet.csv)):
            atomic.write_text(folder / f"{name}.{suffix}", text())
        pages.append(sheet.markdown())
    print("\n".join(pages))
    console.logger.info("Wrote %s", folder)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("report", __doc__)
    command.string("output_dir", "The folder of results. The report goes into it.", "runs")
    command.string("types", "A JSON file of the entity types that corpora have in common.")
    values = command.parse(argv)
    root = Path(values.output_dir)
    types = corpus_tables.read_types(Path(values.types or corpus_tables.DEFAULT_TYPES))
    corpora, recipes = list(map(results.read, sorted(root.rglob(COUNTS)))), results.by_recipe(root)
    if not corpora and not recipes:
        raise UserError(f"There are no results in {root}. `ssd-tf reproduce` makes them.")
    if corpora:
        _write(root / "report" / "corpora", "Corpora", corpus_tables.sheets(corpora, types))
    for name, found in recipes.items():
        folder, parts = root / "report" / name, [*ssd_tables.sheets(found, types)]
        parts += ddn_tables.sheets(found)
        if found.synthetic:
            parts = [(n, p._replace(title=f"{p.title}, on SYNTHETIC data")) for n, p in parts]
        _write(folder, f"Recipe `{name}`", parts)
        if points := ssd_tables.latent_points(found):
            latent_views.plot(points, folder / "disentanglement.png")


if __name__ == "__main__":
    console.run(main)
