"""A rule is unified with phrases one symbol after another, as in NLTK's chart parser.

NLTK's unification is used wherever features nest, share a value or hold a variable. It copies every
structure at each step, so the common case has a shortcut: unifying with a flat label that has no
variables only needs to compare values and bind variables.
"""

import copy
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nltk.featstruct import SLASH, TYPE, FeatStruct, find_variables, unify
from nltk.grammar import FeatStructNonterminal
from nltk.sem.logic import ConstantExpression, Expression, Variable, VariableExpression

from situspace.world.limits import MAX_TERM_LENGTH
from situspace.world.notation import FormulaError, parse_formula

_ATOMIC = (str, int, type(None))
_ANY = object()


class Term:
    """A term wraps a closed, reduced λ-term, which NLTK would print anew for every hash."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self._text = str(expression)
        if len(self._text) > MAX_TERM_LENGTH:
            raise FormulaError(f"a λ-term outgrows the limit of {MAX_TERM_LENGTH:,} characters")

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and (self is other or self.expression == other.expression)


def _unwrap(value: Any) -> Any:
    return value.expression if isinstance(value, Term) else value


def is_name(value: object) -> bool:
    """Tell whether the value unifies only with values of equal hash, and so can be indexed."""
    if isinstance(value, Term):
        return isinstance(value.expression, ConstantExpression)
    return isinstance(value, _ATOMIC)


class Label:
    """A label holds a finished phrase's features. Labels equal up to renaming share a `key`."""

    def __init__(self, name: str, values: dict[Any, Any], nested: FeatStruct | None = None) -> None:
        self.name = name
        self.values = values
        self._nested = nested
        self.flat = nested is None
        self.key = frozenset(values.items()) if nested is None else _key([nested], {})

    @cached_property
    def structure(self) -> FeatStruct:
        return self._nested or FeatStructNonterminal({TYPE: self.name} | self._unwrapped())

    @property
    def features(self) -> dict[str, Any]:
        """Return the features that have a value."""
        return {
            name: value
            for name, value in self._unwrapped().items()
            if isinstance(name, str) and not isinstance(value, Variable | None)
        }

    def _unwrapped(self) -> dict[Any, Any]:
        return {name: _unwrap(value) for name, value in self.values.items()}


def _label(structure: FeatStruct) -> Label:
    """Return the label of a feature structure, in its flat form if it has one."""
    values = _top_level(structure)
    uses = Counter(variables_in(structure))
    # A variable that occurs only once agrees with anything, as a missing feature does.
    stated = {
        name: value
        for name, value in values.items()
        if name == SLASH or not (isinstance(value, Variable) and uses[value] == 1)
    }
    if all(isinstance(value, (*_ATOMIC, Term)) for value in stated.values()):
        return Label(structure[TYPE], stated)
    return Label(structure[TYPE], values, structure)


def _top_level(structure: FeatStruct) -> dict[Any, Any]:
    """Return the structure's outermost features, with closed λ-terms wrapped as `Term`."""
    return {SLASH: False} | {
        name: Term(value) if isinstance(value, Expression) and not value.variables() else value
        for name, value in structure.items()
        if name != TYPE
    }


def variables_in(value: Any, seen: set[int] | None = None) -> Iterator[Variable]:
    """Yield each occurrence of a variable in the value."""
    seen = set() if seen is None else seen
    if isinstance(value, Variable):
        yield value
    elif isinstance(value, Expression):
        yield from value.variables()
    elif isinstance(value, dict | list | tuple | frozenset) and id(value) not in seen:
        if isinstance(value, FeatStruct):
            seen.add(id(value))
        for part in value.values() if isinstance(value, dict) else value:
            yield from variables_in(part, seen)


def _key(values: Iterable[Any], bindings: dict[Variable, Any]) -> Hashable:
    """Return a key that is equal for values that differ only in the names of their variables."""
    numbers: dict[object, int] = {}

    def describe(value: Any) -> Hashable:
        if isinstance(value, Variable | FeatStruct):
            identity = value if isinstance(value, Variable) else id(value)
            if identity in numbers:
                return "same as", numbers[identity]
            numbers[identity] = len(numbers)
        if isinstance(value, Variable):
            # The first character distinguishes a grammar's ?variable and each kind of λ-variable.
            return value.name[0], describe(bindings[value]) if value in bindings else _ANY
        if isinstance(value, dict):
            return dict, *((name, describe(part)) for name, part in sorted(value.items()))
        if isinstance(value, list | tuple | frozenset):
            return type(value), *map(describe, value)
        if isinstance(value, Expression):
            text = str(value)
            inner = sorted(value.variables(), key=lambda v: (text.find(v.name), v))
            for number, variable in enumerate(inner):
                value = value.replace(variable, VariableExpression(Variable(f"#{number}")))
            return Term(value), *map(describe, inner)
        return value

    return tuple(map(describe, values))


@dataclass(frozen=True, slots=True)
class Bindings:
    """Bindings give the values of a rule's variables so far.

    While they are `flat`, λ-terms are wrapped as `Term`. Otherwise the values are NLTK's own.
    """

    values: dict[Variable, Any]
    flat: bool = True

    def key(self, variables: list[Variable]) -> Hashable:
        if self.flat:
            return tuple([self.values.get(variable, _ANY) for variable in variables])
        return frozenset([_key(variables, self.values)])

    def for_nltk(self) -> dict[Variable, Any]:
        return {variable: _unwrap(value) for variable, value in self.values.items()}


class Symbol:
    """A symbol is a category as one rule mentions it. `reserved` holds that rule's variables."""

    def __init__(self, structure: FeatStruct, reserved: set[Variable]) -> None:
        self.name = structure[TYPE]
        self._structure = structure
        self._reserved = reserved
        self._values = _top_level(structure)
        kinds = (*_ATOMIC, Term, Variable)
        self._flat = all(isinstance(value, kinds) for value in self._values.values())
        self._flat_but_for_terms = all(
            isinstance(value, (*kinds, Expression)) for value in self._values.values()
        )
        self._uses = Counter(variables_in(structure))

    def required_values(self, bindings: Bindings) -> Iterator[tuple[Any, Any]]:
        """Yield each feature, with its value, that is already bound to an atomic value."""
        for name, value in self._values.items():
            known = bindings.values.get(value, value) if isinstance(value, Variable) else value
            if is_name(known):
                yield name, known

    def match(self, label: Label, bindings: Bindings) -> Bindings | None:
        """Unify the symbol with a phrase's label, and return the new bindings, or None."""
        if not (self._flat and label.flat and bindings.flat):
            values = bindings.for_nltk()
            used = self._reserved | find_variables([*values, *values.values()], FeatStruct)
            renamed = label.structure.rename_variables(used_vars=used)
            unified = unify(self._structure, renamed, values, rename_vars=False)
            return None if unified is None else Bindings(values, flat=False)
        values = dict(bindings.values)
        for name, wanted in self._values.items():
            if (actual := label.values.get(name, _ANY)) is not _ANY:
                if isinstance(wanted, Variable):
                    wanted = values.setdefault(wanted, actual)
                if wanted != actual:
                    return None
        return Bindings(values)

    def instantiate(self, bindings: Bindings) -> Label:
        """Return the label of the phrase built by a rule that has this symbol on its left side."""
        if (
            self._flat_but_for_terms
            and bindings.flat
            and (label := self._flat_label(bindings.values))
        ):
            return label
        values = bindings.for_nltk()
        structure = copy.deepcopy(self._structure)
        for part in structure.walk():
            for name, value in list(part.items() if isinstance(part, dict) else enumerate(part)):
                if isinstance(value, Expression):
                    part[name] = _substitute_plain_values(value, values)
        return _label(structure.substitute_bindings(values))

    def _flat_label(self, bound: dict[Variable, Any]) -> Label | None:
        """Substitute the bindings into a flat label, or return None if a needed one is missing."""
        filled = {}
        for name, value in self._values.items():
            if isinstance(value, Variable):
                if value in bound:
                    filled[name] = bound[value]
                elif self._uses[value] > 1 or name == SLASH:
                    return None
            elif isinstance(value, Term):
                filled[name] = Term(value.expression.simplify())
            elif isinstance(value, Expression):
                if not (variables := value.variables()) <= bound.keys():
                    return None
                for variable in sorted(variables):
                    value = value.replace(variable, _as_term(variable, _unwrap(bound[variable])))
                filled[name] = Term(value.simplify())
            else:
                filled[name] = value
        return Label(self.name, filled)


def _substitute_plain_values(term: Expression, bindings: dict[Variable, Any]) -> Expression:
    """Substitute the plain values, which NLTK refuses in a λ-term, and leave the rest to NLTK."""
    for variable in sorted(term.variables()):
        value = variable
        while isinstance(value, Variable) and value in bindings:
            value = bindings[value]
        if not isinstance(value, Variable | Expression):
            term = term.replace(variable, _as_term(variable, value))
    return term


def _as_term(variable: Variable, value: Any) -> Expression:
    if isinstance(value, Expression):
        return value
    if type(value) not in (str, int):
        raise FormulaError(f"{variable} stands in a λ-term, but its value is {value!r}")
    return parse_formula(str(value))
