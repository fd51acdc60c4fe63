"""Fine-tuning an encoder with transformers. This runs in the peers' environment.

The recipe is the usual one: a linear layer on each word's first piece, AdamW at 5e-5 with linear
decay, and the epoch that is best on dev. Batches hold sentences of similar length, so that no time
is lost on padding. A processor that has bfloat16 uses mixed precision, which is far faster there.
"""

from __future__ import annotations

import copy
import ctypes
import json
import math
import os
import random
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.isolate import Figures, seconds
from benchmarks.peers import Pairs

_RATE, _BATCH, _EPOCHS = 5e-5, 16, 3
_TARGET_BATCH, _TARGET_EPOCHS = 8, 10  # A small target needs more passes to make enough steps.
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From malloc.h.


def tagger(
    encoder: str, seed: int, cache: str, source: Pairs, target: Pairs, dev: Pairs, test: Pairs
) -> dict[str, Any]:
    """The tags of `test` after tuning on any `source` and then on `target`, and the CPU time.

    The source's model is trained once for each encoder, at seed 0. Its time counts in every run.
    """
    import torch

    _keep_freed_memory()
    file = Path(cache, f"fine-tuned-{Path(encoder).name}.pt")
    if source and not file.exists():
        started, first = time.process_time(), Model(encoder, source, 0)
        first.fit(source, _BATCH, _EPOCHS)
        state = first.network.state_dict()
        torch.save([state, first.tags, time.process_time() - started], file.with_suffix(".part"))
        file.with_suffix(".part").rename(file)
    started, model, seconds = time.process_time(), Model(encoder, [*target, *dev], seed), 0.0
    if source:
        state, tags, seconds = torch.load(file, weights_only=True)
        model.start_from(state, tags)
    dev_f1 = model.fit(
        target, *((_TARGET_BATCH, _TARGET_EPOCHS) if source else (_BATCH, _EPOCHS)), dev
    )
    seconds += time.process_time() - started
    facts = {"dev_f1": dev_f1, "cpu_seconds": round(seconds, 1), "bfloat16": model.bfloat16}
    return {"predicted": model.tag(test), **facts}


def on_target(encoder: str, target: Pairs, folder: str, seed: int = 0) -> Figures:
    """The CPU seconds of tuning on a small target alone, with no score. It saves the model."""
    _keep_freed_memory()
    model = Model(encoder, target, seed)
    model.fit(target, _TARGET_BATCH, _TARGET_EPOCHS)
    model.save(folder)
    return {"cpu_seconds": time.process_time()}


def saved(folder: str, test: Pairs, int8: bool) -> Figures:
    """The F1 of what `on_target` saved, and its tokens a second after the first tenth of `test`."""
    _keep_freed_memory()
    model = Model.load(folder)
    if int8:
        model.quantise(folder, test[:2])
    warming, timed = test[: len(test) // 10], test[len(test) // 10 :]
    found = model.tag(warming)
    taken = seconds(lambda: found.extend(model.tag(timed)))
    return {"tagging": sum(len(tokens) for tokens, _ in timed) / taken, "f1": _f1(test, found)}


def _keep_freed_memory() -> None:
    # Each step frees and asks again for hundreds of megabytes. Were glibc to give them back, page
    # faults would take a third of the time on a virtual machine, and flatter our own.
    ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
    ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, -1)


class Model:
    """An encoder under a linear layer, for the types of the `labelled` sentences."""

    def __init__(self, encoder: str, labelled: Pairs, seed: int) -> None:
        import torch
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        torch.manual_seed(seed)
        self._random, self.bfloat16 = random.Random(seed), torch.cpu._is_avx512_bf16_supported()
        types = sorted({tag[2:] for _, tags in labelled for tag in tags} - {""})
        self.tags = ["O", *(f"{prefix}-{name}" for name in types for prefix in "BI")]
        self._tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
        self.network = AutoModelForTokenClassification.from_pretrained(
            encoder, num_labels=len(self.tags)
        )

    def save(self, folder: str) -> None:
        """Writes it as transformers does, with its tags."""
        self.network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        Path(folder, "tags.json").write_text(json.dumps(self.tags))

    @classmethod
    def load(cls, folder: str) -> Model:
        """The one that was saved there."""
        return cls(folder, [([], json.loads(Path(folder, "tags.json").read_text()))], 0)

    def quantise(self, folder: str, sample: Pairs) -> None:
        """From now on it runs in ONNX Runtime, with that library's fusions and dynamic int8."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnx
        import onnxruntime
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model

        encoded, config = self._encode(sample)[0], self.network.eval().config
        inputs = {name: encoded[name] for name in ("input_ids", "attention_mask")}  # In its order.
        plain, fused, int8 = (f"{folder}/{name}.onnx" for name in ("plain", "fused", "int8"))
        axes = {name: {0: "batch", 1: "pieces"} for name in (*inputs, "logits")}
        names = {"input_names": list(inputs), "output_names": ["logits"], "dynamic_axes": axes}
        torch.onnx.export(self.network, (inputs,), plain, **names, opset_version=17, dynamo=False)
        sizes = config.num_attention_heads, config.hidden_size
        optimize_model(plain, "bert", *sizes).save_model_to_file(fused)
        floats = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, int8, per_channel=True, reduce_range=True, extra_options=floats)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(int8, options)

        def run(**given: Any) -> Any:
            [logits] = session.run(None, {name: given[name].numpy() for name in inputs})
            return SimpleNamespace(logits=logits)

        vars(self)["_run"] = run

    def start_from(self, state: dict[str, Any], tags: list[str]) -> None:
        """Takes the source's weights. Tags of the same name keep their output weights too."""
        own = self.network.state_dict()
        for name in ("classifier.weight", "classifier.bias"):
            for i, tag in enumerate(self.tags):
                if tag in tags:
                    own[name][i] = state[name][tags.index(tag)]
            state[name] = own[name]
        self.network.load_state_dict(state)

    def fit(self, train: Pairs, size: int, epochs: int, dev: Pairs | None = None) -> float | None:
        """Returns the best epoch's F1 on any `dev`, and keeps that epoch."""
        import torch
        from transformers import get_linear_schedule_with_warmup

        optimiser = torch.optim.AdamW(self.network.parameters(), _RATE, fused=True)
        steps = epochs * math.ceil(len(train) / size)
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
        best, kept = None, None
        for _ in range(epochs):
            self.network.train()
            order = sorted(train, key=lambda pair: len(pair[0]) + 4 * self._random.random())
            batches = [order[i : i + size] for i in range(0, len(order), size)]
            for batch in self._random.sample(batches, len(batches)):
                inputs, firsts = self._encode(batch)
                labels = torch.full_like(inputs["input_ids"], -100)
                for row, (_, tags) in enumerate(batch):
                    for word, piece in firsts[row].items():
                        labels[row, piece] = self.tags.index(tags[word])
                self._run(**inputs, labels=labels).loss.backward()
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            if dev and (f1 := _f1(dev, self.tag(dev))) >= (best or 0):
                best, kept = f1, copy.deepcopy(self.network.state_dict())
        if kept:
            self.network.load_state_dict(kept)
        return best

    def tag(self, sentences: Pairs) -> list[list[str]]:
        """The likeliest tag of each word. A word with no piece gets O."""
        import torch

        self.network.eval()
        found = [["O"] * len(tokens) for tokens, _ in sentences]
        order = sorted(range(len(sentences)), key=lambda i: len(found[i]))
        for rows in (order[i : i + _BATCH] for i in range(0, len(order), _BATCH)):
            inputs, firsts = self._encode([sentences[i] for i in rows])
            with torch.inference_mode():
                best = self._run(**inputs).logits.argmax(-1).tolist()
            for row, pieces, ids in zip(rows, firsts, best, strict=True):
                for word, piece in pieces.items():
                    found[row][word] = self.tags[ids[piece]]
        return found

    def _run(self, **inputs: Any) -> Any:
        import torch

        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            return self.network(**inputs)

    def _encode(self, batch: Pairs) -> tuple[Any, list[dict[int, int]]]:
        """The batch's tensors, and in each sentence the place of each word's first piece."""
        words = [tokens for tokens, _ in batch]
        inputs = self._tokenizer(
            words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        owners = (reversed(list(enumerate(inputs.word_ids(i)))) for i in range(len(batch)))
        return inputs, [{word: i for i, word in each if word is not None} for each in owners]


def _f1(gold: Pairs, predicted: list[list[str]]) -> float:
    from seqeval.metrics import f1_score

    return float(100 * f1_score([tags for _, tags in gold], predicted, zero_division=0))
