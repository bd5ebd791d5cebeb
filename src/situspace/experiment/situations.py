"""This module chooses the situations in which a reader is trained and scored."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from situspace.errors import SituspaceError
from situspace.space.design import Distribution
from situspace.space.selection import distinct_situations
from situspace.space.vectors import Space
from situspace.world.formulas import Formula, atoms_in, from_smtlib, negation
from situspace.world.model import World
from situspace.world.solver import Solver

SAMPLE_SIZE = 30_000
UNSEEN_ONE_IN = 5


@dataclass(frozen=True)
class Situations:
    """These are a world's situations: all of them if it is enumerated, and else its samples."""

    world: World
    distribution: Distribution

    def of_space(self, space: Space) -> np.ndarray:
        """Return the space's own situations, as units × atoms."""
        if not space.binary:
            raise SituspaceError(
                "`readout: situations` needs a space whose units are situations, and this one is "
                "fuzzy: set `space: {kind: situations}`, and import no fuzzy vectors"
            )
        return np.transpose([space.vector(atom) == 1 for atom in self.world.atoms])

    def covering(self, formulas: Iterable[str], most: float = np.inf) -> np.ndarray:
        """Return every situation, if they are known and at `most` so many, or else a fixed sample.

        The sample has, for each formula, a situation in which it is true, and a near miss.
        """
        known = self.distribution.situations
        if self.distribution.exact and len(known) <= most:
            return known
        sample = distinct_situations(known, SAMPLE_SIZE)
        rows = np.vstack([sample, *self._near(sorted(set(formulas)), sample)])
        return distinct_situations(rows, len(rows))

    def _near(self, formulas: list[str], sample: np.ndarray) -> Iterator[np.ndarray]:
        """Yield for each formula a sample that Z3 changes to make it true, and then false again."""
        solver, rng = Solver(self.world, prefer_false=True), np.random.default_rng(0)
        atoms = np.array(self.world.atoms)
        for formula in map(from_smtlib, formulas):
            true = solver.granting([formula, *rng.permutation(atoms[rng.choice(sample)]).tolist()])
            facts: list[Formula] = atoms[true].tolist()
            named = rng.permutation(sorted(set(atoms_in(formula)))).tolist()
            kept = [atom if atom in facts else negation(atom) for atom in named]
            yield true
            yield solver.granting([negation(formula), *kept, *facts])


def never_shown(rows: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Tell which situations are kept from every reader of the space whose situations are `own`.

    They are a fifth of those outside the space. A checksum of the space and the situation decides,
    so the answer is the same wherever the situation comes from.
    """
    shown = {row.tobytes() for row in own}
    salt = hashlib.sha256(own.tobytes()).digest()

    def is_kept(row: bytes) -> bool:
        lot = int.from_bytes(hashlib.sha256(salt + row).digest()) % UNSEEN_ONE_IN
        return lot == 0 and row not in shown

    return np.array([is_kept(row.tobytes()) for row in rows], bool)
