"""See whether more labels would help, by training on halves, quarters and so on of those you have.

It takes the flags of train. If it is interrupted, the same command resumes it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from experiments.cli import console, training
from experiments.reporting import gains
from flags.command import Command
from seqtag.system.errors import UserError

_EXAMPLES = (
    "ssd-tf learning_curve --target=labelled.conll --method=crf",
    "ssd-tf learning_curve --source=news.conll --target=labelled.conll --dev=dev.conll",
)
_HELP = {
    "dev": "Labelled sentences to score on. Without them, folds of the target are held out.",
    "folds": "Without --dev, how many parts of the target are held out in turn. The default is 5.",
    "cache_dir": "The folder for an encoder's features and the source's model. By default it is "
    "your cache.",
    "model_dir": "Ignored, since no model is saved. It lets a flagfile of train serve.",
    "overwrite": "Replace a file in --output even if learning_curve did not draw it.",
}


def _command() -> Command:
    command = Command("learning_curve", __doc__, examples=_EXAMPLES)
    command.output("output", "The PNG file to draw the curve in.", "learning_curve.png")
    command.boolean("json", "Print JSON in place of the tables.")
    help = "How many sizes to try, each half of the next."
    command.integer("points", help, 4)
    help = "With --dev, how many times the subsets are drawn. The default is 3."
    command.integer("samples", help)
    training.define(command)
    for name, help in _HELP.items():
        command.values[name].help = help
    command.common("target", "source", "dev", "output", "json", "points", "samples", "folds")
    command.common("method", "preset", "encoder", "language")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("target", "output")
    plot = Path(values.output)
    if plot.suffix.lower() != ".png":
        raise UserError(f"The plot is a PNG file, so --output must end in .png, unlike {plot}.")
    if values.model_dir:
        console.logger.info("No model is saved, so --model_dir is left as it is.")
    arguments = training.arguments(values)
    from ssd_tf.labelling.learning_curve import learning_curve

    with console.progress_bars() as progress, console.warnings_alone(*training.OWN_NOTES):
        curve = learning_curve(
            **arguments,
            points=values.points,
            samples=values.samples,
            work_dir=training.work_dir(values.output),
            progress=progress,
        )
    if values.json:
        print(json.dumps(gains.to_json(curve), indent=1))
    else:
        for table in gains.overall(curve), gains.by_type(curve):
            console.print_table(table.header, table.rows)
        print(gains.verdict(curve))
    gains.plot(curve, plot)
    console.logger.info("The plot is in %s", plot)


if __name__ == "__main__":
    console.run(main)
