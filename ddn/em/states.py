"""A learned chain of hidden states, and what it says of sentences.

An exported model uses it, so it needs only NumPy until Viterbi states are asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ddn.em import inference
from ddn.em.blocks import Block, by_sentence, make_blocks
from ddn.em.lexicon import Lexicon
from seqtag.text.arguments import as_tokens, each_sentence
from seqtag.text.sentence import Sentence, Tokens

if TYPE_CHECKING:
    from ddn.em.label_layer import LabelLayer

Sentences = Iterable[Sentence | Tokens]
Infer = Callable[[Block], np.ndarray]


class Parameters(NamedTuple):
    """A model as inference needs it.

    Attributes:
        by_word: P(X | Y) over its largest value, which keeps products within float32. [words, S]
        log_peaks: The log of that largest value. [words]
    """

    start: np.ndarray
    transitions: np.ndarray
    by_word: np.ndarray
    log_peaks: np.ndarray
    labels: LabelLayer | None = None

    def evidence(self, block: Block) -> np.ndarray:
        """The probability of what each token shows, under each state. [T, B, S]"""
        evidence = np.take(self.by_word, block.words, axis=0)
        if block.tags is not None and self.labels is not None:
            evidence *= self.labels.factor(block.words, block.tags, evidence.dtype)
        return evidence


class States:
    """All of an `HMM` but its learning. Without labels, every state model infers in this way."""

    n_states: int
    lexicon_: Lexicon
    log_likelihoods_: list[float]
    dtype = "float32"
    _labels: LabelLayer | None = None  # Only a DDN has one.
    _prior: np.ndarray | None = None

    @staticmethod
    def _restored(lexicon: Lexicon, state: Mapping[str, np.ndarray]) -> States:
        """Those of the model that had this `_state`."""
        states = States()
        states.lexicon_, states.n_states = lexicon, len(state["start"])
        states._restore(state)
        return states

    def _restricted(self, words: Container[str]) -> States:
        """The states with only those of their words. Each other's probability goes to its class."""
        lexicon = self.lexicon_.restricted(words)
        by_word = np.zeros((len(lexicon), self.n_states), self.emissions_.dtype)
        np.add.at(by_word, lexicon.encode([self.words_])[0], self.emissions_.T)
        return States._restored(lexicon, self._state() | {"emissions": by_word.T})

    @property
    def words_(self) -> list[str]:
        return self.lexicon_.words

    def transform(self, sentences: Sentences) -> list[list[int]]:
        """Each sentence's Viterbi states, found without any labels.

        Example:
            >>> model = ddn.HMM(2, min_count=1, random_state=0).fit([["the", "cat"], ["a", "dog"]])
            >>> [len(states) for states in model.transform([["the", "old", "dog"], ["a"]])]
            [3, 1]
        """
        paths = self._infer(sentences, self._viterbi, np.empty(0, int))
        return [path.tolist() for path in paths]

    def predict_proba(self, sentences: Sentences) -> list[np.ndarray]:
        """Each sentence's posterior probabilities. [tokens, states]

        Example:
            >>> model = ddn.HMM(2, min_count=1, random_state=0).fit([["the", "cat"], ["a", "dog"]])
            >>> model.predict_proba([["the", "old", "dog"]])[0].shape
            (3, 2)
        """
        empty = np.empty((0, self.n_states))
        return self._infer(sentences, self._posteriors, empty)

    def _word_posteriors(self, sentences: Sentences) -> list[np.ndarray]:
        """P(Y | X) for each token's word alone, with the chain's long-run share of each state."""
        return list(map(self._alone, self.lexicon_.encode(tokens_of(sentences))))

    def _both_posteriors(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Every token's `predict_proba` beside its `_word_posteriors`. [tokens, 2 * states]"""
        words, empty = self.lexicon_.encode(sentences), np.empty((0, self.n_states))
        blocks = make_blocks(words)
        within = by_sentence(blocks, self._each(self._posteriors, blocks), len(words), empty)
        alone = self._alone([word for sentence in words for word in sentence])
        return np.hstack([np.concatenate(within), alone], dtype=np.float32)

    def _alone(self, words: list[int]) -> np.ndarray:
        if self._prior is None:
            self._prior = self.start_ @ np.linalg.matrix_power(self.transitions_, 64)
        joint = self._model.by_word[words] * self._prior
        joint /= joint.sum(axis=1, keepdims=True)
        return joint

    def _set(self, start: np.ndarray, transitions: np.ndarray, emissions: np.ndarray) -> None:
        self.start_, self.transitions_, self.emissions_ = start, transitions, emissions
        peaks = emissions.max(axis=0)
        by_word = np.divide(
            emissions.T, peaks[:, None], out=np.empty(emissions.T.shape, self.dtype)
        )
        chain = start.astype(self.dtype), transitions.astype(self.dtype)
        self._model = Parameters(*chain, by_word, np.log(peaks), self._labels)
        self._prior = None

    def _state(self) -> dict[str, np.ndarray]:
        """All that has been learned. Tagging needs no name that has a slash."""
        return {
            "start": self.start_,
            "transitions": self.transitions_,
            "emissions": np.ascontiguousarray(self.emissions_),
            "log_likelihoods": np.array(self.log_likelihoods_),
        }

    def _restore(self, state: Mapping[str, np.ndarray]) -> None:
        self._set(state["start"], state["transitions"], state["emissions"])
        self.log_likelihoods_ = state["log_likelihoods"].tolist()

    def _blocks(self, sentences: list[Tokens]) -> list[Block]:
        return make_blocks(self.lexicon_.encode(sentences))

    def _each(self, infer: Infer, blocks: Sequence[Block]) -> Iterable[np.ndarray]:
        return map(infer, blocks)

    def _infer(self, sentences: Sentences, infer: Infer, empty: np.ndarray) -> list[np.ndarray]:
        tokens = tokens_of(sentences)
        blocks = self._blocks(tokens)
        return by_sentence(blocks, self._each(infer, blocks), len(tokens), empty)

    def _viterbi(self, block: Block) -> np.ndarray:
        from ddn.em import kernels

        model = self._model
        return kernels.viterbi(model.start, model.transitions, model.by_word, block.words)

    def _posteriors(self, block: Block) -> np.ndarray:
        model = self._model
        return inference.posteriors(model.start, model.transitions, model.evidence(block))


def tokens_of(sentences: Sentences) -> list[Tokens]:
    """Each sentence's checked tokens."""
    return list(map(as_tokens, each_sentence(sentences)))
