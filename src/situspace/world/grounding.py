"""Grounding turns first-order formulas in NLTK's syntax into formulas over a world's atoms."""

import math
from collections.abc import Mapping
from functools import reduce
from itertools import product

from nltk.sem import logic

from situspace.world.formulas import (
    FALSE,
    TRUE,
    Formula,
    at_least,
    atom_name,
    conjunction,
    disjunction,
    negation,
    parity,
)
from situspace.world.limits import MAX_FORMULA_DEPTH, MAX_GROUND_CLAUSES, MAX_GROUNDING_STEPS
from situspace.world.notation import (
    COUNTING,
    FormulaError,
    TooLargeError,
    UnknownNameError,
    application,
    children,
    operands,
    walk,
)
from situspace.world.ranges import Narrowing, narrowing, variable_range
from situspace.world.signature import VARIABLE, Signature

_Binding = Mapping[str, str]
_SPELT_OUT_IFFS = 6  # each `<->` that is spelt out with & and | doubles the formulas within it


def _iff_depth(expression: logic.Expression) -> int:
    """Return how deeply biconditionals are nested in the expression."""
    inner = max(map(_iff_depth, children(expression)), default=0)
    return inner + isinstance(expression, logic.IffExpression)


def check_arity(signature: Signature, name: str, argument_count: int) -> None:
    """Raise an error unless `name` is a predicate or fact that takes this many arguments."""
    if name in signature.predicates:
        arity = len(signature.predicates[name])
        usage = f": {atom_name(name, signature.predicates[name])}"
    elif name in signature.facts:
        arity, usage = len(next(iter(signature.facts[name]))), ""
    else:
        known = [*signature.predicates, *signature.facts, *COUNTING]
        raise UnknownNameError("predicate", name, known)
    if argument_count != arity:
        raise FormulaError(f"'{name}' takes {arity} argument(s), not {argument_count}{usage}")


class Grounder:
    """A grounder expands quantifiers over a signature's entities and evaluates its facts.

    With `classical`, only truth values matter, so deeply nested `<->` is kept compact as `xor`.
    """

    def __init__(self, signature: Signature, classical: bool = False) -> None:
        self._signature = signature
        self._classical = classical
        self._by_parity = False
        self._domains: dict[tuple[str, int], tuple[str, ...]] = {}

    def instances(self, expression: logic.Expression) -> list[Formula]:
        """Ground the formula once for each assignment of entities to its free variables."""
        return [formula for _, (formula,) in self.joint_instances([expression])]

    def joint_instances(
        self, expressions: list[logic.Expression]
    ) -> list[tuple[_Binding, list[Formula]]]:
        """Ground formulas that share their free variables, and give each assignment with them."""
        try:
            return [
                (binding, [self._ground(expression, binding) for expression in expressions])
                for binding in self._bindings(reduce(logic.AndExpression, expressions))
            ]
        except RecursionError:
            raise TooLargeError(
                f"the formula is nested deeper than the limit of {MAX_FORMULA_DEPTH}"
            ) from None

    def size(self, expression: logic.Expression) -> int:
        """Estimate the subformulas of all ground instances, or return 0 if there is a fault."""
        try:
            return math.prod(map(len, self._ranges(expression).values())) * self._ground_size(
                expression
            )
        except (FormulaError, RecursionError):
            return 0

    def greatest_size(self, expression: logic.Expression) -> int:
        """Return a bound on `size` that allows for every `<->`, which doubles what is within it."""
        return self.size(expression) * 2 ** min(_iff_depth(expression), _SPELT_OUT_IFFS)

    def narrowings(self, expression: logic.Expression, counted: bool = False) -> list[Narrowing]:
        """Find the variables whose range leaves out entities that would affect the truth value.

        Free variables are read as universal, unless their true instances are `counted`.
        """
        scopes = [(str(v), expression, not counted) for v in sorted(expression.free())]
        scopes += [
            (str(node.variable), node.term, isinstance(node, logic.AllExpression))
            for node, _ in walk(expression)
            if isinstance(node, logic.VariableBinderExpression)
        ]
        return list(filter(None, (narrowing(self._signature, *scope) for scope in scopes)))

    def _bindings(self, expression: logic.Expression) -> list[_Binding]:
        ranges = self._ranges(expression)
        return [dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]

    def _ranges(self, expression: logic.Expression) -> dict[str, tuple[str, ...]]:
        """Check the formula's sorts and size, and return the range of each free variable."""
        self._domains.clear()
        self._by_parity = self._classical and _iff_depth(expression) > _SPELT_OUT_IFFS
        free = sorted(map(str, expression.free()))
        for node, _ in walk(expression):
            if isinstance(node, logic.VariableBinderExpression) and str(node.variable) in free:
                raise FormulaError(
                    f"'{node.variable}' is used outside its quantifier, which covers only "
                    f"`{node.term}`: put the whole scope in brackets"
                )
            if (atomic := application(node)) and atomic[1] and atomic[0] not in COUNTING:
                check_arity(self._signature, atomic[0], len(atomic[1]))
                self._check_sorts(atomic[0], [str(argument) for argument in atomic[1]])
        domains = [self._domain(variable, expression) for variable in free]
        count = math.prod(map(len, domains))
        if (
            count > MAX_GROUND_CLAUSES
            or count * self._ground_size(expression) > MAX_GROUNDING_STEPS
        ):
            raise TooLargeError(
                f"too large to ground: the limits are {MAX_GROUND_CLAUSES:,} clauses and "
                f"{MAX_GROUNDING_STEPS:,} subformulas; use fewer variables"
            )
        return dict(zip(free, domains, strict=True))

    def _ground_size(self, expression: logic.Expression) -> int:
        """Estimate how many subformulas one ground instance of the expression has."""
        inner = 1 + sum(map(self._ground_size, children(expression)))
        if isinstance(expression, logic.IffExpression) and not self._by_parity:
            return 2 * inner if _iff_depth(expression) > _SPELT_OUT_IFFS else inner
        if isinstance(expression, logic.VariableBinderExpression):
            return inner * len(self._domain(str(expression.variable), expression.term))
        return inner

    def _domain(self, variable: str, scope: logic.Expression) -> tuple[str, ...]:
        key = variable, id(scope)
        if key not in self._domains:
            self._domains[key] = variable_range(self._signature, variable, scope)
        return self._domains[key]

    def _ground(self, expression: logic.Expression, binding: _Binding) -> Formula:
        if atomic := application(expression):
            name, arguments = atomic
            if name in COUNTING:
                return self._ground_counting(name, arguments, binding)
            return self._atom(name, [self._entity(a, binding) for a in arguments])
        if isinstance(expression, logic.EqualityExpression):
            first, second = (self._entity(side, binding) for side in children(expression))
            return TRUE if first == second else FALSE
        if isinstance(expression, logic.AllExpression):
            return conjunction(self._ground_scope(expression, binding))
        if isinstance(expression, logic.ExistsExpression):
            return disjunction(self._ground_scope(expression, binding))
        if isinstance(expression, logic.VariableBinderExpression):
            raise FormulaError(f"`{expression}` is a function, not a formula: it lacks an argument")
        iff = isinstance(expression, logic.IffExpression)
        flat = isinstance(expression, logic.AndExpression | logic.OrExpression)
        inner = operands(expression) if flat or (iff and self._by_parity) else children(expression)
        parts = [self._ground(child, binding) for child in inner]
        if isinstance(expression, logic.NegatedExpression):
            return negation(parts[0])
        if isinstance(expression, logic.AndExpression):
            return conjunction(parts)
        if isinstance(expression, logic.OrExpression):
            return disjunction(parts)
        if isinstance(expression, logic.ImpExpression):
            return disjunction([negation(parts[0]), parts[1]])
        if self._by_parity:  # a chain of `<->` holds when an even number of its parts are false
            return parity(parts) if len(parts) % 2 else negation(parity(parts))
        return disjunction([conjunction(parts), conjunction(map(negation, parts))])

    def _ground_scope(
        self, binder: logic.VariableBinderExpression, binding: _Binding
    ) -> list[Formula]:
        """Ground the binder's scope once for each entity in the range of its variable."""
        variable = str(binder.variable)
        return [
            self._ground(binder.term, {**binding, variable: entity})
            for entity in self._domain(variable, binder.term)
        ]

    def _ground_counting(
        self, name: str, arguments: list[logic.Expression], binding: _Binding
    ) -> Formula:
        """Ground a counting quantifier: `at_least`, `at_most` or `exactly`."""
        if not (
            len(arguments) == 2
            and str(arguments[0]).isdecimal()
            and isinstance(arguments[1], logic.LambdaExpression)
        ):
            raise FormulaError(f"'{name}' takes a number and a λ-term: {name}(1, \\x.predicate(x))")
        count, parts = int(str(arguments[0])), self._ground_scope(arguments[1], binding)
        lower = TRUE if name == "at_most" else at_least(count, parts)
        upper = TRUE if name == "at_least" else negation(at_least(count + 1, parts))
        return conjunction([lower, upper])

    def _entity(self, term: logic.Expression, binding: _Binding) -> str:
        """Return the entity that a constant or a bound variable denotes."""
        name = str(term)
        if name in binding or name in self._signature.sort_of:
            return binding.get(name, name)
        if name in self._signature.denotations:
            raise FormulaError(f"'{name}' is a set, not an entity: write {name}(x) with a variable")
        if VARIABLE.fullmatch(name):
            raise FormulaError(f"the variable '{name}' is not bound")
        raise UnknownNameError("entity", name, self._signature.sort_of)

    def _atom(self, name: str, entities: list[str]) -> Formula:
        """Return the ground atom, or its truth value if the predicate is a fixed fact."""
        signature = self._signature
        check_arity(signature, name, len(entities))
        if name in signature.facts:
            return TRUE if tuple(entities) in signature.facts[name] else FALSE
        self._check_sorts(name, entities)
        return atom_name(name, entities)

    def _check_sorts(self, name: str, arguments: list[str]) -> None:
        signature = self._signature
        for entity, sort in zip(arguments, signature.predicates.get(name, ()), strict=False):
            if entity in signature.sort_of and entity not in signature.denotations[sort]:
                raise FormulaError(
                    f"wrong sort: '{entity}' is of sort {signature.sort_of[entity]}, but the "
                    f"predicate is {atom_name(name, signature.predicates[name])}"
                )
