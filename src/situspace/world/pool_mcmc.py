"""Pool MCMC (Brasoveanu 2026) takes Metropolis steps between enumerated situations."""

import numpy as np
from numba import njit


def pool_chain(
    pool: np.ndarray,
    log_weights: np.ndarray,
    rngs: list[np.random.Generator],
    kept_steps: range,
    fixed_atoms: tuple[int, int],
) -> np.ndarray:
    """Run a chain for each generator, and return the draws as chains × kept steps × atoms.

    A step fixes k random atoms, proposes uniformly among the situations that agree on them, and
    accepts with probability min(1, weight of proposal / weight of current).
    """
    # Bit s of agreeing[v, a] says that situation s gives atom a the value v.
    padded = np.pad(np.stack([~pool.T, pool.T]), ((0, 0), (0, 0), (0, -len(pool) % 64)))
    agreeing = np.ascontiguousarray(np.packbits(padded, axis=2, bitorder="little")).view(np.uint64)
    low, high = (min(k, pool.shape[1]) for k in fixed_atoms)
    steps = kept_steps.stop
    rows = [
        _run_chain(pool, agreeing, log_weights, rng, steps, low, high)[kept_steps] for rng in rngs
    ]
    return pool[np.stack(rows)]


@njit(cache=True)
def _bit_count(word: np.uint64) -> int:
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@njit(cache=True)
def _random_member(bits: np.ndarray, rng: np.random.Generator) -> int:
    """Return the position of a set bit, chosen uniformly at random."""
    total = 0
    for index in range(len(bits)):
        total += _bit_count(bits[index])
    rank = int(rng.random() * total)
    index = 0
    while rank >= _bit_count(bits[index]):
        rank -= _bit_count(bits[index])
        index += 1
    word = bits[index]
    one = np.uint64(1)
    for _ in range(rank):
        word &= word - one
    return 64 * index + _bit_count(~word & (word - one))


@njit(cache=True)
def _run_chain(
    pool: np.ndarray,
    agreeing: np.ndarray,
    log_weights: np.ndarray,
    rng: np.random.Generator,
    steps: int,
    low: int,
    high: int,
) -> np.ndarray:
    """Run one chain, and return the row of the pool that it visits at each step."""
    atoms = np.arange(pool.shape[1])
    everything = agreeing[0, 0] | agreeing[1, 0]
    candidates = everything.copy()
    visited = np.empty(steps, np.int64)
    current = int(rng.random() * len(pool))
    for step in range(steps):
        for index in range(len(candidates)):
            candidates[index] = everything[index]
        for k in range(low + int(rng.random() * (high - low + 1))):
            other = k + int(rng.random() * (len(atoms) - k))
            atoms[k], atoms[other] = atoms[other], atoms[k]
            same = agreeing[1 if pool[current, atoms[k]] else 0, atoms[k]]
            for index in range(len(candidates)):
                candidates[index] &= same[index]
        proposal = _random_member(candidates, rng)
        if rng.random() < np.exp(log_weights[proposal] - log_weights[current]):
            current = proposal
        visited[step] = current
    return visited
