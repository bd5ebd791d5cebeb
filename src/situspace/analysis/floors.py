"""What can be had without reading at all, and without word order or a hidden layer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import encode, frequencies, vocabulary_of
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib

ITERATIONS = 200
_BLOCK = 192  # sentences at a time, so that the work on them stays in the cache


def score_floors(
    sentences: pd.DataFrame, competitors: pd.DataFrame, spaces: list[Space], splits: list[int]
) -> pd.DataFrame:
    parts = []
    for index, space in enumerate(spaces):
        evaluation = Evaluation(sentences, competitors, space)
        for split in splits:
            interpreters = {
                "constant_prior": np.ones_like(evaluation.targets),
                "bag_of_words": bag_of_words(sentences, split, space, evaluation.sentences),
            }
            parts += [
                evaluation.score(outputs, split).assign(interpreter=name, space=index, split=split)
                for name, outputs in interpreters.items()
            ]
    return pd.concat(parts)


def bag_of_words(
    sentences: pd.DataFrame, split: int, space: Space, evaluated: Sequence[str]
) -> np.ndarray:
    """σ(counts W + b) for the evaluated sentences, with the networks' loss and training set."""
    vocabulary = vocabulary_of(sentences["sentence"].tolist())
    seen = sentences[sentences["consistent"] & sentences[f"held_out_{split}"].isna()]
    inputs = _bags(seen["sentence"].tolist(), vocabulary)
    meanings, forms = pd.factorize(seen["formula"])
    targets = np.array([space.vector(from_smtlib(f)) for f in forms]).round(12).astype(np.float32)
    heard = frequencies(seen).to_numpy(np.float32)[:, None]
    blocks = []
    for first in range(0, len(seen), _BLOCK):
        rows = slice(first, first + _BLOCK)
        words = np.unique(inputs[rows].indices)  # few, however large the vocabulary
        bags = inputs[rows][:, words].toarray()
        blocks.append((words, bags, targets[meanings[rows]], heard[rows]))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        halved = (flat / 2).reshape(-1, space.units).astype(np.float32)
        total, gradient = 0.0, np.zeros(halved.shape)
        for words, bags, wanted, times in blocks:
            outputs = 0.5 + 0.5 * np.tanh(bags @ halved[words])  # the sigmoid, in its fastest form
            errors = outputs - wanted
            weighted = times * errors
            gradient[words] += 2 * bags.T @ (weighted * outputs * (1 - outputs))
            total += float((weighted * errors).sum(dtype=float))
        return total, gradient.ravel()

    start = np.zeros(inputs.shape[1] * space.units)
    fit = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return special.expit(_bags(evaluated, vocabulary) @ fit.x.reshape(-1, space.units))


def _bags(texts: Sequence[str], vocabulary: list[str]) -> sparse.csr_array:
    """Sentences × words: how often each word occurs, and a last column of ones for the bias."""
    tokens, lengths = encode(texts, vocabulary)
    tokens = np.pad(tokens, ((0, 0), (0, 1)), constant_values=len(vocabulary))
    rows, places = np.nonzero(np.arange(tokens.shape[1]) <= lengths[:, None])
    ones, shape = np.ones(len(rows), np.float32), (len(tokens), len(vocabulary) + 1)
    return sparse.csr_array((ones, (rows, tokens[rows, places])), shape)
