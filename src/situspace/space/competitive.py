"""The competitive layer (Frank et al. 2009) compresses samples into situation vectors."""

import numpy as np
from numba import njit

from situspace.world.formulas import split_atom

# Both rates fall linearly from their first value to their second over DECAY_SHARE of training.
RATE = (0.3, 0.05)
BIAS_RATE = (1e-4, 1e-5)
DECAY_SHARE = 1 / 3


def entity_bits(
    samples: np.ndarray, atoms: tuple[str, ...], entities: tuple[str, ...]
) -> np.ndarray:
    """Mark each entity as present in the situations where it is an argument of a true atom."""
    mentions = np.array([[e in split_atom(atom)[1] for e in entities] for atom in atoms])
    return samples.astype(np.float32) @ mentions.astype(np.float32) > 0


def train_layer(
    inputs: np.ndarray, units: int, epochs: int, rng: np.random.Generator
) -> np.ndarray:
    """Train the layer, and return its weights as units × input bits.

    Each column is the vector of that bit's atom or entity.
    """
    weights = np.full((inputs.shape[1], units), 0.5)
    biases = np.ones(units)
    decay_steps = max(DECAY_SHARE * epochs * len(inputs), 1)
    for epoch in range(epochs):
        progress = (epoch * len(inputs) + np.arange(len(inputs))) / decay_steps
        rates, bias_rates = (np.interp(progress, (0, 1), ends) for ends in (RATE, BIAS_RATE))
        _epoch(weights, biases, inputs[rng.permutation(len(inputs))], rates, bias_rates)
    return weights.T


@njit(cache=True)
def _epoch(
    weights: np.ndarray,
    biases: np.ndarray,
    inputs: np.ndarray,
    rates: np.ndarray,
    bias_rates: np.ndarray,
) -> None:
    """Move the winning unit towards each sample. The least L1 distance minus bias wins."""
    bits, units = weights.shape
    to_zero = weights.sum(axis=0)
    distance = np.empty(units)
    for step in range(len(inputs)):
        sample = inputs[step]
        # Samples are sparse bits: start from the distance to all zeros, and correct for the ones.
        for unit in range(units):
            distance[unit] = to_zero[unit] - biases[unit]
        for bit in range(bits):
            if sample[bit]:
                for unit in range(units):
                    distance[unit] += 1 - 2 * weights[bit, unit]
        winner = np.argmin(distance)
        to_zero[winner] = 0
        for bit in range(bits):
            moved = weights[bit, winner] + rates[step] * (sample[bit] - weights[bit, winner])
            weights[bit, winner] = moved if moved > 1e-300 else 0.0  # denormals are slow
            to_zero[winner] += moved
        bias = biases[winner]
        for unit in range(units):
            biases[unit] += bias_rates[step] * biases[unit]
        biases[winner] = bias + bias_rates[step] * bias * (1 - bias)


def fidelity(vectors: np.ndarray, samples: np.ndarray) -> dict[str, float | None]:
    """Correlate the probabilities read from the atoms' vectors with those in the samples."""

    def probabilities(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matrix = matrix.astype(np.float32)
        return matrix.mean(axis=0, dtype=float), (matrix.T @ matrix).astype(float) / len(matrix)

    def correlation(a: np.ndarray, b: np.ndarray) -> float | None:
        return float(np.corrcoef(a, b)[0, 1]) if len(a) > 1 and a.std() * b.std() > 0 else None

    read, read_joint = probabilities(vectors)
    true, true_joint = probabilities(samples)
    off_diagonal = ~np.eye(len(read), dtype=bool)
    condition, other = np.nonzero(off_diagonal & ((read > 0) & (true > 0))[:, None])
    return {
        "atoms": correlation(read, true),
        "pairs": correlation(read_joint[off_diagonal], true_joint[off_diagonal]),
        "conditionals": correlation(
            read_joint[condition, other] / read[condition],
            true_joint[condition, other] / true[condition],
        ),
    }
