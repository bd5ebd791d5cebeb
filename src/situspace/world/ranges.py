"""What a variable ranges over, and whether that changes what its formula says.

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

_SHOWN = 8


@dataclass(frozen=True)
class Narrowing:
    variable: str
    left_out: tuple[str, ...]
    predicate: str  # with its sorts, one of which leaves them out
    named: bool  # the formula asks for them outright, by a set, a sort or an identity

    def __str__(self) -> str:
        names = ", ".join(self.left_out[:_SHOWN]) + (", ..." if self.left_out[_SHOWN:] else "")
        return (
            f"'{self.variable}' leaves out {names}, which {self.predicate} does not take: "
            f"restrict '{self.variable}' to a sort that fits, or widen the predicate"
        )


def _uses(variable: str, scope: logic.Expression) -> Iterator[tuple[str, int, list[str]]]:
    """Each predicate, fact or `=` with the variable as an argument: name, position, arguments."""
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
    sorts = {
        signature.predicates[name][position]: name
        for name, position, _ in _uses(variable, scope)
        if name in signature.predicates
    }
    fitting = [set(signature.denotations[sort]) for sort in sorts]
    entities = tuple(e for e in signature.sort_of if all(e in own for own in fitting))
    if not entities:
        uses = " and ".join(f"of sort {sort} in {use}" for sort, use in sorts.items())
        raise FormulaError(f"wrong sort: '{variable}' is {uses}; use two variables")
    return entities


def narrowing(
    signature: Signature, variable: str, scope: logic.Expression, universal: bool
) -> Narrowing | None:
    """The entities that fit some place of the variable but not all, where they would count."""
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


def _truth(signature: Signature, formula: logic.Expression, known: dict[str, str]) -> bool | None:
    """The truth value where sorts and facts decide it. An atom of the wrong sort is false."""
    inner = children(formula)
    if isinstance(formula, logic.VariableBinderExpression):
        outer = {name: entity for name, entity in known.items() if name != str(formula.variable)}
        return _truth(signature, formula.term, outer)
    if isinstance(formula, logic.EqualityExpression):
        first, second = _entities(signature, inner, known)
        return first == second if first and second else None
    if atomic := application(formula):
        if atomic[0] not in COUNTING:
            return _atomic_truth(signature, atomic[0], _entities(signature, inner, known))
        nothing_counts = _truth(signature, inner[1], known) is False
        return (atomic[0] == "at_most" or int(str(inner[0])) == 0) if nothing_counts else None
    values = [_truth(signature, part, known) for part in inner]
    if isinstance(formula, logic.NegatedExpression | logic.ImpExpression):
        values[0] = None if values[0] is None else not values[0]
    if isinstance(formula, logic.IffExpression):
        return None if None in values else values[0] == values[1]
    deciding = not isinstance(formula, logic.AndExpression)
    return deciding if deciding in values else None if None in values else not deciding


def _entities(
    signature: Signature, terms: list[logic.Expression], known: dict[str, str]
) -> list[str | None]:
    return [name if name in signature.sort_of else known.get(name) for name in map(str, terms)]


def _atomic_truth(signature: Signature, name: str, entities: list[str | None]) -> bool | None:
    if name in signature.predicates:
        places = zip(entities, signature.predicates[name], strict=True)
        fits = all(e is None or (e,) in signature.facts[sort] for e, sort in places)
        return None if fits else False
    if None not in entities:
        return tuple(entities) in signature.facts[name]
    rows = (zip(entities, row, strict=True) for row in signature.facts[name])
    return None if any(all(e in (None, own) for e, own in row) for row in rows) else False
