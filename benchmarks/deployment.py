"""The parts of the benchmark that measure a deployed model."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import cores, serving
from benchmarks.isolate import Figures, measure
from benchmarks.rows import Row, row
from benchmarks.students import SEEDS, TASKS, Models

_SLOW_SENTENCES = 250
# thinc imports PyTorch if that is installed, which a user of spaCy's CPU pipeline need not have.
_SPACY_COMMAND = (
    "import sys; sys.modules['torch'] = None; import spacy; "
    "print(spacy.load(sys.argv[1])(sys.stdin.read()).ents)"
)


class Deployment:
    """Each public method is a part of the benchmark, and yields its rows."""

    def __init__(self, data_dir: Path, peers_python: str, cache: Path) -> None:
        self._tasks = [Models(task, data_dir, cache, peers_python) for task in TASKS]
        self._python, self._peer = peers_python, functools.partial(measure, python=peers_python)

    def accuracy(self) -> Iterator[Row]:
        """Test F1 of the students, and of what they are compared with. Nothing here is timed."""
        for models in self._tasks:
            work, teacher = f"{models.task.title}, F1", models.f1(models.teacher())
            students = [models.f1(models.student(seed)) for seed in range(SEEDS)]
            for seed, f1 in enumerate(students):
                yield Row(f"{work} of the student at seed {seed}", None, f1, "teacher", teacher)
            rival = "spaCy on the teacher's tags", models.spacy()[1]
            yield Row(f"{work} of the students", None, sum(students) / SEEDS, *rival)

    def student(self) -> Iterator[Row]:
        """The student's speed on one core, beside its teacher's and spaCy's."""
        for models in self._tasks:
            text, title = models.text, models.task.title
            student = _rate(models.student(), text)
            teacher = _rate(models.teacher(), text[:_SLOW_SENTENCES], alone=True)
            spacy = self._peer("peers.spacy_tagging", 1, folder=str(models.spacy()[0]), text=text)
            for name, other in (("teacher", teacher), ("spaCy", spacy)):
                yield row(f"{title} student, tokens/s", 1, "tagging", student, name, other)
            yield Row(f"{title} teacher, tags that a batch changes", 1, teacher["changed"])

    def first(self) -> Iterator[Row]:
        """From starting a command to its first entity."""
        for models in self._tasks:
            student, (spacy, _) = models.student(), models.spacy()
            commands = (
                [sys.executable, "-m", "ssd_tf", "tag", f"--model_dir={student}"],
                [self._python, "-c", _SPACY_COMMAND, str(spacy)],
            )
            text = " ".join(next(s.tokens for s in models.data.dev if set(s.tags or ()) != {"O"}))
            mine, its = (
                measure("isolate.whole_command", 1, command=c, text=text) for c in commands
            )
            times = mine["seconds"], "spaCy", its["seconds"]
            work = f"{models.task.title} student's first entity, seconds"
            yield Row(work, 1, *times, mine["command_mb"], its["command_mb"])

    def cores(self) -> Iterator[Row]:
        """The `tag` command on two cores beside one, with the Dutch student."""
        found = cores.measure(*self._student_and_lines(), seconds=60)
        if not found["same_output"]:
            raise RuntimeError("Two processes and one wrote different output.")
        yield Row("tag, words/s", 2, found["two_cores"], "one core", found["one_core"])
        memory = found["peak_mb_large"], "a quarter of the input", found["peak_mb_small"]
        yield Row("tag, peak MB of all processes", 2, *memory)

    def serve(self) -> Iterator[Row]:
        """`serve` with the Dutch student, while 32 clients send it sentences for five minutes."""
        for name, value in serving.measure(*self._student_and_lines()).items():
            yield Row(f"serve, {name.replace('_', ' ')}", 2, value)

    def _student_and_lines(self) -> tuple[Path, list[str]]:
        models = self._tasks[0]
        lines = [" ".join(words) for words in models.text]
        return models.student(), lines


def _rate(model: Path, text: list[list[str]], alone: bool = False) -> Figures:
    return measure("ours.saved_model", 1, folder=str(model), text=text, alone=alone)
