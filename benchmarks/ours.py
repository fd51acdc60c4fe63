"""This project at work. Rates are real tokens a second, after tracing and compiling."""

from __future__ import annotations

import itertools
import os
import time
import tracemalloc
from collections.abc import Sequence
from typing import Any

import numpy as np

import ddn
import seqtag
import ssd_tf
from benchmarks.isolate import Figures, seconds
from benchmarks.peers import Pairs
from experiments.cli import console, models
from seqtag import Sentence
from seqtag.system.progress import Progress
from ssd_tf.config.settings import NeuralConfig

STATES = 80
_WARM_STEPS = 50


def _sentences(pairs: Pairs) -> list[Sentence]:
    return [Sentence(tokens, tags) for tokens, tags in pairs]


def matrix_rate() -> Figures:
    """Floating-point operations a second in a large float32 product."""
    matrix = np.random.default_rng(0).random((2048, 2048), np.float32)
    return {"flops": 2 * 2048**3 / seconds(lambda: matrix @ matrix, repeats=8)}


def tagger(method: str, train: Pairs, text: Pairs, batch: int, steps: int) -> Figures:
    """Training in whole rounds of Algorithm 1, and tagging. `train` serves as both domains."""
    console.import_tensorflow()
    times: dict[int, float] = {}
    corpus, domains = _sentences(train), 1 if method == "in_domain" else 2

    def note(now: Progress) -> None:
        times.setdefault(now.done, time.perf_counter())

    rounds = 2 + steps // _WARM_STEPS  # The first traces the graphs, and the last scores dev.
    source: dict[str, Any] = {"source": corpus, "source_batch_size": batch} if domains == 2 else {}
    model = ssd_tf.train(
        target=corpus,
        dev=corpus[:50],
        method=method,
        progress=note,
        batch_size=batch,
        pretrain_steps=0,
        rounds=rounds,
        model_steps=_WARM_STEPS,
        eval_steps=10**6,
        calibrate=False,
        **source,
    )
    last = (rounds - 1) * _WARM_STEPS
    tokens = (last - _WARM_STEPS) * domains * batch * sum(map(len, corpus)) / len(corpus)
    words = [tokens for tokens, _ in text]
    return {
        "training": tokens / (times[last] - times[_WARM_STEPS]),
        "tagging": sum(map(len, words)) / seconds(lambda: model.tag(words), repeats=2),
    }


def ssd_flops() -> float:
    """The products that a token needs in SSD's LSTMs and attention projections, with gradients."""
    config = NeuralConfig()
    lstm = 2 * (config.word_size + config.char_filters + config.units) * 4 * config.units
    attention = 4 * 2 * config.units * config.heads * config.head_size
    return 3 * 2 * 2 * (lstm + attention)  # Three passes, two encoders, a multiply and an add.


def whole_run(method: str, train: Pairs, dev: Pairs, test: Pairs, **options: Any) -> Figures:
    """The default preset from start to end: its time, its test F1, and its tagging rate."""
    console.import_tensorflow()
    started = time.perf_counter()
    model = ssd_tf.train(
        target=_sentences(train), dev=_sentences(dev), method=method, calibrate=False, **options
    )
    elapsed, words = time.perf_counter() - started, [tokens for tokens, _ in train]
    return {
        "seconds": elapsed,
        "tagging": sum(map(len, words)) / seconds(lambda: model.tag(words)),
        "f1": model.evaluate(_sentences(test))["f1"],
    }


def hmm(text: list[Sequence[str]], parameters: str | None = None) -> Figures:
    """An EM iteration, its E-step alone, and Viterbi, from a model that has had ten iterations."""
    jobs = len(os.sched_getaffinity(0))
    model = ddn.HMM(STATES, 14, tol=None, random_state=0, n_jobs=jobs)
    iterations, tokens = model._iterate(text, None, ()), sum(map(len, text))
    list(itertools.islice(iterations, 10))
    if parameters:
        np.savez(parameters, **model._state())
    log_likelihood, few = model.score(text), text[: len(text) // 5]
    decoding = seconds(lambda: model.transform(few), repeats=2)
    iteration, blocks = seconds(lambda: next(iterations), repeats=3), model._blocks(text)
    e_step = seconds(lambda: model._expect(blocks))
    tracemalloc.start()
    model._expect(blocks)
    tables = jobs * model.emissions_.nbytes
    return {
        "iteration": tokens / iteration,
        "e_step": tokens / e_step,
        "e_step_mb": (tracemalloc.get_traced_memory()[1] - tables) / 2**20,
        "viterbi": sum(map(len, few)) / decoding,
        "log_likelihood": log_likelihood,
    }


def ddn_iteration(labelled: Pairs, text: list[list[str]]) -> Figures:
    """The mean of the second to the fifth iteration, the classifier included."""
    model = ddn.DDN(STATES, 5, tol=None, random_state=0)
    words, tags = zip(*labelled, strict=True)
    iterations = model._iterate(words, tags, text)
    next(iterations)
    return {"iteration": 4 * sum(map(len, [*words, *text])) / seconds(lambda: list(iterations))}


def command(arguments: list[str]) -> Figures:
    """A command in this process, so that its memory is measured."""
    from experiments.__main__ import dispatch

    return {"seconds": seconds(lambda: dispatch(arguments))}


def reading(file: str, layout: str) -> Figures:
    """One call of `seqtag.read`, which holds the whole file."""
    labelled = layout != "text"
    return {"seconds": seconds(lambda: seqtag.read(file, format=layout, labelled=labelled))}


def saved_model(folder: str, text: list[list[str]], alone: bool) -> Figures:
    """Its rate on text that it has not seen, and if asked the tags that differ when `alone`."""
    tagger, found = models.load(folder), []
    warming, text = text[: len(text) // 10], text[len(text) // 10 :]
    tagger.tag(warming)  # This loads an encoder's weights, and compiles the decoding.
    figures = {"tagging": sum(map(len, text)) / seconds(lambda: found.extend(tagger.tag(text)))}
    if alone:
        single = (tag for words in text for tag in tagger.tag([words])[0])
        figures["changed"] = sum(map(str.__ne__, single, itertools.chain(*found)))
    return figures
