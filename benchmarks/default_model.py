"""The parts of the benchmark that measure the default model, on CrossNER music."""

from __future__ import annotations

import functools
import io
import json
import shutil
import subprocess
import sys
import tarfile
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import seqtag
import ssd_tf
from benchmarks import serving
from benchmarks.isolate import Figures, measure
from benchmarks.rows import Row, pairs, row
from seqtag.corpora.datasets import Dataset
from ssd_tf.encoders.primed import ENGLISH

EARLIER = "3bfba0d"  # The last commit before the default had an encoder.
_ROOT = Path(__file__).parent.parent
_TEST_SENTENCES, _DOCUMENT_WORDS, _SHORT_TEXTS, _SHORT_WORDS, _POOL = 200, 50_000, 2_500, 8, 1_000
_CALLS = """
import statistics, sys, timeit, ssd_tf
tagger = ssd_tf.load(sys.argv[1])
times = [timeit.timeit(lambda: list(tagger.extract([x])), number=1) for x in sys.argv[2:]]
print(1000 * statistics.median(times))
"""


class DefaultModel:
    """Each public method is a part of the benchmark, and yields its rows."""

    def __init__(self, data_dir: Path, peers_python: str, scratch: Path) -> None:
        self._corpus, self._scratch = Dataset("crossner_music", data_dir), scratch
        self._data = data_dir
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
                self._command("earlier", "tag", f"--model_dir={self._scratch / 'earlier'}"),
                self._command("ours", "tag", f"--model_dir={self._scratch / 'ours'}"),
                self._command("ours", "tag"),
            )
        )
        for name, own in zip(("default", "general"), mine, strict=True):
            times = own["seconds"], EARLIER, its["seconds"]
            work = f"{name} model's first entity, seconds"
            yield Row(work, 2, *times, own["command_mb"], its["command_mb"])

    def default_waiting(self) -> Iterator[Row]:
        """Other work that users wait for, start-up included, on text that nothing was tuned on."""
        _ = self._ours, self._earlier
        gum = Dataset("GUM", self._data)
        text = [" ".join(sentence.tokens) for sentence in (*gum.train(), *gum.test())]
        words = " ".join(text).split()[:_DOCUMENT_WORDS]
        short = [" ".join(words[i : i + _SHORT_WORDS]) for i in range(0, len(words), _SHORT_WORDS)]
        files = {name: self._scratch / name for name in ("long.txt", "short.jsonl", "pool.jsonl")}
        files["long.txt"].write_text(textwrap.fill(" ".join(words)), "utf-8")
        for name, texts in ("short.jsonl", short[:_SHORT_TEXTS]), ("pool.jsonl", text[:_POOL]):
            lines = (json.dumps({"text": each}) + "\n" for each in texts)
            files[name].write_text("".join(lines), "utf-8")
        for_model = {
            f"tag a document of {len(words):,} words": ["tag", f"--input={files['long.txt']}"],
            f"tag {_SHORT_TEXTS:,} short texts": ["tag", f"--input={files['short.jsonl']}"],
            f"suggest among {_POOL:,} texts": ["suggest", f"--input={files['pool.jsonl']}"],
        }
        for work, given in for_model.items():
            yield self._both(work, lambda own, x=given: [*x, f"--model_dir={self._scratch / own}"])
        music, encoder = self._scratch / "music.conll", f"--encoder={ENGLISH}"
        yield self._both("audit 100 sentences", lambda _: ["data", "audit", str(music), encoder])
        curve = ["learning_curve", f"--target={music}", encoder, "--points=2", "--folds=2"]
        yield self._both("a learning curve of 4 runs", lambda own: curve)
        mine, its = (
            float(subprocess.check_output([*start, "-c", _CALLS, own, *text[:50]]))
            for own, start in self._pythons().items()
        )
        yield Row("one sentence a call in Python, ms", 2, mine, EARLIER, its)
        served = serving.measure(self._scratch / "ours", text[:50], clients=1, seconds=10)
        yield Row("one sentence a request over HTTP, median ms", 2, served["median_ms"])

    def _both(self, work: str, arguments: Callable[..., list[str]]) -> Row:
        """Each starts with no features cached."""
        figures = []
        for own in "ours", "earlier":
            shutil.rmtree(self._scratch / "user/ssd-tf/features", ignore_errors=True)
            command = self._command(own, *arguments(own))
            figures.append(measure("isolate.whole_command", 2, command=command, text="", repeats=1))
        mine, its = figures
        times = mine["seconds"], EARLIER, its["seconds"]
        return Row(f"{work}, seconds", 2, *times, mine["command_mb"], its["command_mb"])

    def _pythons(self) -> dict[str, list[str]]:
        """How to start each version, with a cache of its own but the user's encoders."""
        from huggingface_hub.constants import HF_HOME

        cache = [f"XDG_CACHE_HOME={self._scratch / 'user'}", f"HF_HOME={HF_HOME}"]
        roots = {"ours": _ROOT, "earlier": self._scratch / EARLIER}
        return {
            name: ["env", f"--chdir={self._scratch}", f"PYTHONPATH={root}", *cache, sys.executable]
            for name, root in roots.items()
        }

    def _command(self, version: str, *arguments: str) -> list[str]:
        return [*self._pythons()[version], "-m", "ssd_tf", *arguments]

    @functools.cached_property
    def _ours(self) -> Figures:
        # An encoder is downloaded and compiled once on a machine.
        subprocess.run(self._command("ours", "tag"), input=b"Ada", check=True, capture_output=True)
        return self._trained("ours", self._command("ours", "train"))

    @functools.cached_property
    def _earlier(self) -> Figures:
        files = subprocess.check_output(["git", "archive", EARLIER], cwd=_ROOT)
        with tarfile.open(fileobj=io.BytesIO(files)) as archive:
            archive.extractall(self._scratch / EARLIER, filter="data")
        return self._trained("earlier", self._command("earlier", "train", f"--encoder={ENGLISH}"))

    @functools.cached_property
    def _fine_tuned(self) -> Figures:
        given = {"folder": str(self._scratch / "fine-tuned"), "encoder": ENGLISH}
        return self._peer("fine_tuning.on_target", 1, **given, target=pairs(self._corpus.train()))

    def _trained(self, name: str, command: list[str]) -> Figures:
        seqtag.write(self._corpus.train(), file := self._scratch / "music.conll")
        flags = [f"--target={file}", f"--model_dir={self._scratch / name}"]
        flags.append(f"--cache_dir={self._scratch / f'{name}-features'}")
        return measure("isolate.whole_command", 1, command=[*command, *flags], text="", repeats=1)
