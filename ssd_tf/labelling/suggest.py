"""Choosing the texts that are most worth labelling next.

A word is worth the model's doubt about its tag, times the square root of how many texts have it.
A text is worth the sum over its distinct words, divided by what it costs to label. Once a text is
picked its words are worth less in all others, which keeps a batch varied. Fragments and near
copies of a picked or labelled text come last.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set

from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.tagging import decoding
from seqtag.tagging.tagger import TARGET, Tagger
from seqtag.text.arguments import as_document, as_sentence, each_sentence, numbered
from seqtag.text.corpus import documents_of
from seqtag.text.document import EVERYTHING, Document
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Language, Splitting
from ssd_tf.labelling import suggest_pool
from ssd_tf.labelling.suggest_exclusion import Excluded, NearCopies, words
from ssd_tf.labelling.suggest_pool import is_fragment, tokens_of

COUNT, MAX_TOKENS, SAMPLE = 100, 100, 20_000
_OVERHEAD = 3  # What it costs to open a text, in tokens.
_REPEAT = 0.2  # The share of its worth that a word keeps each time that it is picked.

Texts = Iterable[str | Document | Sentence]


def suggest(
    texts: Texts,
    tagger: Tagger | None = None,
    *,
    count: int = COUNT,
    exclude: Texts = (),
    max_tokens: int = MAX_TOKENS,
    sample: int = SAMPLE,
    seed: int = 0,
    labels: str = TARGET,
    language: Language = None,
    progress: OnProgress = ignore,
) -> list[Document]:
    """The `count` texts most worth labelling, the best first, with the tagger's guesses.

    Each has the id and fields of its document, and `text_start` says where it starts in that.

    Args:
        texts: Strings, documents or sentences. They are read once, as a stream.
        tagger: The model so far. With none, the texts are picked for their variety alone.
        exclude: Texts that are labelled already, in the same forms.
        max_tokens: A longer document is offered by the sentence.
        sample: The most texts to choose among, which bounds time and memory. At least `count` are.
        seed: It draws that sample, and breaks ties.
        labels: Which of the tagger's label sets to use.
        language: How raw text is split. By default, by the tagger's rules.
        progress: Called as the tagger reads the texts.

    Example:
        >>> texts = ["Ada left Oslo", "Ada Lee sang", "Ida met Kim in Pune"]
        >>> picks = ssd_tf.suggest(texts, tagger, count=1, exclude=["Ada left Oslo."])
        >>> [(pick.id, pick.text) for pick in picks]
        [(3, 'Ida met Kim in Pune')]
    """
    for name, value in ("count", count), ("max_tokens", max_tokens), ("sample", sample):
        if value < 1:
            raise UserError(f"`{name}` must be at least 1, not {value}.")
    if tagger is not None:
        tagger.tag_set(labels)  # A wrong name is refused before the texts are read.
    splitting = tagger.splitting if tagger else None
    if language:
        splitting = (splitting or Splitting()).with_language(language)
    excluded = Excluded(s.tokens for d in _documents(exclude, splitting) for s in d.tokenised)
    pool = suggest_pool.texts(_documents(texts, splitting), max_tokens)
    offered = suggest_pool.sample(pool, max(sample, count), excluded, seed)
    tokens = list(map(tokens_of, offered))
    if tagger is None:
        doubts = _novelties(tokens, excluded)
    else:
        doubts = _doubts(offered, tagger, labels, progress)
    order = _best_first(tokens, doubts, excluded.words)
    picked = [offered[i] for i in itertools.islice(order, count)]
    return list(tagger.predict(picked, labels=labels, language=splitting)) if tagger else picked


def _documents(texts: Texts, splitting: Splitting | None) -> Iterator[Document]:
    """Each with its id and its tokens, and no entities. With no rules, any tokens it has stay."""
    checked = (
        as_sentence(item) if isinstance(item, Sentence) else as_document(item, number)
        for number, item in enumerate(each_sentence(texts), 1)
    )
    for number, document in enumerate(documents_of(checked), 1):
        if splitting or not document.tokenised:
            document = document.split(splitting or Splitting())
        yield numbered(document, number).changed(entities=[], gaps=(EVERYTHING,), predicted=False)


def _novelties(texts: Iterable[list[str]], excluded: Excluded) -> Iterator[list[float]]:
    """With no model, every word is in doubt until it has been labelled."""
    labelled = Counter(word for sentence in excluded.words for word in sentence)
    return ([_REPEAT ** labelled[word] for word in words(tokens)] for tokens in texts)


def _doubts(
    texts: Sequence[Document], tagger: Tagger, labels: str, progress: OnProgress
) -> Iterator[list[float]]:
    """For each token of each text, the probability that its likeliest tag is wrong."""
    scored = tagger.tag_scores((s for text in texts for s in text.tokenised), labels=labels)
    for done, text in enumerate(texts, 1):
        doubts: list[float] = []
        for scores in itertools.islice(scored, len(text.tokenised)):
            if len(scores.emissions):
                doubts += (1 - decoding.marginals(scores).max(axis=1)).tolist()
        if done % 100 == 0 or done == len(texts):
            progress(Progress("Weighing texts", done, len(texts)))
        yield doubts


def _best_first(
    texts: Sequence[list[str]], doubts: Iterable[Sequence[float]], labelled: Iterable[Set[str]]
) -> Iterator[int]:
    """The numbers of `texts`, each the best one given those before it and those `labelled`."""
    doubted: list[dict[str, float]] = []
    for tokens, own in zip(texts, doubts, strict=True):
        pairs = sorted(zip(words(tokens), own, strict=True))
        doubted.append(dict(pairs))  # Of a word that is repeated, the highest doubt stays.
    counts = Counter(word for each in doubted for word in each)
    worth = {word: math.sqrt(n) for word, n in counts.items()}
    last = list(map(is_fragment, texts))
    taken = NearCopies(labelled)

    def place(i: int) -> tuple[bool, float, int]:
        gain = sum(doubt * worth[word] for word, doubt in doubted[i].items())
        return last[i], -gain / (len(texts[i]) + _OVERHEAD), i

    queue = sorted(map(place, range(len(texts))))
    while queue:  # A text's worth only falls, so the first needs weighing again and the rest wait.
        i = queue[0][-1]
        if (now := place(i)) == queue[0] and not last[i] and doubted[i].keys() in taken:
            last[i], now = True, (True, *now[1:])
        if now != queue[0]:
            heapq.heapreplace(queue, now)
            continue
        heapq.heappop(queue)
        yield i
        taken.add(doubted[i].keys())
        for word in doubted[i]:
            worth[word] *= _REPEAT
