"""Which meanings can hold together with which literals, and situations that show it.

"Meaning m does not entail ¬l" is a fact of the world. A space has it if one of its units is a
*witness*: a situation in which m and l both hold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from situspace.world.formulas import TRUE, Formula, conjunction, disjunction, evaluate, negation
from situspace.world.model import World
from situspace.world.solver import Solver

_PACKING_TRIES = 40


@dataclass(frozen=True)
class Witnessed:
    """Situations, with the truth values in them. The last literal is always true."""

    situations: np.ndarray  # situations × atoms
    meanings: np.ndarray  # meanings × situations
    literals: np.ndarray  # literals × situations

    def counts(self, wanted: np.ndarray) -> np.ndarray:
        """How many of the situations witness each wanted pair of a meaning and a literal."""
        counts = np.zeros(wanted.shape, np.int64)
        counts[:, -1] = self.meanings.sum(axis=1)
        literals, rows = (
            self.literals.T.astype(np.float32),
            np.flatnonzero(wanted[:, :-1].any(axis=1)),
        )
        for part in np.array_split(rows, len(rows) // 256 + 1):
            counts[part] = self.meanings[part].astype(np.float32) @ literals
        return counts * wanted


def literals_of(world: World) -> list[Formula]:
    return [*world.atoms, *map(negation, world.atoms), TRUE]


def truth_values(world: World, meanings: Sequence[Formula], situations: np.ndarray) -> Witnessed:
    columns = world.columns(situations)
    truths = np.reshape([evaluate(m, columns) for m in meanings], (-1, len(situations))).astype(
        bool
    )
    literals = np.vstack([situations.T, ~situations.T, np.ones(len(situations), bool)])
    return Witnessed(situations, truths, literals)


def with_all_witnesses(
    world: World, meanings: Sequence[Formula], wanted: np.ndarray, situations: np.ndarray
) -> Witnessed:
    """Adds situations from Z3 until every wanted pair that can hold has a witness."""
    known = truth_values(world, meanings, situations)
    lacking, solver, literals = (
        wanted & (known.counts(wanted) == 0),
        Solver(world),
        literals_of(world),
    )

    def some_pair(row: int) -> Formula:
        return conjunction(
            [meanings[row], disjunction(literals[j] for j in np.flatnonzero(lacking[row]))]
        )

    found, rows = [], np.flatnonzero(lacking.any(axis=1)).tolist()
    while rows := [
        row for row in rows if lacking[row].any() and solver.satisfiable(some_pair(row))
    ]:
        # Units are scarce, so one situation serves as many pairs as it can.
        asked: list[Formula] = []
        for row, column in np.argwhere(lacking[rows[:_PACKING_TRIES]]):
            pair = meanings[rows[row]], literals[column]
            if not solver.satisfiable(*pair):
                lacking[rows[row], column] = False
            elif solver.satisfiable(*asked, *pair):
                asked += pair
        example = solver.example(*asked)
        assert example is not None
        new = truth_values(world, [meanings[row] for row in rows], example[None])
        lacking[rows] &= ~(new.meanings & new.literals.T)
        found.append(example)
    if not found:
        return known
    new = truth_values(world, meanings, np.array(found))
    return Witnessed(
        np.vstack([situations, found]),
        np.hstack([known.meanings, new.meanings]),
        np.hstack([known.literals, new.literals]),
    )
