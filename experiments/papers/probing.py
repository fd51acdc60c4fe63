"""Probing a saved model's z and v, and keeping what was found in a folder."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.cli import console, models
from experiments.papers import latent_views, runs
from seqtag.corpora.datasets import Dataset
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.tagging.tagger import SOURCE, TARGET
from seqtag.text.sentence import Sentence
from ssd_tf.config.settings import NeuralConfig

PROBES = "probes.json"
FILES = (PROBES, *latent_views.FILES)
COLUMNS = {
    "domain_from_z": "domain from z, %",
    "domain_from_v": "domain from v, %",
    "mi_z_v": "I(z;v), nats",
}


def check_replaceable(folder: Path) -> None:
    """Raises if `folder` has one of `FILES`, and no earlier probe wrote there."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        if {"format_version", *COLUMNS} <= set(json.loads((folder / PROBES).read_bytes())):
            return
    for file in (folder / name for name in FILES):
        if file.exists():
            raise UserError(
                f"{file} would be replaced, and no finished probe wrote it. Choose another "
                "`output_dir`."
            )


def probe_model(
    model: Path, texts: Mapping[str, Sequence[Sentence]], folder: Path
) -> dict[str, Any]:
    """Probes `model` on each domain's `texts`, and writes the figures and plots into `folder`."""
    tagger = models.load(str(model))
    console.import_tensorflow()
    from ssd_tf import probes

    console.logger.info("Probing %s", model)
    found = {domain: probes.latents(tagger, text, domain) for domain, text in texts.items()}
    result = {"format_version": runs.RESULT_VERSION, "method": tagger.method}
    result |= probes.measure(found)
    result["points"] = latent_views.write(found, tagger.method, folder)
    atomic.write_text(folder / PROBES, json.dumps(result) + "\n")
    return result


def control_of(run: Path) -> tuple[str, Path | None]:
    """The method that a run's is compared with, and any finished run of it that is otherwise alike.

    `ssd_plus` is compared with `ssd`, and `ssd` with `ssd_rd`, which has no MI terms.
    """
    method = "ssd" if run.name.startswith("ssd_plus-") else "ssd_rd"

    def recipe(folder: Path) -> dict[str, str]:
        flags = runs.read_flags(folder) if (folder / runs.FLAGS).is_file() else {}
        ignored = {"method", *NeuralConfig.ignored_by(method, encoder=flags.get("encoder"))}
        return {name: value for name, value in flags.items() if name not in ignored}

    finished = (file.parent for file in sorted(run.parent.glob(f"{method}-*/{runs.RESULT}")))
    return method, next((other for other in finished if recipe(other) == recipe(run) != {}), None)


def probe_run(folder: Path) -> dict[str, Any]:
    """Probes a finished run's model on the dev sets of its two corpora."""
    if not (folder / runs.RESULT).is_file() or not (folder / runs.FLAGS).is_file():
        raise UserError(f"{folder} is not the folder of a finished run. See also `model_dir`.")
    flags = runs.read_flags(folder)
    if "src" not in flags:
        method = flags.get("method")
        raise UserError(f"{folder} is a run of {method}, which has no z and v to probe.")
    data_dir, names = Path(flags["data_dir"]), {SOURCE: flags["src"], TARGET: flags["tgt"]}
    texts = {domain: Dataset(name, data_dir).dev() for domain, name in names.items()}
    return probe_model(folder / runs.MODEL, texts, folder)
