"""The pool is the set of all situations that satisfy the hard constraints."""

from collections.abc import Mapping

import numpy as np

from situspace.world.formulas import Formula, atoms_in, threshold
from situspace.world.model import World

_MAX_CELLS = 400_000_000  # the most truth values held at once, at one byte each
_Parities = dict[int, tuple[np.ndarray | bool, np.ndarray | bool]]


def enumerate_pool(world: World, limit: int) -> np.ndarray | None:
    """Return the situations as sorted rows, or None if the search outgrows `limit`.

    Atoms are decided one by one for all partial situations at once, and a partial situation is
    dropped as soon as it falsifies a clause. Asking Z3 for each model in turn is far slower.
    """
    clauses_of: dict[str, list[Formula]] = {atom: [] for atom in world.atoms}
    for clause in world.clauses:
        for atom in set(atoms_in(clause)) or world.atoms[:1]:
            clauses_of[atom].append(clause)
    order = _decision_order(world)
    partial = np.empty((0, 1), bool)  # atoms × situations
    for depth, atom in enumerate(order, 1):
        count = partial.shape[1]
        if count > 4 * limit or 2 * count * depth > _MAX_CELLS:
            return None
        partial = np.vstack([np.tile(partial, 2), np.arange(2 * count) >= count])
        columns = dict(zip(order, partial, strict=False))
        alive = np.ones(2 * count, bool)
        for clause in clauses_of[atom]:
            alive &= _may_be(True, clause, columns, {})
        partial = np.compress(alive, partial, axis=1)
    if partial.shape[1] > limit:
        return None
    pool = partial[[order.index(atom) for atom in world.atoms]]
    return np.ascontiguousarray(pool.T[np.lexsort(np.packbits(pool, axis=0)[::-1])])


def _decision_order(world: World) -> list[str]:
    """Order the atoms greedily so that clauses are decided, and can prune, as early as possible."""
    undecided = [set(atoms_in(clause)) for clause in world.clauses]
    containing: dict[str, list[set[str]]] = {atom: [] for atom in world.atoms}
    for clause in undecided:
        for atom in clause:
            containing[atom].append(clause)
    urgency = {atom: sum(2.0 ** -len(c) for c in clauses) for atom, clauses in containing.items()}
    order = []
    while urgency:
        order.append(atom := max(urgency, key=urgency.__getitem__))
        del urgency[atom]
        for clause in containing[atom]:
            clause.remove(atom)
            for other in clause:
                urgency[other] += 2.0 ** -(len(clause) + 1)
    return order


def _may_be(
    value: bool, formula: Formula, columns: Mapping[str, np.ndarray], parities: _Parities
) -> np.ndarray | bool:
    """Tell whether the formula can still have this value, if atoms not in `columns` are open."""
    if isinstance(formula, str):
        return columns[formula] == value if formula in columns else True
    if formula.operator == "not":
        return _may_be(not value, formula.parts[0], columns, parities)
    if formula.operator == "xor":
        # Each level of nesting asks for both values, so without a cache the cost is exponential.
        if id(formula) not in parities:
            even: np.ndarray | bool = True
            odd: np.ndarray | bool = False
            for part in formula.parts:
                no, yes = (_may_be(truth, part, columns, parities) for truth in (False, True))
                even, odd = even & no | odd & yes, odd & no | even & yes
                if no is True and yes is True:  # an open atom can give either
                    even = odd = True
                    break
            parities[id(formula)] = even, odd
        return parities[id(formula)][value]
    needed = threshold(formula) if value else len(formula.parts) - threshold(formula) + 1
    count = np.zeros((), np.int16 if len(formula.parts) < 2**15 - 1 else np.int32)
    for part in formula.parts:
        count = count + _may_be(value, part, columns, parities)
    return count >= needed


def exact_distribution(world: World, pool: np.ndarray) -> np.ndarray:
    """Return each situation's probability, which is its weight divided by the pool's total."""
    log_weights = world.log_weights(pool)
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
