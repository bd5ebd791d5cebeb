"""From first-order formulas in NLTK's syntax to ground formulas over a world's atoms."""

import math
from collections.abc import Iterator, Mapping
from itertools import product

from nltk.sem import logic

from situspace.errors import SituspaceError, suggestion
from situspace.limits import MAX_FORMULA_DEPTH, MAX_GROUND_CLAUSES, MAX_GROUNDING_STEPS
from situspace.world.formulas import (
    FALSE,
    TRUE,
    Formula,
    at_least,
    atom_name,
    conjunction,
    disjunction,
    negation,
)
from situspace.world.signature import VARIABLE, Signature

COUNTING = ("at_least", "at_most", "exactly")
_NOTATION = {
    **{"~": "-", "¬": "-", "∧": "&", "&&": "&", "∨": "|", "||": "|", "→": "->", "↔": "<->"},
    **{"∀": "all x.", "∃": "exists x.", "λ": "\\", "≠": "!="},
}
_Binding = Mapping[str, str]


class FormulaError(SituspaceError):
    """A fault in a formula. The caller, who knows where the formula stands, adds the place."""


def parse_formula(text: str) -> logic.Expression:
    for foreign, own in _NOTATION.items():
        if foreign in text:
            raise FormulaError(f"in `{text}`: write {own} for {foreign}")
    if text.count("(") != text.count(")"):
        missing = "')'" if text.count("(") > text.count(")") else "'('"
        raise FormulaError(f"unbalanced brackets in `{text}`: add the missing {missing}")
    try:
        expression = logic.Expression.fromstring(text)
        if max(depth for _, depth in _walk(expression)) <= MAX_FORMULA_DEPTH:
            return expression
    except logic.LogicalExpressionException as error:
        if "depth" not in str(error):
            raise FormulaError(str(error).replace("\n", "\n    ")) from None
    except RecursionError:
        pass
    raise FormulaError(f"the formula is nested deeper than the limit of {MAX_FORMULA_DEPTH}")


def application(expression: logic.Expression) -> tuple[str, list[logic.Expression]] | None:
    """The predicate and arguments of an atomic formula; None for any other."""
    if isinstance(expression, logic.ApplicationExpression):
        function, arguments = expression.uncurry()
        return str(function), arguments
    if isinstance(expression, logic.AbstractVariableExpression):
        return str(expression), []
    return None


def _children(expression: logic.Expression) -> list[logic.Expression]:
    if atomic := application(expression):
        return atomic[1]
    if isinstance(expression, logic.BinaryExpression):
        return [expression.first, expression.second]
    return [expression.term]


def _walk(expression: logic.Expression, depth: int = 1) -> Iterator[tuple[logic.Expression, int]]:
    yield expression, depth
    for child in _children(expression):
        # A long chain of one connective is flat to its writer.
        chained = type(child) is type(expression) and isinstance(child, logic.BooleanExpression)
        yield from _walk(child, depth + (not chained))


def check_arity(signature: Signature, name: str, given: int) -> None:
    if name in signature.predicates:
        arity = len(signature.predicates[name])
        usage = f": {atom_name(name, signature.predicates[name])}"
    elif name in signature.facts:
        arity, usage = len(next(iter(signature.facts[name]))), ""
    else:
        known = [*signature.predicates, *signature.facts, *COUNTING]
        raise FormulaError(f"unknown predicate '{name}'{suggestion(name, known)}")
    if given != arity:
        raise FormulaError(f"'{name}' takes {arity} argument(s), not {given}{usage}")


class Grounder:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._domains: dict[tuple[str, int], tuple[str, ...]] = {}

    def instances(self, expression: logic.Expression) -> list[Formula]:
        """The formula, grounded once for each choice of values for its free variables."""
        self._domains.clear()
        free = sorted(map(str, expression.free()))
        for node, _ in _walk(expression):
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
        if count > MAX_GROUND_CLAUSES or count * self._steps(expression) > MAX_GROUNDING_STEPS:
            raise FormulaError(
                f"too large to ground: the limits are {MAX_GROUND_CLAUSES:,} clauses and "
                f"{MAX_GROUNDING_STEPS:,} subformulas; use fewer variables"
            )
        return [
            self._ground(expression, dict(zip(free, values, strict=True)))
            for values in product(*domains)
        ]

    def _steps(self, expression: logic.Expression) -> int:
        inner = 1 + sum(map(self._steps, _children(expression)))
        if isinstance(expression, logic.VariableBinderExpression):
            return inner * len(self._domain(str(expression.variable), expression.term))
        return inner

    def _domain(self, variable: str, scope: logic.Expression) -> tuple[str, ...]:
        """The entities that fit every argument place in which the variable stands."""
        key = variable, id(scope)
        if key not in self._domains:
            sorts = dict(self._uses(variable, scope))
            fitting = [set(self._signature.denotations[sort]) for sort in sorts]
            domain = tuple(e for e in self._signature.entities if all(e in f for f in fitting))
            if not domain:
                uses = " and ".join(f"of sort {sort} in {use}" for sort, use in sorts.items())
                raise FormulaError(f"wrong sort: '{variable}' is {uses}; use two variables")
            self._domains[key] = domain
        return self._domains[key]

    def _uses(self, variable: str, scope: logic.Expression) -> Iterator[tuple[str, str]]:
        if isinstance(scope, logic.VariableBinderExpression) and str(scope.variable) == variable:
            return
        if (atomic := application(scope)) and atomic[0] in self._signature.predicates:
            for sort, argument in zip(
                self._signature.predicates[atomic[0]], atomic[1], strict=False
            ):
                if str(argument) == variable:
                    yield sort, atomic[0]
        for child in _children(scope):
            yield from self._uses(variable, child)

    def _ground(self, expression: logic.Expression, binding: _Binding) -> Formula:
        if atomic := application(expression):
            name, arguments = atomic
            if name in COUNTING:
                return self._count(name, arguments, binding)
            return self._atom(name, [self._entity(a, binding) for a in arguments])
        if isinstance(expression, logic.EqualityExpression):
            first, second = (self._entity(side, binding) for side in _children(expression))
            return TRUE if first == second else FALSE
        if isinstance(expression, logic.AllExpression):
            return conjunction(self._each(expression, binding))
        if isinstance(expression, logic.ExistsExpression):
            return disjunction(self._each(expression, binding))
        if isinstance(expression, logic.VariableBinderExpression):
            raise FormulaError(f"`{expression}` is a function, not a formula: it lacks an argument")
        parts = [self._ground(child, binding) for child in _children(expression)]
        if isinstance(expression, logic.NegatedExpression):
            return negation(parts[0])
        if isinstance(expression, logic.AndExpression):
            return conjunction(parts)
        if isinstance(expression, logic.OrExpression):
            return disjunction(parts)
        if isinstance(expression, logic.ImpExpression):
            return disjunction([negation(parts[0]), parts[1]])
        return disjunction([conjunction(parts), conjunction(map(negation, parts))])

    def _each(self, binder: logic.VariableBinderExpression, binding: _Binding) -> list[Formula]:
        variable = str(binder.variable)
        return [
            self._ground(binder.term, {**binding, variable: entity})
            for entity in self._domain(variable, binder.term)
        ]

    def _count(self, name: str, arguments: list[logic.Expression], binding: _Binding) -> Formula:
        if not (
            len(arguments) == 2
            and str(arguments[0]).isdecimal()
            and isinstance(arguments[1], logic.LambdaExpression)
        ):
            raise FormulaError(f"'{name}' takes a number and a λ-term: {name}(1, \\x.predicate(x))")
        count, parts = int(str(arguments[0])), self._each(arguments[1], binding)
        lower = TRUE if name == "at_most" else at_least(count, parts)
        upper = TRUE if name == "at_least" else negation(at_least(count + 1, parts))
        return conjunction([lower, upper])

    def _entity(self, term: logic.Expression, binding: _Binding) -> str:
        name = str(term)
        if name in binding or name in self._signature.sort_of:
            return binding.get(name, name)
        if name in self._signature.denotations:
            raise FormulaError(f"'{name}' is a set, not an entity: write {name}(x) with a variable")
        if VARIABLE.fullmatch(name):
            raise FormulaError(f"the variable '{name}' is not bound")
        raise FormulaError(f"unknown entity '{name}'{suggestion(name, self._signature.sort_of)}")

    def _atom(self, name: str, entities: list[str]) -> Formula:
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
