"""This module swaps a space's situations for others, until it has the world's probabilities.

The error is the sum of the squared errors of P(a) and of P(a ∧ b) for all atoms, each kind relative
to its own variance, and of the squared errors of a design's targets. No swap removes the only
witness of a required pair.
"""

from collections.abc import Sequence

import numpy as np

from situspace.space.design import Target
from situspace.space.witnesses import Witnessed, truth_values
from situspace.world.model import World

_MAX_SWEEPS = 12
_DESIGN_SWEEPS = 20
# At first, missing a target by its tolerance costs as much as missing this many pairs by one unit.
_DESIGN_WEIGHT = 30.0


class Matching:
    """This class holds the `chosen` situations, which begin as the cover and some random ones.

    With D = Σ x xᵀ − units · P over the other units, a binary x adds xᵀ (W ∘ (2 D + 1)) x to the
    error Σ W ∘ D².
    """

    def __init__(
        self,
        witnesses: Witnessed,
        required: np.ndarray,
        cover: list[int],
        units: int,
        joint: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._witnesses, self._required, self._rng = witnesses, required, rng
        self._values = values = witnesses.situations.astype(np.float32)
        diagonal = np.eye(len(joint), dtype=bool)
        spread = [
            ((part - part.sum() / max(part.size, 1)) ** 2).sum()
            for part in (joint[diagonal], joint[~diagonal])
        ]
        # The ratio is capped. Otherwise, where all atoms are about equally likely, their weight
        # would be so large that no swap could afford to improve a pair.
        ratio = min(spread[1] / spread[0], len(joint) / 2) if min(spread) > 1e-6 else 1
        self._weights = np.where(diagonal, ratio, 1)
        filling = rng.integers(len(values), size=units - len(cover))
        self.chosen = np.concatenate([cover, filling]).astype(int)
        self._served = sum(witnesses.pairs(situation).astype(np.int32) for situation in self.chosen)
        self._excess = values[self.chosen].T @ values[self.chosen] - units * joint

    def _sweep(self, features: np.ndarray | None = None) -> bool:
        """Give each unit its best situation, and tell whether any has changed.

        The square of each column of `features`, summed over the units, is added to the error.
        """
        witnesses, values, chosen = self._witnesses, self._values, self.chosen
        before = chosen.copy()
        if features is not None:
            squares, sums = np.square(features).sum(axis=1), features[chosen].sum(axis=0)
        for unit in self._rng.permutation(len(chosen)):
            old, old_pairs = chosen[unit], witnesses.pairs(chosen[unit])
            alone = old_pairs & self._required & (self._served == 1)
            fits = witnesses.meanings[alone.any(axis=1)].all(axis=0)
            options = np.flatnonzero(fits & witnesses.literals[alone.any(axis=0)].all(axis=0))
            self._excess -= np.outer(values[old], values[old])
            offered = values if len(options) == len(values) else values[options]
            form = (self._weights * (2 * self._excess + 1)).astype(np.float32)
            costs = np.einsum("ij,ij->i", offered @ form, offered)
            if features is not None:
                costs = costs + (2 * features @ (sums - features[old]) + squares)[options]
            new = chosen[unit] = options[costs.argmin()]
            if features is not None:
                sums += features[new] - features[old]
            self._excess += np.outer(values[new], values[new])
            self._served = self._served - old_pairs + witnesses.pairs(new)
        return bool((chosen != before).any())

    def match_atoms(self) -> None:
        for _ in range(_MAX_SWEEPS):
            if not self._sweep():
                break

    def match_design(self, world: World, targets: Sequence[Target]) -> bool:
        """Sweep with more and more weight on the targets that are missed. Tell if all are kept."""
        situations = self._witnesses.situations
        joint, given = (
            truth_values(world, formulas, situations).meanings.T
            for formulas in ([t.joint for t in targets], [t.given for t in targets])
        )
        value, tolerance, prior = np.transpose([(t.value, t.tolerance, t.prior) for t in targets])
        # A feature's sum over the units is a target's error, as a multiple of its tolerance.
        features = (joint - value * given) / (tolerance * np.maximum(prior * len(self.chosen), 1))
        weights = np.full(len(targets), _DESIGN_WEIGHT)
        for sweep in range(_DESIGN_SWEEPS):
            self._sweep(features * np.sqrt(weights))
            both, counts = joint[self.chosen].sum(axis=0), given[self.chosen].sum(axis=0)
            missed = (counts == 0) | (abs(both - value * counts) > tolerance * counts)
            if sweep > 1 and not missed.any():
                return True
            weights[missed] *= 2
        return False
