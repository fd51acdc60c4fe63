"""Write a neural model as a folder that tags with no TensorFlow and no network."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from pathlib import Path

from experiments.cli import console
from flags.command import Command
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder
from ssd_tf.onnx import layout

_EXAMPLES = (
    "ssd-tf export --model_dir=model --output=exported",
    "ssd-tf export --model_dir=model --output=exported --precision=int8",
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("export", __doc__, examples=_EXAMPLES)
    command.input("model_dir", "The folder of a trained neural model.")
    command.string("output", "The folder to write. tag, evaluate and serve take it as --model_dir.")
    help = (
        "How to hold a pretrained encoder. int8 is faster and takes a quarter of the space, and a "
        "few tags change. By default it is as the model runs on a CPU: int8 for a primed encoder."
    )
    command.choice("precision", layout.PRECISIONS, help, None)
    command.boolean("overwrite", "Replace an exported model that is already in --output.")
    command.common("model_dir", "output", "precision", "overwrite")

    values = command.parse(argv)
    command.require("model_dir", "output")
    _check_output(values.model_dir, values.output, values.overwrite)
    if importlib.util.find_spec("tensorflow") is None:
        raise UserError("Exporting needs TensorFlow. Install ssd-tf with all its dependencies.")
    console.import_tensorflow()
    from ssd_tf.onnx.export.model import export

    exported = export(model_folder.read(values.model_dir), values.precision)
    model_folder.write(values.output, exported, values.overwrite)
    size = sum(map(len, exported.files.values())) / 1e6
    precision = exported.description["export"]["precision"]
    console.logger.info("Wrote %s: %s, %.1f MB.", values.output, precision, size)


def _check_output(model: str, output: str, overwrite: bool) -> None:
    """An export cannot be trained further or exported again, so it replaces no other kind."""
    if Path(output).resolve().is_relative_to(Path(model).resolve()):
        raise UserError(f"{output} is within the model's own folder. Choose another place.")
    if model_folder.own_files(Path(output)) and model_folder.kind(output) != layout.EXPORTED_KIND:
        raise UserError(f"{output} holds a trained model, not an export. Choose another place.")
    model_folder.check_writable(output, overwrite)


if __name__ == "__main__":
    console.run(main)
