"""The flags that say what to train on and how, for the commands that call `ssd_tf.train`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ddn.config import FEATURE_METHODS, FeatureConfig
from experiments.cli import console, models
from flags import files, folders, resources, settings
from flags.command import Command
from seqtag.corpora import datasets
from seqtag.formats.reading import read_all
from seqtag.text.corpus import Corpus
from seqtag.text.splitting import Splitting
from ssd_tf.config.methods import AUTO, NO_ENCODER
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.spans import SPANS, SpanConfig
from ssd_tf.config.usage import METHODS, Given, default_method

# The loggers whose notes are worth showing when a command trains many times.
OWN_NOTES = ("experiments", "ssd_tf.labelling")
_ROLES = ("source", "target", "dev")


def define(command: Command) -> None:
    """Adds the flags."""
    help = "Labelled sentences of the domain that you want to tag. Repeat the flag for more files."
    command.files("target", help)
    command.files(
        "source",
        "Labelled sentences of another domain, whose labels may differ: a file, or a name from "
        "`ssd-tf data list`.",
    )
    command.files(
        "dev",
        "Labelled sentences on which the model is chosen and scored. Without them, a small target "
        "is cross-validated, and a tenth of a larger one is held out.",
    )
    command.files("unlabelled", "Unlabelled text of the target's domain, as a file or a folder.")
    command.string("model_dir", "The folder to write the model to.")
    command.boolean("overwrite", "Replace the model that is already in --model_dir.")
    command.choice(
        "method",
        (SPANS, *METHODS, AUTO),
        "How to train. By default it is the best that we have measured for the inputs given, and a "
        "note says which that is. auto tries several methods and keeps the best.",
    )
    help = "How many minutes --method=auto may take. The default is 30."
    command.real("time_budget", help)
    command.string(
        "label_map",
        "Which of the source's types the target's correspond to, as in person=PER,geo-loc=LOC. "
        "The others are matched by name, or else by what the source's model predicts.",
    )
    command.input(
        "gazetteer", "A file of names and their types, which the model takes as evidence."
    )
    command.choice(
        "partial_labels",
        ("auto", "on", "off"),
        "Whether each --target file is labelled only for the types that it has. auto tells from "
        "the counts, and says so.",
        "auto",
    )
    help = "Also score the method by cross-validation in this many folds; 0 never does."
    command.integer("folds", help)
    folders.define_data_dir(command)
    files.define_encoder(
        command,
        "By default a primed one is fetched, chosen by --language or else from the text. But a "
        "--method other than spans and auto has none unless you name it.",
    )
    help = "The folder in which an encoder's features are kept. By default it is your cache."
    command.string("cache_dir", help)
    command.input(
        "embeddings", "A file of word vectors in GloVe, word2vec or fastText text format."
    )
    command.input("init_from", "A trained model to adapt to this data and its labels.")
    files.define_reading(command, "source")
    resources.define(command)
    command.values["jobs"].help += " It is also how many folds of spans are trained at a time."
    settings.define(command, span=SpanConfig, neural=NeuralConfig, feature=FeatureConfig)


def work_dir(output: str) -> Path:
    """The folder beside `output` in which unfinished training keeps its checkpoints."""
    return Path(os.path.abspath(output) + ".training")


def read_unlabelled(values: Any, language: Splitting) -> Corpus:
    """The text of --unlabelled. The flags for a labelled file's format do not apply to it."""
    options = {"encoding": values.encoding, "text_column": values.text_column, "language": language}
    return read_all(values.unlabelled or [], labelled=False, **options)


def arguments(values: Any) -> dict[str, Any]:
    """Those flags as arguments of `ssd_tf.train`. TensorFlow is imported quietly if needed."""
    language = models.language(values.language, values.init_from)
    corpora: dict[str, Any] = {
        role: datasets.read_labelled(
            values[role].value,
            values.data_dir,
            role == "source",
            **files.reading(values, role, language),
        )
        for role in _ROLES
        if values[role].value
    }
    text = read_unlabelled(values, language)
    has = values.source, values.target, text, values.encoder != NO_ENCODER
    method = values.method or default_method(Given(*map(bool, has)))
    if models.is_neural(values.init_from) if values.init_from else method not in FEATURE_METHODS:
        console.import_tensorflow(large_operations=values.tune_adapters == "on")

    return dict(
        **corpora,
        unlabelled=text,
        method=values.method,
        preset=values.preset,
        seed=values.seed,
        embeddings=values.embeddings,
        encoder=values.encoder or None,
        time_budget=values.time_budget,
        cache_dir=values.cache_dir,
        init_from=values.init_from or None,
        language=values.language or None,
        label_map=values.label_map,
        gazetteer=values.gazetteer or None,
        folds=values.folds,
        partial_labels=values.partial_labels,
        **resources.given(values),
        **settings.overrides(values, SpanConfig, NeuralConfig, FeatureConfig),
    )
