"""This module finds the situations that stated probabilities leave no chance, to rule them out.

A probability of 0 or 1 does that directly. Several statements can do it together, as when options
that exclude each other sum to 1. Statement j says that some fⱼ has the mean 0, so if Σ yⱼ fⱼ is
nowhere below 0, no situation in which it is above 0 has a chance. A linear program finds such a y
for some known situations, and Z3 then either proves it for all or adds situations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import linalg, optimize
from scipy.cluster.hierarchy import DisjointSet

from situspace.world.contradictions import events_of, exclusions, unlike
from situspace.world.formulas import Formula, atoms_in, conjunction, disjunction, negation
from situspace.world.model import World
from situspace.world.solver import Solver
from situspace.world.statements import Statement

# A search gives up beyond these sizes.
_MOST_STATEMENTS = 64
_MOST_SITUATIONS = 300
_ROUNDING = 1e-12
_Named = list[tuple[str, Formula]]  # clauses, each with the statements that imply it


def with_certainties(world: World) -> World:
    """Return the world with `implied` clauses against all that its statements leave no chance.

    Statements that contradict each other imply nothing here, so that the fit can name them.
    """
    certain = ((statement.text, _certainty(statement)) for statement in world.statements)
    found = [(name, clause) for name, clause in certain if clause]
    if not _is_possible(direct := _with_clauses(world, found)):
        return world
    found += _joint_certainties(direct)
    # A world that already has a hard constraint for them keeps its clauses, and so its identity.
    solver = Solver(world)
    return _with_clauses(world, [pair for pair in found if solver.satisfiable(negation(pair[1]))])


def _with_clauses(world: World, named: _Named) -> World:
    implied = dict(world.implied)
    for name, clause in named:
        key = f"implied by {name}"
        implied[key] = [*implied.get(key, []), clause]
    return replace(world, implied=implied)


def _joint_certainties(world: World) -> Iterator[tuple[str, Formula]]:
    """Search each group of statements that atoms or constraints connect, in a world of its own.

    If a group is too large, each constraint or statement is taken with those about its atoms.
    """
    about = {s: set(atoms_in(conjunction([s.given, *_formulas(s)]))) for s in world.statements}
    within = {clause: set(atoms_in(clause)) for clause in world.clauses}
    connected = DisjointSet(world.atoms)
    for atoms in [*about.values(), *within.values()]:
        for first, second in pairwise(atoms):
            connected.merge(first, second)

    def part(statements: list[Statement], clauses: list[Formula]) -> World:
        atoms = set().union(*map(about.__getitem__, statements), *map(within.__getitem__, clauses))
        signature = replace(world.signature, predicates=dict.fromkeys(sorted(atoms), ()))
        return World(signature, {"": clauses}, [], world.file, world.document, [], statements)

    for atoms in connected.subsets():
        if not (statements := [statement for statement, own in about.items() if own & atoms]):
            continue
        clauses = [clause for clause, own in within.items() if own & atoms]
        if (found := _search(part(statements, clauses))) is not None:
            yield from found
            continue
        terms = {s: set(atoms_in(conjunction(_formulas(s)))) for s in statements}
        scopes = [(within[c], [c]) for c in clauses] + [(own, []) for own in terms.values()]
        for scope, rules in scopes:
            local = [statement for statement, own in terms.items() if own <= scope]
            for given in dict.fromkeys(statement.given for statement in local):
                alike = [statement for statement in local if statement.given == given]
                if sum(len(statement.terms) for statement in alike) > 1:
                    yield from _search(part(alike, rules)) or []


def _search(world: World) -> _Named | None:
    """Return a clause against each kind of situation that has no chance, or give up with None."""
    if len(world.statements) > _MOST_STATEMENTS:
        return None
    situations, named = np.array([*_examples(world)]), list[tuple[str, Formula]]()
    # A few statements have so few patterns of truth values that all are soon known.
    found = [] if world.statements[8:] else unlike(world, events_of(world.statements), situations)
    while len(situations := np.unique([*situations, *found], axis=0)) <= _MOST_SITUATIONS:
        features = _features(world, situations)
        if (weights := _proof(features, world.statements)) is None:
            # The known situations say nothing about a sum that is 0 in all of them.
            sums = _vanishing_sums(features)
            found = [s for y in sums for s in unlike(world, _events(world, y), situations)]
            if not found:
                return named
        elif not (found := unlike(world, _events(world, weights), situations)):
            ruled_out = features @ weights > _ROUNDING * abs(weights).sum()
            name = " and ".join(world.statements[n].text for n in np.flatnonzero(weights))
            clauses = exclusions(world, _events(world, weights), situations[ruled_out])
            named += (new := [(name, clause) for clause in clauses])
            if not _is_possible(world := _with_clauses(world, new)):
                return []
            situations = np.array([*situations[~ruled_out], *_examples(world)])
    return None


def _formulas(statement: Statement) -> list[Formula]:
    return [formula for _, formula in statement.terms]


def _certainty(statement: Statement) -> Formula | None:
    """Return what must hold if the statement asks for the least or the most that its sum can be."""
    for sign in (-1, 1):
        extreme = sum(weight for weight, _ in statement.terms if weight * sign > 0)
        if statement.value == extreme and statement.side != -sign:
            terms = (f if w * sign > 0 else negation(f) for w, f in statement.terms if w)
            return disjunction([negation(statement.given), conjunction(terms)])
    return None


def _is_possible(world: World) -> bool:
    solver = Solver(world)
    return all(solver.satisfiable(statement.given) for statement in world.statements)


def _examples(world: World) -> Iterator[np.ndarray]:
    """Yield situations in which many events are true, and some in which few but a given one are."""
    solver = Solver(world, prefer_false=True)
    events = events_of(world.statements)
    yield from (solver.granting(wishes) for wishes in (events, events[::-1]))
    for statement in world.statements:
        formulas = _formulas(statement)
        for formula in (*formulas, *map(negation, formulas)):
            if (example := solver.example(statement.given, formula)) is not None:
                yield example


def _features(world: World, situations: np.ndarray) -> np.ndarray:
    """Return each statement's f in each situation, as situations × statements."""
    columns = world.columns(situations)
    return np.transpose([statement.excess(columns) for statement in world.statements])


def _events(world: World, weights: np.ndarray) -> list[Formula]:
    return events_of([world.statements[n] for n in np.flatnonzero(weights)])


def _proof(features: np.ndarray, statements: Sequence[Statement]) -> np.ndarray | None:
    """Return sparse weights whose sum is above 0 in some situation, and below 0 in none."""
    sides = np.array([statement.side for statement in statements])
    signs = np.eye(len(sides))
    signs = np.hstack([signs[:, sides <= 0], -signs[:, sides >= 0]])
    rows = np.unique(features @ signs, axis=0)
    found = optimize.linprog(
        np.ones(signs.shape[1]), -rows, np.zeros(len(rows)), [rows.sum(axis=0)], [1]
    )
    if not found.success:
        return None
    weights = signs @ np.where(found.x > 1e-9 * found.x.max(), found.x, 0)
    # The program's own tolerance would take a probability of 1e-9 for 0.
    return weights if (features @ weights).min() > -_ROUNDING * abs(weights).sum() else None


def _vanishing_sums(features: np.ndarray) -> Iterator[np.ndarray]:
    """Yield a basis of the weights whose sum is 0 in every situation, each with few statements."""
    _, triangle, order = linalg.qr(features, mode="economic", pivoting=True)
    rank = int((abs(triangle.diagonal()) > 1e-9).sum())
    for dependent in order[rank:]:
        weights = np.zeros(len(order))
        weights[order[:rank]] = np.linalg.lstsq(features[:, order[:rank]], features[:, dependent])[
            0
        ]
        weights[dependent] = -1
        yield np.where(abs(weights) > 1e-9, weights, 0)
