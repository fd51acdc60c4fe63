"""Train a small, fast model from an accurate one. The same command resumes an interrupted run."""

from __future__ import annotations

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ssd_tf
from experiments.cli import console, models, training
from experiments.cli.score_tables import headline, print_trained_on
from flags import files, settings
from flags.command import Command
from seqtag.evaluation.scores import main_metric
from seqtag.formats.reading import read_all
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder, type_names
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting
from ssd_tf.config.spans import GENERAL_TYPES
from ssd_tf.config.student import StudentConfig
from ssd_tf.encoders import hub
from ssd_tf.methods import default_encoder
from ssd_tf.onnx.layout import EXPORTED_KIND

_EXAMPLES = (
    "ssd-tf distil --teacher=model --unlabelled=documents --target=labelled.conll "
    "--dev=dev.conll --model_dir=student",
    "ssd-tf distil --types=person,ship --unlabelled=documents --model_dir=student",
)
_TIMED_SECONDS, _FIRST_TIMED = 1.0, 50


def _command() -> Command:
    command = Command("distil", __doc__, examples=_EXAMPLES)
    help = "The folder of the accurate model, trained or exported. By default the general model."
    command.input("teacher", help)
    help = "The types that the general model teaches, with commas between. By default "
    command.string("types", f"{help}{', '.join(GENERAL_TYPES)}.")
    help = "Text like that which you will tag, as a file or a folder. Repeat the flag for more."
    command.files("unlabelled", help)
    command.files("target", "Labelled sentences, such as those that the teacher learnt from.")
    command.files("dev", "Labelled sentences on which both models are scored.")
    command.string("model_dir", "The folder to write the student to.")
    command.boolean("overwrite", "Replace the model that is already in --model_dir.")
    help = "A file of word vectors for the student, in GloVe, word2vec or fastText text format."
    command.input("embeddings", help)
    help = "A folder to keep the features of the teacher's encoder in, at about 2 KB a word."
    command.string("cache_dir", help)
    files.define_reading(command)
    settings.define(command, student=StudentConfig)
    command.common("teacher", "types", "unlabelled", "target", "dev", "model_dir", "overwrite")
    command.common("preset")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("unlabelled", "model_dir")
    if values.teacher is not None:
        command.require("teacher")
        _check_teacher(values)
    model_folder.check_writable(values.model_dir, values.overwrite)
    language = models.language(values.language, values.teacher)
    corpora: dict[str, Any] = {
        role: read_all(values[role].value, **files.reading(values, role, language))
        for role in ("target", "dev")
        if values[role].value
    }
    text = training.read_unlabelled(values, language)
    console.import_tensorflow()
    teacher = models.load(values.teacher) if values.teacher else _general(values, language, text)
    teacher.splitting = language
    work = training.work_dir(values.model_dir)
    with console.progress_bars() as progress:
        student = ssd_tf.distil(
            teacher=teacher,
            unlabelled=text,
            **corpora,
            preset=values.preset,
            seed=values.seed,
            embeddings=values.embeddings,
            checkpoint=work / "student.safetensors",
            cache_dir=values.cache_dir,
            progress=progress,
            **settings.overrides(values, StudentConfig),
        )
    student.save(values.model_dir, overwrite=values.overwrite)
    from seqtag.system.checkpoint import discard_folder

    discard_folder(work)
    _report(teacher, student, text, values)


def _check_teacher(values: Any) -> None:
    if Path(values.model_dir).resolve().is_relative_to(Path(values.teacher).resolve()):
        raise UserError(f"{values.model_dir} is the teacher's own folder. Choose another place.")
    if values.types is not None:
        raise UserError(
            "A student learns all the types of its --teacher. Leave --types out, or leave "
            "--teacher out for the general model to teach those types."
        )


def _general(values: Any, language: Splitting, text: Sequence[Sentence]) -> ssd_tf.Tagger:
    types = type_names.checked(GENERAL_TYPES if values.types is None else values.types)
    console.logger.info("With no --teacher, the general model teaches %s.", ", ".join(types))
    encoder = default_encoder.chosen(language, {"text": [" ".join(s.tokens) for s in text]})
    return ssd_tf.general(types, language, encoder=encoder)


def _report(
    teacher: ssd_tf.Tagger, student: ssd_tf.Tagger, text: Sequence[Sentence], values: Any
) -> None:
    facts = student.summary["distillation"]
    metric = main_metric(facts["agreement"])
    rows: list[list[Any]] = [
        [name, dev and dev[metric], round(_speed(tagger, text)), _megabytes(tagger)]
        for name, tagger, dev in (
            ("teacher", teacher, facts["teacher_dev"]),
            ("student", student, student.summary["dev"]),
        )
    ]
    header = ["model", f"{'F1' if metric == 'f1' else metric} on dev", "words a CPU-second", "MB"]
    if not values.dev:
        header, *rows = ([row[0], *row[2:]] for row in (header, *rows))
    console.print_table(header, rows)
    print_trained_on(student.summary["dev"] or {})
    print(
        f"The student learnt from {facts['words']:,} words. On other text, it has "
        f"{headline(facts['agreement'])} against its teacher's tags. Saved in {values.model_dir}"
    )


def _speed(tagger: ssd_tf.Tagger, text: Sequence[Sentence]) -> float:
    """Timed on more and more of `text`, until that takes long enough to tell.

    Sentences of the usual length come first, since a small batch of mixed ones is mostly padding.
    """
    usual, count = statistics.fmean(map(len, text)), _FIRST_TIMED
    text = sorted(text, key=lambda sentence: abs(len(sentence) - usual))
    tagger.tag(text[:1])
    while True:
        started = time.process_time()
        words = sum(map(len, tagger.tag(text[:count])))
        seconds = time.process_time() - started
        if seconds > _TIMED_SECONDS or count >= len(text):
            return words / max(seconds, 1e-6)
        count *= 4


def _megabytes(tagger: ssd_tf.Tagger) -> float:
    """The model's files, and those of any encoder that it only names."""
    stored = tagger.stored()
    size = sum(map(len, stored.files.values()))
    if stored.kind != EXPORTED_KIND and (encoder := tagger.summary.get("encoder")):
        place = hub.recorded(**encoder).folder
        size += sum((place / name).stat().st_size for name in hub.weight_files(place))
    return size / 1e6


if __name__ == "__main__":
    console.run(main)
