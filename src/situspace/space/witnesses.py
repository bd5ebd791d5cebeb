"""This module finds which meanings are consistent with which literals, and situations to show it.

That a meaning m does not entail ¬l is a fact of the world. A space preserves this fact if one of
its units is a *witness*: a situation in which m and l both hold.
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
    """This class holds situations, and the truth value of each meaning and literal in them.

    The last literal is always true, so its witnesses show that a meaning is satisfiable.
    """

    situations: np.ndarray  # situations × atoms
    meanings: np.ndarray  # meanings × situations
    literals: np.ndarray  # literals × situations

    def pairs(self, situation: int) -> np.ndarray:
        """Return which pairs the situation witnesses, as meanings × literals."""
        return self.meanings[:, situation, None] & self.literals[:, situation]

    def among(self, situations: np.ndarray) -> "Witnessed":
        """Return the same for only the situations with these numbers."""
        meanings, literals = self.meanings[:, situations], self.literals[:, situations]
        return Witnessed(self.situations[situations], meanings, literals)

    def counts(self, wanted: np.ndarray) -> np.ndarray:
        """Count the situations that witness each wanted pair of a meaning and a literal."""
        counts = np.zeros(wanted.shape, np.int64)
        counts[:, -1] = self.meanings.sum(axis=1)
        literals = self.literals.T.astype(np.float32)
        rows = np.flatnonzero(wanted[:, :-1].any(axis=1))
        for part in np.array_split(rows, len(rows) // 256 + 1):
            counts[part] = self.meanings[part].astype(np.float32) @ literals
        return counts * wanted


def literals_of(world: World) -> list[Formula]:
    """Return the atoms, then their negations, and last the literal that is always true."""
    return [*world.atoms, *map(negation, world.atoms), TRUE]


def truth_values(world: World, meanings: Sequence[Formula], situations: np.ndarray) -> Witnessed:
    """Evaluate each meaning and each literal in each of the situations."""
    columns = world.columns(situations)
    values = [evaluate(meaning, columns) for meaning in meanings]
    truths = np.reshape(values, (-1, len(situations))).astype(bool)
    literals = np.vstack([situations.T, ~situations.T, np.ones(len(situations), bool)])
    return Witnessed(situations, truths, literals)


def with_all_witnesses(
    world: World, meanings: Sequence[Formula], wanted: np.ndarray, situations: np.ndarray
) -> Witnessed:
    """Add situations from Z3 until every wanted pair that is satisfiable has a witness."""
    initial = truth_values(world, meanings, situations)
    lacking = wanted & (initial.counts(wanted) == 0)
    solver = Solver(world)
    literals = literals_of(world)

    def some_pair(row: int) -> Formula:
        return conjunction(
            [meanings[row], disjunction(literals[j] for j in np.flatnonzero(lacking[row]))]
        )

    examples = []
    rows = np.flatnonzero(lacking.any(axis=1)).tolist()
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
        examples.append(example)
    if not examples:
        return initial
    new = truth_values(world, meanings, np.array(examples))
    return Witnessed(
        np.vstack([situations, examples]),
        np.hstack([initial.meanings, new.meanings]),
        np.hstack([initial.literals, new.literals]),
    )
