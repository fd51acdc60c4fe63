"""The hidden Markov model, and the EM loop that the DDN shares."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ddn.config import FeatureConfig
from ddn.em import estep, initialise, shards, stepwise
from ddn.em.blocks import Block, make_blocks
from ddn.em.estep import Expected
from ddn.em.initialise import Counts
from ddn.em.lexicon import Lexicon
from ddn.em.shards import EStep
from ddn.em.states import Infer, Sentences, States, tokens_of
from seqtag.system.errors import UserError
from seqtag.text.sentence import Tokens

_Self = TypeVar("_Self", bound="HMM")

_FLOOR = 1e-10  # The least count, so that an unused state or an unseen word is never 0 / 0.


@dataclass(eq=False, repr=False)  # As an estimator, it hashes by identity and has its own repr.
class HMM(States, BaseEstimator):
    """Hidden states of words, learned by Baum-Welch (Huang and Yates, 2009).

    Args:
        n_states: The number of states.
        n_iter: The most EM iterations. Each is one pass over the sentences.
        em_steps: M-steps in each pass but the first, and at most one for each 100,000 tokens. More
            than one is stepwise EM, which gets further, but whose likelihood can fall.
        tol: Stop when an M-step changes a token's log-likelihood by less. None never stops early.
        init: "random", or "tags" to share the states out among the tags, if `fit` is given any.
        min_count: Words seen less often are rare.
        word_classes: Tell rare words apart by shape and ending, instead of giving them one id.
        smoothing: Added to every expected count.
        dtype: The precision of inference, "float32" or "float64".
        random_state: A seed, as in scikit-learn.
        n_jobs: Threads for the E-step, as in scikit-learn. Results agree to rounding.
        scheduler: The address of a Dask scheduler, whose workers then run the E-step of `fit`.

    Attributes:
        words_: The vocabulary.
        start_: P(Y_1). [states]
        transitions_: P(Y_t+1 | Y_t), a row for each Y_t. [states, states]
        emissions_: P(X_t | Y_t), a row for each Y_t. [states, words]
        log_likelihoods_: Of the training data, as each iteration's E-steps found it.

    Example:
        >>> model = ddn.HMM(2, min_count=1, random_state=0).fit([["the", "cat"], ["a", "dog"]])
        >>> model.transitions_.shape
        (2, 2)
    """

    n_states: int = FeatureConfig.n_states
    n_iter: int = FeatureConfig.n_iter
    _: KW_ONLY
    em_steps: int = 1
    tol: float | None = FeatureConfig.tol
    init: str = FeatureConfig.init
    min_count: int = FeatureConfig.min_count
    word_classes: bool = FeatureConfig.word_classes
    smoothing: float = FeatureConfig.smoothing
    dtype: str = "float32"
    random_state: Any = None
    n_jobs: int | None = None
    scheduler: str | None = None
    _running: Counts | None = field(default=None, init=False)  # Only stepwise EM keeps them.

    def fit(
        self: _Self,
        sentences: Sentences,
        tags: Sequence[Sequence[str]] | None = None,
        unlabelled: Sentences = (),
    ) -> _Self:
        """Learns from `sentences`, their `tags` if any, and more `unlabelled` sentences.

        Example:
            >>> model = ddn.HMM(2, n_iter=3, tol=None).fit([["the", "cat"]], unlabelled=[["a"]])
            >>> len(model.log_likelihoods_)
            3
        """
        for _ in self._iterate(sentences, tags, unlabelled):
            pass
        return self

    def fit_transform(
        self,
        sentences: Sentences,
        tags: Sequence[Sequence[str]] | None = None,
        unlabelled: Sentences = (),
    ) -> list[list[int]]:
        """`fit`, then `transform` of `sentences`.

        Example:
            >>> ddn.HMM(n_states=1).fit_transform([["the", "cat"], ["dogs"]])
            [[0, 0], [0]]
        """
        sentences = tokens_of(sentences)
        return self.fit(sentences, tags, unlabelled).transform(sentences)

    def score(self, sentences: Sentences, tags: None = None) -> float:
        """The log-likelihood of the words of `sentences`.

        Example:
            >>> model = ddn.HMM(2, min_count=1, random_state=0).fit([["the", "cat"], ["a", "dog"]])
            >>> bool(model.score([["the", "dog"]]) > model.score([["unseen", "words"]]))
            True
        """
        return self._expect(self._blocks(tokens_of(sentences))).log_likelihood

    def _iterate(
        self,
        sentences: Sentences,
        tags: Sequence[Sequence[str]] | None,
        unlabelled: Sentences,
        resume: Mapping[str, np.ndarray] | None = None,
    ) -> Iterator[float]:
        """EM, from the start or from an earlier `_state`. Yields a token's log-likelihood."""
        blocks = self._prepare(tokens_of(sentences), tags, tokens_of(unlabelled))
        if resume is not None:
            self._restore(resume)
        tokens = sum(block.words.size for block in blocks)
        for log_likelihood in self._passes(blocks, resume):
            self.log_likelihoods_.append(log_likelihood)
            yield log_likelihood / tokens

    def _passes(
        self, blocks: Sequence[Block], resume: Mapping[str, np.ndarray] | None
    ) -> Iterator[float]:
        """The iterations that are left, and the log-likelihood of each."""
        split = stepwise.split(blocks, self.em_steps)
        least_change = (self.tol or 0) * len(split) * sum(block.words.size for block in blocks)
        with (
            shards.on_cluster(split, self.scheduler)
            if self.scheduler
            else contextlib.nullcontext([shards.on_threads(part, self.n_jobs) for part in split])
        ) as parts:
            while len(self.log_likelihoods_) < self.n_iter and not self._converged(least_change):
                log_likelihood, examples = self._pass(parts)
                self._maximise_labels(examples)
                yield log_likelihood

    def _pass(self, parts: Sequence[EStep]) -> tuple[float, list[np.ndarray]]:
        """Updates the X and Y layers. Returns the log-likelihood, and the Z layer's examples."""
        if self._running is None:
            counts, total, examples = estep.merged(expect(self._model) for expect in parts)
            self._running = counts if len(parts) > 1 else None
            self._maximise(counts)
            return total, examples
        total, examples = 0.0, []
        for expect in parts:
            found = expect(self._model)
            stepwise.blend(self._running, found.counts)
            self._maximise(self._running)
            total, examples = total + found.log_likelihood, examples + found.examples
        return total, examples

    def _converged(self, least_change: float) -> bool:
        history = self.log_likelihoods_
        return len(history) > 1 and abs(history[-1] - history[-2]) < least_change

    def _prepare(
        self, sentences: list[Tokens], tags: Sequence[Sequence[str]] | None, more: list[Tokens]
    ) -> list[Block]:
        """Checks the settings, builds the vocabulary, and sets the starting parameters."""
        settings = self.get_params() | {"tol": self.tol or 0}
        FeatureConfig(
            **{name: settings[name] for name in FeatureConfig.names() if name in settings}
        )
        if self.dtype not in ("float32", "float64"):
            raise UserError(f"`dtype` must be float32 or float64, not {self.dtype!r}.")
        if tags is not None and list(map(len, tags)) != list(map(len, sentences)):
            raise UserError("There must be one list of tags for each sentence, and a tag a token.")
        if tags is None or not any(tags):
            sentences, tags, more = [], [], sentences + more
        self.lexicon_ = Lexicon.of(sentences + more, self.min_count, self.word_classes)
        ids = {tag: i for i, tag in enumerate(sorted({tag for each in tags for tag in each}))}
        tag_ids = [[ids[tag] for tag in each] for each in tags]
        labelled = make_blocks(self.lexicon_.encode(sentences), tag_ids)
        blocks = labelled + make_blocks(self.lexicon_.encode(more))
        if not blocks:
            raise UserError("There are no tokens to learn from.")
        words = np.concatenate([block.words.ravel() for block in blocks])
        frequencies = np.bincount(words, minlength=len(self.lexicon_)).astype(float)
        random = check_random_state(self.random_state)
        if self.init == "tags" and labelled:
            start = initialise.from_tags(frequencies, self.n_states, labelled, len(ids), random)
        else:
            start = initialise.at_random(frequencies, self.n_states, random)
        self._prepare_labels(labelled, len(ids))
        self._maximise(start)
        self.log_likelihoods_ = []
        self._running = None
        return blocks

    def _prepare_labels(self, labelled: list[Block], tags: int) -> None:
        """A hook for the DDN."""

    def _maximise_labels(self, examples: list[np.ndarray]) -> None:
        """A hook for the DDN."""

    def _expect(self, blocks: Sequence[Block]) -> Expected:
        """The E-step, on this machine."""
        return shards.on_threads(blocks, self.n_jobs)(self._model)

    def _maximise(self, counts: Counts) -> None:
        """The M-step of the X and Y layers."""

        def normalised(values: np.ndarray, axis: int) -> np.ndarray:
            values = values + max(self.smoothing, _FLOOR)
            values /= values.sum(axis=axis, keepdims=True)
            return values

        self._set(
            normalised(counts.start, 0),
            normalised(counts.transitions, 1),
            normalised(counts.emissions, 0).T,
        )

    def _state(self) -> dict[str, np.ndarray]:
        running = self._running._asdict() if self._running else {}
        return super()._state() | {f"running/{name}": counts for name, counts in running.items()}

    def _restore(self, state: Mapping[str, np.ndarray]) -> None:
        super()._restore(state)
        if "running/start" in state:
            self._running = Counts(*(state[f"running/{name}"].copy() for name in Counts._fields))

    def _blocks(self, sentences: list[Tokens]) -> list[Block]:
        check_is_fitted(self)
        return super()._blocks(sentences)

    def _each(self, infer: Infer, blocks: Sequence[Block]) -> Iterable[np.ndarray]:
        return shards.in_threads(infer, blocks, self.n_jobs)
