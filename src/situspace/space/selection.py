"""Choosing real situations as a space's units makes its vectors binary and its logic classical.

1. A greedy cover gives a witness to every pair of a meaning and a literal that must have one.
2. The other units are filled, and then units are swapped wherever the cover allows, to match
   the world's probabilities, and above all those of a design.
"""

import logging
from collections.abc import Sequence

import numpy as np

from situspace.errors import SituspaceError
from situspace.space.design import Target
from situspace.space.matching import Matching
from situspace.space.settings import AUTO_SIZES
from situspace.space.witnesses import Witnessed, truth_values, with_all_witnesses
from situspace.world.formulas import TRUE, Formula, negation
from situspace.world.model import World

_MAX_CANDIDATES = 30_000  # the most distinct samples to choose from
_MAX_CELLS = 200_000_000  # fewer are taken if their truth values would exceed this many bytes
_MAX_COMPARED = 1500  # the most candidates that are compared for each unit of the cover
_DESIGN_CANDIDATES = 2500  # a design is tried at several sizes, so it chooses among fewer
_EXAMPLES = 30  # but among at least this many in which each of its events is true
_DESIGN = "the stated probabilities and those of the critical words"
log = logging.getLogger(__name__)


def choose_situations(
    world: World,
    samples: np.ndarray,
    units: int | None,
    meanings: Sequence[Formula],
    witnessed: Sequence[Formula],
    rng: np.random.Generator,
    design: Sequence[Target] = (),
) -> np.ndarray:
    """Return the chosen situations as units × atoms.

    As far as the world allows, each atom and each of `meanings` is true in some unit and false in
    another, and no formula of `witnessed` entails a literal. If these guarantees need more
    `units`, an error says how many to ask for, and if the `design` does, a warning says so. Without
    `units`, the space gets as many as both need.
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
    fixed, least = units, AUTO_SIZES[0]
    units = fixed or (least if len(chosen) <= least else 2 * len(chosen))
    if len(chosen) > units:  # the size to ask for must be enough for every seed
        chosen = _greedy_cover(witnesses, counts, np.random.default_rng(0))
    if len(chosen) > units:
        alternative = ", or ask for fewer `space.witnesses`" if witnessed else ""
        raise SituspaceError(
            f"space.units is {units}, but the fewest situations that were found to keep this "
            f"space's guarantees are {len(chosen)}: raise it to that or more{alternative}"
        )
    joint = joint_probabilities(samples)
    if design:
        search = _DesignSearch(world, witnesses, counts > 0, chosen, joint, design, rng)
        return search.of_size(fixed) if fixed else search.smallest(units)
    matching = Matching(witnesses, counts > 0, chosen, units, joint, rng)
    matching.match_atoms()
    return witnesses.situations[rng.permutation(matching.chosen)]


class _DesignSearch:
    """This class tries spaces of several sizes. A size always gives the same space."""

    def __init__(
        self,
        world: World,
        witnesses: Witnessed,
        required: np.ndarray,
        cover: list[int],
        joint: np.ndarray,
        design: Sequence[Target],
        rng: np.random.Generator,
    ) -> None:
        self._world, self._required, self._joint, self._design = world, required, joint, design
        self._seed = int(rng.integers(2**63))
        events = [event for target in design for event in (target.joint, target.given)]
        truths = truth_values(world, events, witnesses.situations).meanings
        first = range(min(_DESIGN_CANDIDATES, len(witnesses.situations)))
        examples = (np.flatnonzero(true)[:_EXAMPLES] for true in truths)
        rows = np.unique([*first, *cover, *(row for found in examples for row in found)])
        self._witnesses = witnesses.among(rows)
        self._cover = np.searchsorted(rows, cover).tolist()

    def _attempt(self, units: int) -> tuple[np.ndarray, bool]:
        """Return the situations of a space of this size, and whether it keeps the design."""
        rng = np.random.default_rng([self._seed, units])
        matching = Matching(self._witnesses, self._required, self._cover, units, self._joint, rng)
        kept = matching.match_design(self._world, self._design)
        return self._witnesses.situations[rng.permutation(matching.chosen)], kept

    def _first_kept(self, least: int) -> np.ndarray | None:
        """Return the first space from this size on that keeps the design, if there is one."""
        # With fewer units, a rare event could be kept only by making its condition too likely.
        shares = (t.value * t.prior for t in self._design if t.value > t.tolerance)
        needed = min(0.8 / min(shares, default=1), AUTO_SIZES[-1])
        for units in [n for n in AUTO_SIZES if n >= max(least, needed)] or [least]:
            situations, kept = self._attempt(units)
            if kept:
                return situations
        return None

    def smallest(self, least: int) -> np.ndarray:
        if (situations := self._first_kept(least)) is None:
            raise SituspaceError(
                f"space.units: even {max(least, AUTO_SIZES[-1]):,} units do not keep {_DESIGN}, "
                "because some are too small. Make the rarest ones larger, or give `space.units` a "
                "number, with which the report shows what the space makes of them."
            )
        return situations

    def of_size(self, units: int) -> np.ndarray:
        situations, kept = self._attempt(units)
        if not kept:
            remedy = "Some are so small that `auto` finds no number that would do."
            if (larger := self._first_kept(units + 1)) is not None:
                remedy = f"{len(larger)} would do, and `auto` finds that number."
            log.warning(
                "`space.units` is %d, which is too few to keep %s. %s", units, _DESIGN, remedy
            )
        return situations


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
        rarity[witnesses.pairs(chosen[-1])] = 0
    served = sum(witnesses.pairs(situation).astype(np.int32) for situation in chosen)
    for situation in chosen[::-1]:
        pairs = witnesses.pairs(situation)
        if not (pairs & (counts > 0) & (served == 1)).any():
            served = served - pairs
            chosen.remove(situation)
    return chosen
