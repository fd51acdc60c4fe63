"""The peers at work. This runs in their environment, and imports none of our packages.

Each gets its input ready before the clock starts. Ours is timed from lists of tokens.
"""

from __future__ import annotations

import os
import random
import time
from typing import Any

import numpy as np

from benchmarks.isolate import Figures, seconds

Pairs = list[tuple[list[str], list[str]]]  # Each sentence's tokens and IOB2 tags.


def flair_tagger(train: Pairs, text: Pairs, characters: bool, batch: int, steps: int) -> Figures:
    """Tokens a second of a BiLSTM-CRF with 100 units, in the steps of Flair's own trainer."""
    import torch
    from flair import embeddings
    from flair.data import Dictionary, Sentence, get_spans_from_bio
    from flair.models import SequenceTagger

    def dictionary(items: set[str], unknown: bool = True) -> Any:
        result = Dictionary(add_unk=unknown)
        for item in sorted(items):
            result.add_item(item)
        return result

    def labelled(tokens: list[str], tags: list[str]) -> Any:
        sentence = Sentence(tokens)
        for indices, _, label in get_spans_from_bio(tags):
            sentence[indices[0] : indices[-1] + 1].add_label("ner", label)
        return sentence

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    words = {token for tokens, _ in train for token in tokens}
    inputs = [embeddings.OneHotEmbeddings(dictionary(words), embedding_length=100)]
    if characters:
        inputs.append(embeddings.CharacterEmbeddings(dictionary(set("".join(words)))))
    labels = dictionary({tag[2:] for _, tags in train for tag in tags if tag != "O"}, False)
    labels.span_labels = True
    model = SequenceTagger(
        embeddings.StackedEmbeddings(inputs),
        labels,
        "ner",
        hidden_size=100,
        tag_format="BIO",
        reproject_embeddings=False,
    )
    optimizer, shuffled = torch.optim.SGD(model.parameters(), 0.1), random.Random(0)

    def step(sentences: list[Any]) -> None:
        optimizer.zero_grad()
        model.forward_loss(sentences)[0].backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()

    batches = [[labelled(*pair) for pair in shuffled.sample(train, batch)] for _ in range(steps)]
    model.train()
    step(batches.pop())
    training = seconds(lambda: list(map(step, batches)))
    model.eval()

    def tagging(size: int) -> float:
        sentences = [Sentence(tokens) for tokens, _ in text]
        return seconds(lambda: model.predict(sentences, mini_batch_size=size))

    return {
        "training": sum(len(sentence) for some in batches for sentence in some) / training,
        "tagging": sum(len(tokens) for tokens, _ in text) / min(tagging(32), tagging(256)),
    }


def spacy_ner(
    train: Pairs,
    dev: Pairs,
    test: Pairs,
    epochs: int,
    batch: int = 32,
    language: str = "en",
    folder: str | None = None,
    seed: int = 0,
) -> Figures:
    """spaCy's default NER model with no vectors, kept at its best epoch on dev, in any `folder`."""
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(seed)
    nlp = spacy.blank(language)
    ner: Any = nlp.add_pipe("ner")

    def examples(pairs: Pairs) -> list[Any]:
        return [Example(Doc(nlp.vocab, w), Doc(nlp.vocab, w, ents=tags)) for w, tags in pairs]

    data, best, training = examples(train), (-1.0, b""), 0.0
    optimizer, shuffled = nlp.initialize(lambda: data), random.Random(seed)
    for _ in range(epochs):
        shuffled.shuffle(data)
        started = time.perf_counter()
        for some in spacy.util.minibatch(data, batch):
            nlp.update(some, drop=0.1, sgd=optimizer)
        training += time.perf_counter() - started
        best = max(best, (nlp.evaluate(examples(dev))["ents_f"], ner.to_bytes()))
    ner.from_bytes(best[1])
    if folder:
        nlp.to_disk(folder)
    tokens, documents = sum(len(w) for w, _ in train), [Doc(nlp.vocab, w) for w, _ in train]
    return {
        "training": epochs * tokens / training,
        "tagging": tokens / seconds(lambda: list(nlp.pipe(documents, batch_size=256))),
        "f1": 100 * nlp.evaluate(examples(test))["ents_f"],
    }


def spacy_tagging(folder: str, text: list[list[str]]) -> Figures:
    """Tokens a second of a saved pipeline."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(folder)

    def tagging() -> float:
        documents = [Doc(nlp.vocab, words) for words in text]
        return seconds(lambda: list(nlp.pipe(documents, batch_size=256)))

    return {"tagging": sum(map(len, text)) / min(tagging(), tagging())}


def hmmlearn_hmm(words: list[list[int]], parameters: str) -> Figures:
    """Tokens a second of one EM iteration, and of Viterbi in the faster of its two modes."""
    from hmmlearn.hmm import CategoricalHMM

    saved, lengths = np.load(parameters), list(map(len, words))
    column = np.concatenate(words)[:, None]

    def model(implementation: str) -> Any:
        result = CategoricalHMM(
            len(saved["start"]), n_iter=1, init_params="", implementation=implementation
        )
        result.startprob_, result.transmat_ = saved["start"], saved["transitions"]
        result.emissionprob_, result.n_features = saved["emissions"], saved["emissions"].shape[1]
        return result

    few = lengths[: len(lengths) // 5]
    decoding = min(
        seconds(lambda mode=mode: model(mode).decode(column[: sum(few)], few))  # type: ignore[misc]
        for mode in ("scaling", "log")
    )
    learner = model("scaling")
    return {
        "iteration": len(column) / seconds(lambda: learner.fit(column, lengths)),
        "viterbi": sum(few) / decoding,
        "log_likelihood": learner.monitor_.history[0],
    }
