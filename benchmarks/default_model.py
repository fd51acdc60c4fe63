"""The parts of the benchmark that measure the default model, on CrossNER music."""

from __future__ import annotations

import functools
import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

import seqtag
import ssd_tf
from benchmarks.isolate import Figures, measure
from benchmarks.rows import Row, pairs, row
from seqtag.corpora.datasets import Dataset
from ssd_tf.encoders.primed import ENGLISH

EARLIER = "3bfba0d"  # The last commit before the default had an encoder.
_TEST_SENTENCES = 200


class DefaultModel:
    """Each public method is a part of the benchmark, and yields its rows."""

    def __init__(self, data_dir: Path, peers_python: str, scratch: Path) -> None:
        self._corpus, self._scratch = Dataset("crossner_music", data_dir), scratch
        self._peer = functools.partial(measure, python=peers_python)

    def default_training(self) -> Iterator[Row]:
        """The whole `train` command on 100 sentences, with no features cached."""
        work = "train on 100 sentences, CPU seconds"
        for beside, other in (EARLIER, self._earlier), ("fine-tuning", self._fine_tuned):
            ours = self._ours["cpu_seconds"], beside, other["cpu_seconds"]
            yield Row(work, 1, *ours, self._ours["command_mb"], other.get("command_mb"))

    def default_speed(self) -> Iterator[Row]:
        """Tagging beside the same encoder, fine-tuned, in transformers and in ONNX Runtime."""
        test, _ = self._corpus.test()[:_TEST_SENTENCES], (self._ours, self._fine_tuned)
        folder, text = str(self._scratch / "ours"), [sentence.tokens for sentence in test]
        mine = measure("ours.saved_model", 1, folder=folder, text=text, alone=False)
        mine["f1"] = ssd_tf.load(folder).evaluate(test)["f1"]
        for beside, int8 in ("transformers", False), ("ONNX Runtime, int8", True):
            given = {"folder": str(self._scratch / "fine-tuned"), "int8": int8}
            other = self._peer("fine_tuning.saved", 1, **given, test=pairs(test))
            yield row("default model, tokens/s", 1, "tagging", mine, beside, other)
            yield Row("default model, F1", None, mine["f1"], beside, other["f1"])

    def default_first(self) -> Iterator[Row]:
        """From starting `tag` to its first entity."""
        text, _ = " ".join(self._corpus.dev()[0].tokens), (self._ours, self._earlier)
        its, *mine = (
            measure("isolate.whole_command", 2, command=command, text=text)
            for command in (
                self._earlier_command("tag", f"--model_dir={self._scratch / 'earlier'}"),
                _command("tag", f"--model_dir={self._scratch / 'ours'}"),
                _command("tag"),
            )
        )
        for name, own in zip(("default", "general"), mine, strict=True):
            times = own["seconds"], EARLIER, its["seconds"]
            work = f"{name} model's first entity, seconds"
            yield Row(work, 2, *times, own["command_mb"], its["command_mb"])

    @functools.cached_property
    def _ours(self) -> Figures:
        ssd_tf.general()  # An encoder is downloaded and compiled once on a machine.
        return self._trained("ours", _command("train"))

    @functools.cached_property
    def _earlier(self) -> Figures:
        root = Path(__file__).parent.parent
        files = subprocess.check_output(["git", "archive", EARLIER], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(files)) as archive:
            archive.extractall(self._scratch / EARLIER, filter="data")
        return self._trained("earlier", self._earlier_command("train", f"--encoder={ENGLISH}"))

    @functools.cached_property
    def _fine_tuned(self) -> Figures:
        given = {"folder": str(self._scratch / "fine-tuned"), "encoder": ENGLISH}
        return self._peer("fine_tuning.on_target", 1, **given, target=pairs(self._corpus.train()))

    def _trained(self, name: str, command: list[str]) -> Figures:
        seqtag.write(self._corpus.train(), file := self._scratch / "music.conll")
        flags = [f"--target={file}", f"--model_dir={self._scratch / name}"]
        flags.append(f"--cache_dir={self._scratch / f'{name}-features'}")
        return measure("isolate.whole_command", 1, command=[*command, *flags], text="", repeats=1)

    def _earlier_command(self, *arguments: str) -> list[str]:
        return ["env", f"--chdir={self._scratch / EARLIER}", *_command(*arguments)]


def _command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "ssd_tf", *arguments]
