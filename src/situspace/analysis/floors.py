"""What can be had without reading at all, and without word order or a hidden layer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import optimize, special

from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import encode, vocabulary_of
from situspace.space.vectors import Space
from situspace.world.formulas import from_smtlib

ITERATIONS = 200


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
    vocabulary = vocabulary_of(sentences["sentence"])

    def counts(texts: Sequence[str]) -> np.ndarray:
        tokens, _ = encode(texts, vocabulary)
        bags = np.stack([(tokens == word).sum(axis=1) for word in range(len(vocabulary))], axis=1)
        return np.pad(bags, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)

    seen = sentences[sentences["consistent"] & sentences[f"held_out_{split}"].isna()]
    inputs = counts(seen["sentence"].tolist())
    vectors = {form: space.vector(from_smtlib(form)) for form in seen["formula"].unique()}
    targets = np.array([vectors[form] for form in seen["formula"]]).round(12).astype(np.float32)
    repeats = seen["repeats"].to_numpy(np.float32)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ flat.reshape(-1, space.units).astype(np.float32)
        outputs = 0.5 + 0.5 * np.tanh(logits / 2)  # the sigmoid, in numpy's fastest form
        errors = outputs - targets
        weighted = repeats * errors
        gradient = 2 * inputs.T @ (weighted * outputs * (1 - outputs))
        return float((weighted * errors).sum(dtype=float)), gradient.ravel().astype(float)

    start = np.zeros(inputs.shape[1] * space.units)
    fit = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return special.expit(counts(evaluated) @ fit.x.reshape(-1, space.units))
