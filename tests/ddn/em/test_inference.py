import itertools

import numpy as np
import pytest
from scipy.special import softmax

import ddn
from ddn.em import inference, kernels
from ddn.em.blocks import make_blocks

SENTENCES = [list("abca"), list("bb"), list("c"), list("cabb")]
TAGS = [list("XYZX"), list("YY"), list("Z"), list("XZYY")]


def blocks_of(model, tags):
    ids = tags and [["XYZ".index(tag) for tag in row] for row in tags]
    return make_blocks(model.lexicon_.encode(SENTENCES), ids)


def plain_viterbi(start, transitions, evidence):
    """The most probable states. [T, B]"""
    best = [np.log(start * evidence[0])]
    for seen in evidence[1:]:
        best.append((best[-1][:, :, None] + np.log(transitions)).max(axis=1) + np.log(seen))
    path = [best.pop().argmax(axis=1)]
    for before in reversed(best):
        path.append((before + np.log(transitions.T[path[-1]])).argmax(axis=1))
    return np.array(path[::-1])


def plain_counts(start, transitions, evidence):
    """Each token's posteriors [T, B, S], the expected transitions, and the log-likelihood."""
    alpha, beta = [start * evidence[0]], [np.ones_like(evidence[0])]
    for forward, backward in zip(evidence[1:], evidence[:0:-1], strict=True):
        alpha.append(alpha[-1] @ transitions * forward)
        beta.insert(0, (backward * beta[0]) @ transitions.T)
    total = alpha[-1].sum(axis=1, keepdims=True)
    alpha, beta = np.array(alpha) / total, np.array(beta)
    pairs = np.einsum("tbx,xy,tby->xy", alpha[:-1], transitions, evidence[1:] * beta[1:])
    return alpha * beta, pairs, np.log(total).sum()


def joint_table(model, words, tags):
    """P(words, states), times the label layer's factors, for every path: the paper's Figure 1."""
    table = {}
    for path in itertools.product(range(model.n_states), repeat=len(words)):
        chance = model.start_[path[0]] * model.emissions_[path, words].prod()
        chance *= model.transitions_[path[:-1], path[1:]].prod()
        for t in range(0 if tags is None else len(tags)):
            # The rows of W: 4 previous tags, 4 next tags, words a to c, the states, and the bias.
            before, after = [3, *tags, 3][t], [3, *tags, 3][t + 2]
            rows = [before, 4 + after, 8 + words[t] - 2, 11 + path[t], -1]
            chance *= softmax(model._labels.weights[rows].sum(axis=0))[tags[t]]
        table[path] = chance
    return table


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_posteriors_counts_and_paths_match_enumeration(labelled, seed):
    model = ddn.DDN(3, 1, init="random", min_count=1, dtype="float64", random_state=seed)
    model.fit(SENTENCES, TAGS)
    model._labels.weights = np.random.default_rng(seed).normal(size=(15, 3))
    blocks, examples = blocks_of(model, TAGS if labelled else None), []
    start, pairs, emissions, total = np.zeros(3), np.zeros((3, 3)), np.zeros((5, 3)), 0
    for block in blocks:
        arguments = (*model._model[:2], model._model.evidence(block))
        found, best = inference.posteriors(*arguments), plain_viterbi(*arguments)
        examples += [model._labels.examples(block.words, block.tags, best)] if labelled else []
        for b, words in enumerate(block.words.T):
            table = joint_table(model, words, list(block.tags[:, b]) if labelled else None)
            evidence, marginals = sum(table.values()), np.zeros((len(words), 3))
            for path, chance in table.items():
                marginals[range(len(path)), path] += chance / evidence
                for pair in itertools.pairwise(path):
                    pairs[pair] += chance / evidence
            np.testing.assert_allclose(found[:, b], marginals)
            assert tuple(best[:, b]) == max(table, key=table.get)
            start += marginals[0]
            np.add.at(emissions, words, marginals)
            total += np.log(evidence)
    counts, log_likelihood, found_examples = model._expect(blocks)
    np.testing.assert_equal(found_examples, examples)
    for ours, exact in zip(counts, (start, pairs, emissions), strict=True):
        np.testing.assert_allclose(ours, exact)
    assert log_likelihood == pytest.approx(total)


@pytest.mark.parametrize("tags", [TAGS, [[tag.replace("Z", "Y") for tag in row] for row in TAGS]])
def test_the_label_layer_reaches_the_penalised_optimum(tags):
    model = ddn.DDN(3, 1, min_count=1, random_state=0).fit(SENTENCES, tags)
    layer, blocks = model._labels, blocks_of(model, tags)
    states = [block.words % 3 for block in blocks]
    examples = [layer.examples(b.words, b.tags, y) for b, y in zip(blocks, states, strict=True)]
    layer.fit(np.concatenate(examples), l2=0.5, newton_steps=100)

    def objective():
        factors = (layer.factor(b.words, b.tags, np.float64) for b in blocks)
        own = (np.take_along_axis(f, y[..., None], 2) for f, y in zip(factors, states, strict=True))
        return sum(np.log(p).sum() for p in own) - 0.5 / 2 * np.square(layer.weights[:-1]).sum()

    at_fit = objective()
    for index in np.ndindex(layer.weights.shape):
        layer.weights[index] += 1e-5
        assert abs(objective() - at_fit) / 1e-5 < 0.01
        layer.weights[index] -= 1e-5


@pytest.mark.parametrize("spread", [1, 6])
@pytest.mark.parametrize("states", [1, 7, 80])
def test_the_compiled_passes_are_the_plain_ones(states, spread):
    random = np.random.default_rng(states)
    shapes = states, (states, states), (30, states)
    model = [softmax(spread * random.normal(size=shape), axis=-1) for shape in shapes]
    words = random.integers(30, size=(40, 9), dtype=np.int32)
    given, single = (*model[:2], model[2][words]), [array.astype(np.float32) for array in model]
    np.testing.assert_array_equal(kernels.viterbi(*single, words), plain_viterbi(*given))
    counts, (posteriors, pairs, log_likelihood) = tuple(map(np.zeros, shapes)), plain_counts(*given)
    np.testing.assert_allclose(inference.posteriors(*given), posteriors)
    value = kernels.add_expected_counts(*single, words, words, counts)
    assert value == pytest.approx(log_likelihood, abs=1e-3)
    by_word = np.eye(30)[words.ravel()].T @ posteriors.reshape(-1, states)
    for ours, exact in zip(counts, (posteriors[0].sum(0), pairs, by_word), strict=True):
        np.testing.assert_allclose(ours, exact, atol=1e-4)
