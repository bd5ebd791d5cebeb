"""This module finds a minimal set of statements and hard constraints that cannot hold together.

Statements can be met on some situations if a linear program finds weights x ≥ 0 for those that
meet them all and give each condition some weight. If it finds none, Z3 is asked for situations that
are unlike the known ones in the statements at fault. A contradiction is proved when none is left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
from scipy import optimize

from situspace.errors import SituspaceError
from situspace.world.formulas import TRUE, Formula, conjunction, evaluate, negation
from situspace.world.model import World
from situspace.world.solver import Solver
from situspace.world.statements import Statement

_STARTING_SITUATIONS = 1000
_MOST_EXAMPLES = 100  # that Z3 is asked for at a time
_MOST_ROUNDS = 200
_LARGEST_DENOMINATOR = 100


def events_of(statements: Sequence[Statement]) -> list[Formula]:
    return list(dict.fromkeys(event for s in statements for _, event in s.events))


def _at_fault(
    world: World, statements: Sequence[Statement], situations: np.ndarray
) -> list[Statement]:
    """Return some statements that no weights of these situations meet, or [] if all can be met."""
    columns = world.columns(situations)
    rows = [np.ones(len(situations))]  # each row's product with x is at least its bound
    bounds, owners = [1], [-1]
    for index, statement in enumerate(statements):
        excess = statement.excess(columns)
        signs = [statement.side] if statement.side else [1, -1]
        rows += [evaluate(statement.given, columns), *(sign * excess for sign in signs)]
        bounds += [1, *[0] * len(signs)]
        owners += [index] * (1 + len(signs))
    # By Farkas's lemma, there is no x exactly if some y ≥ 0 has y · rows ≤ 0 and y · bounds = 1.
    distinct = np.unique(np.transpose(rows), axis=0)
    proof = optimize.linprog(np.ones(len(rows)), distinct, np.zeros(len(distinct)), [bounds], [1])
    used = {owners[row] for row in np.flatnonzero(proof.x > 1e-9)} if proof.success else ()
    return [statement for index, statement in enumerate(statements) if index in used]


def exclusions(world: World, events: list[Formula], situations: np.ndarray) -> list[Formula]:
    """Return a clause against each way in which these situations make the events true or false."""
    columns = world.columns(situations)
    patterns = np.unique(np.transpose([evaluate(event, columns) for event in events]), axis=0)
    return [
        negation(conjunction(e if true else negation(e) for e, true in zip(events, p, strict=True)))
        for p in patterns
    ]


def unlike(world: World, events: list[Formula], situations: np.ndarray) -> list[np.ndarray]:
    """Return situations whose truth values of the events differ from each other and from these."""
    solver, found = Solver(world), list[np.ndarray]()
    solver.assume(exclusions(world, events, situations))
    while len(found) < _MOST_EXAMPLES and (example := solver.example()) is not None:
        found.append(example)
        solver.assume(exclusions(world, events, example[None]))
    return found


def _contradiction(
    world: World, statements: Sequence[Statement], situations: np.ndarray
) -> list[Statement]:
    """Return a minimal set of the statements that is proved contradictory, or [] if none is."""
    for _ in range(_MOST_ROUNDS):
        if not (core := _at_fault(world, statements, situations)):
            break
        for statement in list(core):
            if _at_fault(world, rest := [s for s in core if s is not statement], situations):
                core = rest
        if not (examples := unlike(world, events_of(core), situations)):
            return core
        situations = np.vstack([situations, examples])
    return []


def require_compatible(world: World, situations: np.ndarray) -> None:
    """Raise an error that names any contradiction. The search starts from the `situations`."""
    world = replace(world, implied={})  # so that the statements behind them are named
    situations = np.random.default_rng(0).permutation(situations)[:_STARTING_SITUATIONS]
    if not (core := _contradiction(world, world.statements, situations)):
        return
    hard = dict(world.hard)
    for name in world.hard:
        rest = {other: clauses for other, clauses in hard.items() if other != name}
        if _contradiction(replace(world, hard=rest), core, situations):
            hard = rest
    lines = [f"- {statement.place}: {statement.text}" for statement in core]
    lines += [f"- {world.document.place('hard', name)}" for name in hard]
    proviso = " and leaves each condition possible" if {s.given for s in core} != {TRUE} else ""
    hints = "".join(f" {hint}" for hint in _hints(world, core, situations))
    heading = f"No distribution meets these together{proviso}.{hints} Change one of them:"
    raise SituspaceError("\n".join([heading, *lines]))


def _hints(world: World, core: list[Statement], situations: np.ndarray) -> Iterator[str]:
    """Say so if contradictory values only need to sum to 1, or to be written as fractions."""

    def would_do(values: list[float]) -> bool:
        changed = [replace(s, value=value) for s, value in zip(core, values, strict=True)]
        return not _contradiction(world, changed, situations)

    total = sum(statement.value for statement in core)
    alike = core[1:] and len({statement.given for statement in core}) == 1
    if alike and total > 0 and would_do([statement.value / total for statement in core]):
        yield f"Their values sum to {total:.12g}, and not to 1."
    meant = {statement.value: _fraction(statement.value) for statement in core}
    if would_do([float(meant[statement.value] or statement.value) for statement in core]):
        changes = (f"{to} for {value:.12g}" for value, to in meant.items() if to)
        yield f"Only the rounding is at fault: write {' and '.join(changes)}."


def _fraction(value: float) -> Fraction | None:
    """Return the simplest fraction that the value may be short for, unless it is that fraction."""
    last_digit = 10.0 ** min(int(Decimal(repr(value)).as_tuple().exponent), -2)
    for denominator in range(1, _LARGEST_DENOMINATOR + 1):
        fraction = Fraction(round(value * denominator), denominator)
        if abs(fraction - value) < 0.7 * last_digit:  # 0.666 is short for 2/3 too
            return None if float(fraction) == value else fraction
    return None
