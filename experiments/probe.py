"""Is it disentangled? Probe an SSD model's z and v on text that it was not trained on."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags as absl_flags

from experiments.cli import console, models
from experiments.papers import latent_views, runs
from flags import files
from flags.command import Command
from seqtag.corpora.datasets import Dataset
from seqtag.formats.reading import read_all
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.sentence import Sentence

PROBES = "probes.json"
COLUMNS = {
    "domain_from_z": "domain from z, %",
    "domain_from_v": "domain from v, %",
    "mi_z_v": "I(z;v), nats",
}


def _command() -> Command:
    command = Command("probe", __doc__)
    command.files("run", "The folder of an experiment's run; its dev sets are used. Repeatable.")
    help = "Also probe the ssd_rd run of the same data and seed, which has no MI terms."
    command.define(absl_flags.DEFINE_boolean, "beside", True, help)
    command.section("Or a model of your own")
    command.string("model_dir", "A saved model.")
    command.files(SOURCE, "Text of the source that it was not trained on.")
    command.files(TARGET, "Text of the target, likewise.")
    command.string("output_dir", "Where its figures and plots go.", "probes")
    files.define_reading(command)
    return command


def _dev_sets(run: Path) -> dict[str, list[Sentence]]:
    if not (run / runs.RESULT).is_file() or not (run / "flags.txt").is_file():
        raise UserError(f"{run} is not the folder of a finished run. See also --model_dir.")
    lines = (run / "flags.txt").read_text("utf-8").splitlines()
    flags = dict(line[2:].partition("=")[::2] for line in lines if line.startswith("--"))
    if "src" not in flags:
        raise UserError(f"{run} is a run of {flags.get('method')}, which has no z and v to probe.")
    names = {SOURCE: flags["src"], TARGET: flags["tgt"]}
    return {domain: Dataset(name, Path(flags["data_dir"])).dev() for domain, name in names.items()}


def _probe(model: Path, texts: Mapping[str, Sequence[Sentence]], folder: Path) -> dict[str, Any]:
    tagger = models.load(str(model))
    console.import_tensorflow()
    from ssd_tf.recipes import probes

    console.logger.info("Probing %s", model)
    found = {domain: probes.latents(tagger, text, domain) for domain, text in texts.items()}
    result = {"format_version": runs.RESULT_VERSION, "method": tagger.method}
    result |= probes.measure(found)
    result["points"] = latent_views.write(found, tagger.method, folder)
    atomic.write_text(folder / PROBES, json.dumps(result) + "\n")
    return result


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    folders = [Path(run).absolute() for run in values.run or []]
    if folders and values.model_dir:
        raise UserError("Give --run or --model_dir, and not both.")
    for run in folders[:] if values.beside else ():
        control = run.with_name("ssd_rd-" + run.name.partition("-")[2])
        if (control / runs.RESULT).is_file():
            folders.append(control)
        elif (run / runs.RESULT).is_file():
            console.logger.info("There is no ssd_rd run to set beside %s", run.name)
    results = {run: _probe(run / "model", _dev_sets(run), run) for run in dict.fromkeys(folders)}
    if not results:
        if not values.model_dir:
            raise UserError("probe needs --run or --model_dir. See --help.")
        command.require(SOURCE, TARGET)
        options = files.reading(values) | {"labelled": False}
        texts = {domain: read_all(values[domain].value, **options) for domain in (SOURCE, TARGET)}
        folder = Path(values.output_dir)
        results[folder] = _probe(Path(values.model_dir), texts, folder)
    console.print_table(
        ["method", *COLUMNS.values(), "plot"],
        [[r["method"], *map(r.get, COLUMNS), f / latent_views.PLOT] for f, r in results.items()],
    )
    print("Chance is 50%. If z and v were disentangled, v's figure would be near it.")


if __name__ == "__main__":
    console.run(main)
