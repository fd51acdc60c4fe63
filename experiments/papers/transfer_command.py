"""The flags and the output that `cross_domain` and `cross_lingual` share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from experiments.cli import console
from experiments.cli.score_tables import print_by_type
from experiments.papers import peeking, runs, transfer
from experiments.papers.transfer import METHODS, NO_VECTORS
from flags import files, folders, lists, settings
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from ssd_tf.config.methods import NO_ENCODER
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.request import config_for


def run(name: str, description: str, examples: Sequence[str], argv: Sequence[str]) -> None:
    """Runs each method that `argv` asks for in the experiment `name`, and prints the scores."""
    command = Command(name, description, examples=examples)
    experiment = transfer.EXPERIMENTS[name]
    _define(experiment, command)
    values, rows = command.parse(argv), []
    values.encoder = None if values.encoder == NO_ENCODER else values.encoder
    methods = lists.names("method", values.method, METHODS)
    changed = settings.overrides(values, NeuralConfig)
    config = config_for(methods[0], values.preset, changed, encoder=values.encoder)
    data_dir, output_dir = data_folder(values.data_dir), Path(values.output_dir)
    pair = transfer.choose_pair(experiment, values.src, values.tgt, data_dir)
    data = transfer.TransferData(
        name,
        *pair,
        data_dir,
        target_fraction=values.target_fraction,
        embeddings=values.embeddings,
        encoder=values.encoder,
    )
    for method in methods:
        spec = runs.RunSpec(data, method, config, values.preset, values.seed, output_dir)
        task, result = spec.task, runs.execute(spec, command.inputs, values.peek_at_test).result
        print(f"{method}, {task.source_name} → {task.target_name}, test set{task.caveat}\n")
        print_by_type(result["test"])
        if values.peek_at_test:
            print(f"{peeking.describe(spec.folder)}\n")
        rows.append(
            [method, result["dev"]["f1"], result["test"]["f1"], result["paper"], spec.folder]
        )
    console.print_table(["method", "dev F1", "test F1", "paper's F1", "run folder"], rows)
    print(f"Word vectors: {task.embeddings.name if task.embeddings else NO_VECTORS}")
    print(f"Curves: tensorboard --logdir {output_dir}")


def _define(experiment: transfer.Experiment, command: Command) -> None:
    command.input("src", "The source: a name from `ssd-tf data list`, or a folder of splits.")
    command.input("tgt", "The target, likewise. With neither, the first pair that can be had.")
    command.string("method", f"Any of {', '.join(METHODS)}, with commas between.", "ssd")
    help = "How much of the target's training set to use. By default, as much as the paper."
    command.real("target_fraction", help)
    default = "the data folder's 100-d GloVe, for English" if experiment.glove else NO_VECTORS
    command.input("embeddings", f"A file of word vectors, or {NO_VECTORS}. By default {default}.")
    files.define_encoder(command)
    help = "A diagnostic: also record the test score every --eval_steps. It never chooses a model."
    command.boolean("peek_at_test", help)
    folders.define_data_dir(command)
    folders.define_output_dir(command)
    settings.define(command, neural=NeuralConfig)
    command.common(
        "src", "tgt", "method", "target_fraction", "preset", "seed", "data_dir", "output_dir"
    )
