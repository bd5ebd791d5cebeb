"""This module finds a variable's range, and checks whether that changes a formula's meaning.

A variable ranges over the entities that fit every argument place in which it stands. So in
`all x.(creature(x) -> sleep(x))`, where only persons sleep, it leaves out the pets. That matters
if the formula would say something of a pet, with `sleep` false of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from nltk.sem import logic

from situspace.world.formulas import atom_name
from situspace.world.notation import COUNTING, FormulaError, application, children
from situspace.world.signature import Signature

_MAX_LISTED_ENTITIES = 8


@dataclass(frozen=True)
class Narrowing:
    """A narrowing records entities that a variable's range leaves out although they matter."""

    variable: str
    left_out: tuple[str, ...]
    predicate: str  # the predicate that excludes them, written with its sorts
    named: bool  # whether the formula names them explicitly, by a set, a sort or an identity

    def __str__(self) -> str:
        names = ", ".join(self.left_out[:_MAX_LISTED_ENTITIES])
        if len(self.left_out) > _MAX_LISTED_ENTITIES:
            names += ", ..."
        return (
            f"'{self.variable}' leaves out {names}, which {self.predicate} does not take: "
            f"restrict '{self.variable}' to a sort that fits, or widen the predicate"
        )


def _uses(variable: str, scope: logic.Expression) -> Iterator[tuple[str, int, list[str]]]:
    """Yield (name, position, arguments) wherever a predicate, fact or `=` takes the variable."""
    if isinstance(scope, logic.VariableBinderExpression) and str(scope.variable) == variable:
        return
    inner = children(scope)
    atomic = ("=", inner) if isinstance(scope, logic.EqualityExpression) else application(scope)
    if atomic and atomic[0] not in COUNTING:
        names = list(map(str, inner))
        yield from ((atomic[0], n, names) for n, name in enumerate(names) if name == variable)
    else:
        for child in inner:
            yield from _uses(variable, child)


def variable_range(signature: Signature, variable: str, scope: logic.Expression) -> tuple[str, ...]:
    """Return the entities that fit every argument place of the variable in its scope."""
    sorts = {
        signature.predicates[name][position]: name
        for name, position, _ in _uses(variable, scope)
        if name in signature.predicates
    }
    fitting = [set(signature.denotations[sort]) for sort in sorts]
    entities = tuple(e for e in signature.sort_of if all(e in members for members in fitting))
    if not entities:
        uses = " and ".join(f"of sort {sort} in {use}" for sort, use in sorts.items())
        raise FormulaError(f"wrong sort: '{variable}' is {uses}; use two variables")
    return entities


def narrowing(
    signature: Signature, variable: str, scope: logic.Expression, universal: bool
) -> Narrowing | None:
    """Find the entities that fit only some places of the variable and would affect the result."""
    takes: dict[str, set[str]] = {}
    mentioned, named = set[str](), set[str]()
    for name, position, arguments in _uses(variable, scope):
        if name in signature.predicates:
            sorts = signature.predicates[name]
            fitting, usage = set(signature.denotations[sorts[position]]), atom_name(name, sorts)
            takes[usage] = takes.get(usage, fitting) & fitting
            mentioned |= fitting
        elif name == "=":
            named |= set(arguments) & signature.sort_of.keys()
        elif name in signature.facts:
            column = {row[position] for row in signature.facts[name]}
            (mentioned if arguments[1:] else named).update(column)
    outside = {e for fitting in takes.values() for e in (mentioned | named) - fitting}
    if not outside:
        return None
    left_out = tuple(
        entity
        for entity in signature.sort_of
        if entity in outside and _truth(signature, scope, {variable: entity}) is not universal
    )
    if not left_out:
        return None
    predicate = next(usage for usage, fitting in takes.items() if left_out[0] not in fitting)
    return Narrowing(variable, left_out, predicate, not named.isdisjoint(left_out))


def _truth(signature: Signature, formula: logic.Expression, binding: dict[str, str]) -> bool | None:
    """Return the truth value if sorts and facts decide it, and otherwise None.

    An atom with an argument of the wrong sort counts as false.
    """
    inner = children(formula)
    if isinstance(formula, logic.VariableBinderExpression):
        outer = {name: entity for name, entity in binding.items() if name != str(formula.variable)}
        return _truth(signature, formula.term, outer)
    if isinstance(formula, logic.EqualityExpression):
        first, second = _entities(signature, inner, binding)
        return first == second if first and second else None
    if atomic := application(formula):
        if atomic[0] not in COUNTING:
            return _atomic_truth(signature, atomic[0], _entities(signature, inner, binding))
        nothing_counts = _truth(signature, inner[1], binding) is False
        return (atomic[0] == "at_most" or int(str(inner[0])) == 0) if nothing_counts else None
    values = [_truth(signature, part, binding) for part in inner]
    if isinstance(formula, logic.NegatedExpression | logic.ImpExpression):
        values[0] = None if values[0] is None else not values[0]
    if isinstance(formula, logic.IffExpression):
        return None if None in values else values[0] == values[1]
    deciding = not isinstance(formula, logic.AndExpression)
    return deciding if deciding in values else None if None in values else not deciding


def _entities(
    signature: Signature, terms: list[logic.Expression], binding: dict[str, str]
) -> list[str | None]:
    return [name if name in signature.sort_of else binding.get(name) for name in map(str, terms)]


def _atomic_truth(signature: Signature, name: str, entities: list[str | None]) -> bool | None:
    if name in signature.predicates:
        places = zip(entities, signature.predicates[name], strict=True)
        fits = all(e is None or (e,) in signature.facts[sort] for e, sort in places)
        return None if fits else False
    if None not in entities:
        return tuple(entities) in signature.facts[name]
    rows = (zip(entities, row, strict=True) for row in signature.facts[name])
    return None if any(all(e in (None, listed) for e, listed in row) for row in rows) else False
