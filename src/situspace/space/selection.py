"""Chooses real situations as the units of a space, so that vectors are binary and logic classical.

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

_CANDIDATES = 30_000  # distinct samples to choose from, ...
_CELLS = 200_000_000  # ... or fewer, so that their truth values fit in this many bytes
_COMPARED = 1500  # candidates, for each unit of the cover
_SWEEPS = 12


def choose_situations(
    world: World,
    samples: np.ndarray,
    units: int,
    meanings: Sequence[Formula],
    witnessed: Sequence[Formula],
    rng: np.random.Generator,
    grow: bool = False,
) -> np.ndarray:
    """units × atoms. Each of `meanings` and each atom is true in some unit and false in some unit,
    and each of `witnessed` entails no literal, unless the world has it otherwise.

    If that takes more units, they are added with `grow`, and asked for without it.
    """
    rows = list(dict.fromkeys([TRUE, *witnessed]))
    with_literals = len(rows)
    rows = list(dict.fromkeys([*rows, *meanings, *map(negation, meanings)]))
    wanted = np.zeros((len(rows), 2 * len(world.atoms) + 1), bool)
    wanted[:with_literals] = wanted[:, -1] = True
    candidates = distinct_situations(samples, min(_CANDIDATES, max(_CELLS // len(rows), 1000)))
    known = with_all_witnesses(world, rows, wanted, candidates)
    counts = known.counts(wanted)
    chosen = _cover(known, counts, rng)
    units = max(units, 2 * len(chosen)) if grow and len(chosen) > units else units
    if len(chosen) > units:  # the size to ask for must be enough for every seed
        chosen = _cover(known, counts, np.random.default_rng(0))
    if len(chosen) > units:
        raise SituspaceError(
            f"space.units is {units}, but the fewest situations that were found to keep this "
            f"space's guarantees are {len(chosen)}: raise it to that or more"
            + ", or ask for fewer `space.witnesses`"
            * bool(witnessed)
        )
    return known.situations[
        _match(known, counts > 0, chosen, units, joint_probabilities(samples), rng)
    ]


def distinct_situations(samples: np.ndarray, most: int) -> np.ndarray:
    """The first so many in a fixed random order of the samples, which favours the likely ones."""
    shuffled = samples[np.random.default_rng(0).permutation(len(samples))]
    packed = np.ascontiguousarray(np.packbits(shuffled, axis=1))
    first = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]
    return shuffled[np.sort(first)[:most]]


def joint_probabilities(situations: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """P(a ∧ b) for all atoms a and b, with P(a) on the diagonal."""
    values = situations.astype(float)
    weights = np.full(len(values), 1 / len(values)) if weights is None else weights
    joint = (values.T * weights) @ values
    np.fill_diagonal(joint, weights @ values)
    return joint


def _pairs(known: Witnessed, situation: int) -> np.ndarray:
    return known.meanings[:, situation, None] & known.literals[:, situation]


def _cover(known: Witnessed, counts: np.ndarray, rng: np.random.Generator) -> list[int]:
    """The rarest open pair comes first, and gets the witness that serves most other rare pairs."""
    rarity = np.where(counts, 1 / np.sqrt(np.maximum(counts, 1)), 0).astype(np.float32)
    rarity *= rng.uniform(0.8, 1.2, rarity.shape).astype(np.float32)
    chosen = []
    while rarity.any():
        row, column = np.unravel_index(rarity.argmax(), rarity.shape)
        options = np.flatnonzero(known.meanings[row] & known.literals[column])
        options, rows = rng.permutation(options)[:_COMPARED], np.flatnonzero(rarity.any(axis=1))
        gains = (rarity[rows] @ known.literals[:, options]) * known.meanings[np.ix_(rows, options)]
        chosen.append(int(options[gains.sum(axis=0).argmax()]))
        rarity[_pairs(known, chosen[-1])] = 0
    served = sum(_pairs(known, situation).astype(np.int32) for situation in chosen)
    for situation in chosen[::-1]:
        own = _pairs(known, situation)
        if not (own & (counts > 0) & (served == 1)).any():
            served = served - own
            chosen.remove(situation)
    return chosen


def _match(
    known: Witnessed,
    required: np.ndarray,
    cover: list[int],
    units: int,
    joint: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """With D = Σ x xᵀ − units · P over the other units, a binary x adds xᵀ (W ∘ (2 D + 1)) x to
    the error Σ W ∘ D²."""
    values, atoms = known.situations.astype(np.float32), np.eye(len(joint), dtype=bool)
    spread = [
        ((part - part.sum() / max(part.size, 1)) ** 2).sum()
        for part in (joint[atoms], joint[~atoms])
    ]
    # Capped, or where all atoms are about as likely, no swap could afford to mend a pair.
    ratio = min(spread[1] / spread[0], len(joint) / 2) if min(spread) > 1e-6 else 1
    weights = np.where(atoms, ratio, 1)
    chosen = np.concatenate([cover, rng.integers(len(values), size=units - len(cover))]).astype(int)
    served = sum(_pairs(known, situation).astype(np.int32) for situation in chosen)
    excess = values[chosen].T @ values[chosen] - units * joint
    for _ in range(_SWEEPS):
        before = chosen.copy()
        for unit in rng.permutation(units):
            old, own = chosen[unit], _pairs(known, chosen[unit])
            alone = own & required & (served == 1)
            fits = known.meanings[alone.any(axis=1)].all(axis=0)
            options = np.flatnonzero(fits & known.literals[alone.any(axis=0)].all(axis=0))
            excess -= np.outer(values[old], values[old])
            offered = values if len(options) == len(values) else values[options]
            form = (weights * (2 * excess + 1)).astype(np.float32)
            new = chosen[unit] = options[np.einsum("ij,ij->i", offered @ form, offered).argmin()]
            excess += np.outer(values[new], values[new])
            served = served - own + _pairs(known, new)
        if (chosen == before).all():
            break
    return rng.permutation(chosen)
