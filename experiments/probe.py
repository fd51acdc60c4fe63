"""Is it disentangled? Probe an SSD model's z and v on text that it was not trained on."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from experiments.cli import console
from experiments.papers import latent_views, probing, runs
from experiments.papers.probing import COLUMNS
from flags import files
from flags.command import Command
from seqtag.formats.reading import read_all
from seqtag.system.errors import UserError
from seqtag.tagging.tagger import SOURCE, TARGET

_EXAMPLES = [
    "ssd-tf probe --run=runs/E-D/ssd-cpu-seed0-2e5827",
    "ssd-tf probe --model_dir=model --source=news.txt --target=mine.txt",
]


def _command() -> Command:
    command = Command("probe", __doc__, examples=_EXAMPLES)
    command.files("run", "The folder of an experiment's run; its dev sets are used. Repeatable.")
    help = "Also probe the ssd_rd run of the same data and seed; beside ssd_plus, the ssd run."
    command.boolean("beside", help, default=True)
    command.section("Or a model of your own")
    command.input("model_dir", "A saved model.")
    command.files(SOURCE, "Text of the source that it was not trained on.")
    command.files(TARGET, "Text of the target, likewise.")
    command.string("output_dir", "Where its figures and plots go.", "probes")
    files.define_reading(command)
    command.common("run", "model_dir", SOURCE, TARGET, "output_dir")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    folders = [Path(run).absolute() for run in values.run or []]
    if folders and values.model_dir:
        raise UserError("Give --run or --model_dir, and not both.")
    for run in folders[:] if values.beside else ():
        if (run / runs.RESULT).is_file():
            method, control = probing.control_of(run)
            folders += [control] if control else []
            if not control:
                console.logger.info("There is no %s run to set beside %s", method, run.name)
    results = {run: probing.probe_run(run) for run in dict.fromkeys(folders)}
    if not results:
        if not values.model_dir:
            raise UserError("probe needs --run or --model_dir. See --help.")
        command.require(SOURCE, TARGET)
        folder = Path(values.output_dir)
        command.writes(*(folder / name for name in probing.FILES))
        probing.check_replaceable(folder)
        options = files.reading(values) | {"labelled": False}
        texts = {domain: read_all(values[domain].value, **options) for domain in (SOURCE, TARGET)}
        results[folder] = probing.probe_model(Path(values.model_dir), texts, folder)
    console.print_table(
        ["method", *COLUMNS.values(), "plot"],
        [[r["method"], *map(r.get, COLUMNS), f / latent_views.PLOT] for f, r in results.items()],
    )
    print("Chance is 50%. If z and v were disentangled, v's figure would be near it.")


if __name__ == "__main__":
    console.run(main)
