"""Choosing real situations as a space's units makes its vectors binary and its logic classical.

1. A greedy cover gives a witness to every pair of a meaning and a literal that must have one.
2. The other units are filled, and then units are swapped wherever the cover allows, to lower
   the squared errors of P(a) and of P(a ∧ b), each kind relative to its own variance.
"""

from collections.abc import Sequence

import numpy as np

from situspace.errors import SituspaceError
from situspace.space.witnesses import Witnessed, with_all_witnesses
from situspace.world.formulas import TRUE, Formula, negation
from situspace.world.model import World

_MAX_CANDIDATES = 30_000  # the most distinct samples to choose from
_MAX_CELLS = 200_000_000  # fewer are taken if their truth values would exceed this many bytes
_MAX_COMPARED = 1500  # the most candidates that are compared for each unit of the cover
_MAX_SWEEPS = 12


def choose_situations(
    world: World,
    samples: np.ndarray,
    units: int,
    meanings: Sequence[Formula],
    witnessed: Sequence[Formula],
    rng: np.random.Generator,
    grow: bool = False,
) -> np.ndarray:
    """Return the chosen situations as units × atoms.

    As far as the world allows, each atom and each of `meanings` is true in some unit and false in
    another, and no formula of `witnessed` entails a literal. If these guarantees need more units,
    `grow` adds them. Without it, an error says how many to ask for.
    """
    rows = list(dict.fromkeys([TRUE, *witnessed]))
    with_literals = len(rows)
    rows = list(dict.fromkeys([*rows, *meanings, *map(negation, meanings)]))
    wanted = np.zeros((len(rows), 2 * len(world.atoms) + 1), bool)
    wanted[:with_literals] = wanted[:, -1] = True
    max_candidates = min(_MAX_CANDIDATES, max(_MAX_CELLS // len(rows), 1000))
    candidates = distinct_situations(samples, max_candidates)
    witnesses = with_all_witnesses(world, rows, wanted, candidates)
    counts = witnesses.counts(wanted)
    chosen = _greedy_cover(witnesses, counts, rng)
    units = max(units, 2 * len(chosen)) if grow and len(chosen) > units else units
    if len(chosen) > units:  # the size to ask for must be enough for every seed
        chosen = _greedy_cover(witnesses, counts, np.random.default_rng(0))
    if len(chosen) > units:
        alternative = ", or ask for fewer `space.witnesses`" if witnessed else ""
        raise SituspaceError(
            f"space.units is {units}, but the fewest situations that were found to keep this "
            f"space's guarantees are {len(chosen)}: raise it to that or more{alternative}"
        )
    joint = joint_probabilities(samples)
    matched = _match_probabilities(witnesses, counts > 0, chosen, units, joint, rng)
    return witnesses.situations[matched]


def distinct_situations(samples: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` distinct samples in a fixed random order, which favours likely ones."""
    shuffled = samples[np.random.default_rng(0).permutation(len(samples))]
    packed = np.ascontiguousarray(np.packbits(shuffled, axis=1))
    first = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]
    return shuffled[np.sort(first)[:most]]


def joint_probabilities(situations: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return P(a ∧ b) for all atoms a and b, with P(a) on the diagonal."""
    values = situations.astype(float)
    weights = np.full(len(values), 1 / len(values)) if weights is None else weights
    joint = (values.T * weights) @ values
    np.fill_diagonal(joint, weights @ values)
    return joint


def _witnessed_pairs(witnesses: Witnessed, situation: int) -> np.ndarray:
    """Return which pairs the situation witnesses, as meanings × literals."""
    return witnesses.meanings[:, situation, None] & witnesses.literals[:, situation]


def _greedy_cover(witnesses: Witnessed, counts: np.ndarray, rng: np.random.Generator) -> list[int]:
    """Choose situations greedily until every pair with a positive count has a witness.

    The rarest uncovered pair comes first, and gets the witness that covers the most other rare
    pairs. Situations that turn out to be redundant are then removed.
    """
    rarity = np.where(counts, 1 / np.sqrt(np.maximum(counts, 1)), 0).astype(np.float32)
    rarity *= rng.uniform(0.8, 1.2, rarity.shape).astype(np.float32)
    chosen = []
    while rarity.any():
        row, column = np.unravel_index(rarity.argmax(), rarity.shape)
        options = np.flatnonzero(witnesses.meanings[row] & witnesses.literals[column])
        options = rng.permutation(options)[:_MAX_COMPARED]
        rows = np.flatnonzero(rarity.any(axis=1))
        holds = witnesses.meanings[np.ix_(rows, options)]
        gains = (rarity[rows] @ witnesses.literals[:, options]) * holds
        chosen.append(int(options[gains.sum(axis=0).argmax()]))
        rarity[_witnessed_pairs(witnesses, chosen[-1])] = 0
    served = sum(_witnessed_pairs(witnesses, situation).astype(np.int32) for situation in chosen)
    for situation in chosen[::-1]:
        pairs = _witnessed_pairs(witnesses, situation)
        if not (pairs & (counts > 0) & (served == 1)).any():
            served = served - pairs
            chosen.remove(situation)
    return chosen


def _match_probabilities(
    witnesses: Witnessed,
    required: np.ndarray,
    cover: list[int],
    units: int,
    joint: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Fill the units beyond the cover, and swap units to match the joint probabilities P.

    With D = Σ x xᵀ − units · P over the other units, a binary x adds xᵀ (W ∘ (2 D + 1)) x to the
    error Σ W ∘ D². No swap removes the only witness of a required pair.
    """
    values = witnesses.situations.astype(np.float32)
    diagonal = np.eye(len(joint), dtype=bool)
    spread = [
        ((part - part.sum() / max(part.size, 1)) ** 2).sum()
        for part in (joint[diagonal], joint[~diagonal])
    ]
    # The ratio is capped. Otherwise, where all atoms are about equally likely, their weight would
    # be so large that no swap could afford to improve a pair.
    ratio = min(spread[1] / spread[0], len(joint) / 2) if min(spread) > 1e-6 else 1
    weights = np.where(diagonal, ratio, 1)
    chosen = np.concatenate([cover, rng.integers(len(values), size=units - len(cover))]).astype(int)
    served = sum(_witnessed_pairs(witnesses, situation).astype(np.int32) for situation in chosen)
    excess = values[chosen].T @ values[chosen] - units * joint
    for _ in range(_MAX_SWEEPS):
        before = chosen.copy()
        for unit in rng.permutation(units):
            old = chosen[unit]
            old_pairs = _witnessed_pairs(witnesses, chosen[unit])
            alone = old_pairs & required & (served == 1)
            fits = witnesses.meanings[alone.any(axis=1)].all(axis=0)
            options = np.flatnonzero(fits & witnesses.literals[alone.any(axis=0)].all(axis=0))
            excess -= np.outer(values[old], values[old])
            offered = values if len(options) == len(values) else values[options]
            form = (weights * (2 * excess + 1)).astype(np.float32)
            new = chosen[unit] = options[np.einsum("ij,ij->i", offered @ form, offered).argmin()]
            excess += np.outer(values[new], values[new])
            served = served - old_pairs + _witnessed_pairs(witnesses, new)
        if (chosen == before).all():
            break
    return rng.permutation(chosen)
