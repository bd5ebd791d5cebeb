"""This measure is the Matthews correlation between an output above ½ and the truth.

It is 1 only if the output has the right truth value in every unit of a binary space. A constant
output correlates with nothing, and gets 0 by convention.
"""

import numpy as np

from situspace.experiment.measures.measure import MEASURES, Answers, Measure


def matthews_correlation(states: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the correlation of each row of outputs with its row of truth values."""
    said, true = states > 0.5, targets == 1
    counts = said.sum(axis=1), true.sum(axis=1), (said & true).sum(axis=1)
    return correlation_of_counts(true.shape[1], *counts)


def correlation_of_counts(
    cases: int, said_true: np.ndarray, are_true: np.ndarray, hits: np.ndarray
) -> np.ndarray:
    total = float(cases)  # The product of four counts can overflow an integer.
    spread = np.sqrt(said_true * (total - said_true) * are_true * (total - are_true))
    return (total * hits - said_true * are_true) / np.where(spread, spread, 1)


def _correlations(answers: Answers) -> list[np.ndarray]:
    return [matthews_correlation(answers.states, answers.targets)] if answers.binary else []


MEASURES["correlation"] = Measure(1, ("mcc",), _correlations)
