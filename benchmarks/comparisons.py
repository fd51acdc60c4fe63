"""What is measured, on which text, and beside what."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import ddn
import seqtag
import ssd_tf
from benchmarks import ours
from benchmarks.isolate import Figures, measure, seconds
from benchmarks.rows import Row, pairs, row
from seqtag.corpora import splits
from seqtag.corpora.datasets import Dataset, find
from seqtag.formats.reading import read_all

_BATCH = 32
_ORDERS = Path(__file__).parent.parent / "examples/orders.conll"


class Comparisons:
    """Each public method is a part of the benchmark, and yields its rows."""

    def __init__(self, data_dir: Path, peers_python: str, scratch: Path) -> None:
        self._data, self._scratch = data_dir, scratch
        self._peer = functools.partial(measure, python=peers_python)
        self._cores = sorted({1, min(2, len(os.sched_getaffinity(0)))})

    @functools.cached_property
    def _flops(self) -> dict[int, float]:
        return {cores: measure("ours.matrix_rate", cores)["flops"] for cores in self._cores}

    @functools.cached_property
    def _text(self) -> list[list[str]]:
        folders = [self._data / f"{name}-unlabelled" for name in ("reuters", "medline")]
        return [sentence.tokens for sentence in read_all(folders, labelled=False)]

    def _share(self, work: str, cores: int, flops: float) -> Row:
        return Row(f"{work}, GFLOP/s", cores, flops / 1e9, "matrix rate", self._flops[cores] / 1e9)

    def neural(self) -> Iterator[Row]:
        """Training and tagging CoNLL-2003 beside Flair."""
        corpus = Dataset("E", self._data)
        data = {"train": pairs(corpus.train()), "text": pairs(corpus.dev()[:2000])}
        for cores in self._cores:
            mine = measure(
                "ours.tagger", cores, method="in_domain", batch=_BATCH, steps=400, **data
            )
            for characters, beside in ((False, "Flair, words"), (True, "Flair, characters")):
                steps = 25 if characters else 100
                flair = self._peer(
                    "peers.flair_tagger",
                    cores,
                    characters=characters,
                    batch=_BATCH,
                    steps=steps,
                    **data,
                )
                for key in ("training", "tagging"):
                    yield row(f"in_domain {key}, tokens/s", cores, key, mine, beside, flair)
            ssd = measure("ours.tagger", cores, method="ssd", batch=_BATCH, steps=100, **data)
            yield row("ssd training, tokens/s", cores, "training", ssd, beside, flair)
            yield self._share("ssd training", cores, ssd["training"] * ours.ssd_flops())

    def em(self) -> Iterator[Row]:
        """EM and Viterbi beside hmmlearn, with the same text and parameters."""
        text, parameters = self._text[::5], str(self._scratch / "hmm.npz")
        words = ddn.HMM(1, 1).fit(text).lexicon_.encode(text)
        source = ["conll2000/train.txt", "ptb-sample/wsj_0001-0199.txt"]
        for cores in self._cores:
            mine = measure("ours.hmm", cores, text=text, parameters=parameters)
            peer = self._peer("peers.hmmlearn_hmm", cores, words=words, parameters=parameters)
            if abs(mine["log_likelihood"] / peer["log_likelihood"] - 1) > 1e-5:
                raise RuntimeError("Our HMM and hmmlearn's give different likelihoods.")
            yield row("EM iteration, tokens/s", cores, "iteration", mine, "hmmlearn", peer)
            yield self._share("E-step", cores, mine["e_step"] * 3 * 2 * ours.STATES**2)
            if cores == 1:
                yield row("Viterbi, tokens/s", cores, "viterbi", mine, "hmmlearn", peer)
                wsj = read_all(find(self._data, file) or self._data / file for file in source)
                labelled = [(sentence.tokens, sentence.columns["pos"]) for sentence in wsj]
                mine = measure("ours.ddn_iteration", cores, labelled=labelled, text=self._text)
                yield row("DDN iteration, tokens/s", cores, "iteration", mine, "hmmlearn", peer)

    def spacy(self) -> Iterator[Row]:
        """Whole runs on R1 beside spaCy's NER, neither with word vectors."""
        corpus = Dataset("R1", self._data)
        data = {name: pairs(getattr(corpus, name)()) for name in ("train", "dev", "test")}
        peer = self._peer("peers.spacy_ner", 1, epochs=20, **data)
        mine = measure("ours.whole_run", 1, method="in_domain", **data)
        config, train = ours.NeuralConfig(), data["train"]
        epochs = config.total_steps * config.batch_size / len(train)
        mine["training"] = epochs * sum(len(tokens) for tokens, _ in train) / mine["seconds"]
        for key in ("training", "tagging"):
            yield row(f"in_domain {key} on R1, tokens/s", 1, key, mine, "spaCy", peer)
        yield row("in_domain F1 on R1", 1, "f1", mine, "spaCy", peer)

    def start(self) -> Iterator[Row]:
        """Commands that should answer at once."""
        file = self._scratch / "small.conll"
        seqtag.write(Dataset("R1", self._data).dev(), file)
        commands = {
            "train --help": ["train", "--help"],
            "data inspect": ["data", "inspect", str(file)],
        }
        for name, arguments in commands.items():
            line = [sys.executable, "-m", "experiments", *arguments]
            run = functools.partial(subprocess.run, line, check=True, capture_output=True)
            yield Row(f"{name}, seconds", self._cores[-1], seconds(run, repeats=3))

    def growth(self) -> Iterator[Row]:
        """Time and memory beside those for a tenth of the data."""
        corpus, beside = Dataset("E", self._data), "a tenth of it"
        train, text = corpus.train(), self._text[::5]

        large, small = (measure("ours.hmm", 1, text=text[::step]) for step in (1, 10))
        for figures, some in ((large, text), (small, text[::10])):
            figures["seconds"] = sum(map(len, some)) / figures["iteration"]
        yield row("EM iteration, seconds", 1, "seconds", large, beside, small)
        yield row("E-step's working memory, MB", 1, "e_step_mb", large, beside, small)

        runs = []
        for part in (train, splits.subset(train, 0.1)):
            data = {"train": pairs(part), "text": pairs(part[:10])}
            runs.append(
                measure("ours.tagger", 1, method="in_domain", batch=_BATCH, steps=100, **data)
            )
            runs[-1]["seconds"] = sum(map(len, part)) / runs[-1]["training"]
        yield row("in_domain epoch, seconds", 1, "seconds", runs[0], beside, runs[1])

        quick = {"in_domain": {"rounds": 1}, "ddn": {"n_iter": 2, "word_shape": "on"}}
        for method, settings in quick.items():
            model, file, runs = self._scratch / method, self._scratch / "raw.txt", []
            ssd_tf.train(target=train[:2000], method=method, **settings).save(model)  # type: ignore[arg-type]
            for some in (text[::2], text[::20]):
                file.write_text("".join(" ".join(tokens) + "\n\n" for tokens in some), "utf-8")
                flags = f"--model_dir={model}", f"--input={file}", f"--output={file}.jsonl"
                runs.append(measure("ours.command", 1, arguments=["tag", *flags]))
            yield row(
                f"tag raw text with {method}, seconds", 1, "seconds", runs[0], beside, runs[1]
            )

    def files(self) -> Iterator[Row]:
        """Large inputs beside a tenth of each: many files, many texts, and files read whole."""
        model, output = self._scratch / "orders", f"--output={self._scratch / 'out.jsonl'}"
        ssd_tf.train(target=_ORDERS, method="crf").save(model)

        def command(name: str, path: Path) -> Figures:
            flags = f"--model_dir={model}", f"--input={path}", output
            return measure("ours.command", 1, arguments=[name, *flags])

        def tag(texts: list[list[str]]) -> Figures:
            (folder := self._scratch / f"{len(texts)}-files").mkdir()
            for i, tokens in enumerate(texts):
                (folder / f"{i}.txt").write_text(" ".join(tokens[:8]), "utf-8")
            return command("tag", folder)

        def suggest(texts: list[list[str]]) -> Figures:
            records = (json.dumps({"text": " ".join(tokens)}) + "\n" for tokens in texts)
            (file := self._scratch / "texts.jsonl").write_text("".join(records), "utf-8")
            return command("suggest", file)

        def read(texts: list[list[str]], layout: str) -> Figures:
            file = self._scratch / f"whole.{layout}"
            sentences = [seqtag.Sentence(tokens, ["O"] * len(tokens)) for tokens in texts]
            seqtag.write(sentences, file, format=layout)
            return measure("ours.reading", 1, file=str(file), layout=layout)

        few, many, third = self._text[:100_000], self._text[:200_000], self._text[::3]
        tokens = f"{sum(map(len, third)):,} tokens"
        works: dict[str, tuple[Callable[[list[list[str]]], Figures], list[list[str]]]] = {
            f"tag {len(few):,} files": (tag, few),
            f"suggest among {len(many):,} texts": (suggest, many),
            f"read {tokens} in columns": (functools.partial(read, layout="conll"), third),
            f"read {tokens} of text": (functools.partial(read, layout="text"), third),
        }
        for name, (work, texts) in works.items():
            large, small = work(texts), work(texts[::10])
            yield row(f"{name}, seconds", 1, "seconds", large, "a tenth of it", small)
