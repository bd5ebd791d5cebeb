"""This module parses first-order formulas in NLTK's or textbook notation into NLTK expressions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce

from nltk.sem import logic

from situspace.errors import SituspaceError, suggestion
from situspace.world.ambiguity import LONG_CHAIN, two_readings
from situspace.world.formulas import atom_name, join_in_halves
from situspace.world.limits import MAX_FORMULA_DEPTH

COUNTING = ("at_least", "at_most", "exactly")
_SIGNS = str.maketrans(
    {"¬": "-", "−": "-", "∧": "&", "∨": "|", "≠": "!="}
    | dict.fromkeys("→⟶⇒⟹", "->")
    | dict.fromkeys("↔⟷⇔⟺", "<->")
)
_UNSUPPORTED_SIGNS = {"~": "-", "&&": "&", "||": "|", "[": "( )", "∃!": r"exactly(1, \x.…)"}
_VARIABLE = r"[A-Za-z]\d*\b"
_VARIABLES = rf"{_VARIABLE}(?:(?:\s*,\s*{_VARIABLE})+|(?:\s+{_VARIABLE})+(?=\s*\.))?"
_QUANTIFIER = re.compile(rf"(\()?\s*([∀∃])\s*({_VARIABLES})\s*(?(1)\))\s*[.:]?")
_LAMBDA = re.compile(rf"(?<!\w)λ(?=\s*{_VARIABLES}\s*\.)")  # elsewhere it is a letter of a name
_MAX_ARROWS = 200  # limits a chain of `->`, which is not associative and cannot be regrouped
_TOO_DEEP = f"the formula is nested deeper than the limit of {MAX_FORMULA_DEPTH}"


class FormulaError(SituspaceError):
    """A formula is at fault. The caller knows where the formula stands, and adds that place."""


class TooLargeError(FormulaError):
    """A formula is past one of the limits."""


class UnknownNameError(FormulaError):
    """This error carries the unknown name, so that a grammar can find the rule that uses it."""

    def __init__(self, kind: str, name: str, known: Iterable[str]) -> None:
        super().__init__(f"unknown {kind} '{name}'{suggestion(name, known)}")
        self.name = name


def parse_formula(
    text: str, warnings: list[str] | None = None, as_nltk: bool = False
) -> logic.Expression:
    """Parse a formula, and add to `warnings` each part that may not mean what was intended.

    A formula that books read in different ways is refused, unless it is to be read `as_nltk` does.
    """
    for unsupported, replacement in _UNSUPPORTED_SIGNS.items():
        if unsupported in text:
            raise FormulaError(f"in `{text}`: write {replacement} for {unsupported}")
    if text.count("(") != text.count(")"):
        missing = "')'" if text.count("(") > text.count(")") else "'('"
        raise FormulaError(f"unbalanced brackets in `{text}`: add the missing {missing}")
    if not text.strip():
        raise FormulaError("the formula is empty")
    try:
        expression = _Parser().parse(plain := _in_ascii(text))
        if max(depth for _, depth in walk(expression)) > MAX_FORMULA_DEPTH:
            raise TooLargeError(_TOO_DEEP)
    except logic.LogicalExpressionException as error:
        if "maximum depth" in str(error):
            raise TooLargeError(_TOO_DEEP) from None
        raise FormulaError(str(error).replace("\n", "\n    ")) from None
    except RecursionError:
        raise TooLargeError(_TOO_DEEP) from None
    # A variable that is used outside its quantifier gets a more telling message when it is ground.
    bound = {n.variable for n, _ in walk(expression) if isinstance(n, logic.QuantifiedExpression)}
    if not as_nltk and (readings := two_readings(plain)) and not bound & expression.free():
        raise FormulaError(
            f"`{text.strip()}` can be read in two ways. Write `{readings[1]}`, or else "
            f"`{readings[0]}`, which is NLTK's reading and keeps any stored results current"
        )
    if warnings is not None:
        warnings += _vacuous_quantifiers(expression)
    return expression


def _in_ascii(text: str) -> str:
    """Translate textbook symbols, such as ∀, ∧ and λ, into NLTK's ASCII notation."""

    def quantifier(match: re.Match[str]) -> str:
        return f" {'all' if match[2] == '∀' else 'exists'} {match[3].replace(',', ' ')}."

    plain = _LAMBDA.sub(r"\\", _QUANTIFIER.sub(quantifier, text)).translate(_SIGNS)
    for sign in re.findall(r"[^\0-\x7f\w]", plain):
        if sign in "∀∃":
            raise FormulaError(f"in `{text}`: {sign} takes a variable and a formula: {sign}x (…)")
        if unicodedata.category(sign)[0] in "SP":
            raise FormulaError(f"in `{text}`: unknown sign {sign}; known: ¬ ∧ ∨ → ↔ ∀ ∃ ≠ λ")
    return re.sub(r"\s", " ", plain)


class _Parser(logic.LogicParser):
    """This parser extends NLTK's to chains of any length."""

    def attempt_BooleanExpression(
        self, expression: logic.Expression, context: str | None
    ) -> logic.Expression:
        while connective := self._next_connective(context):
            parts = [expression]
            while self._next_connective(context) is connective:
                parts.append(self.process_next_expression(self.token()))
            expression = self._chain(connective, parts)
        return expression

    def _next_connective(self, context: str | None) -> type | None:
        connective = self.inRange(0) and self.get_BooleanExpression_factory(self.token(0))
        return connective if connective and self.has_priority(self.token(0), context) else None

    def _chain(self, connective: type, parts: list[logic.Expression]) -> logic.Expression:
        """Join operands with one connective."""
        if connective is logic.ImpExpression and len(parts) > _MAX_ARROWS:
            raise TooLargeError(_TOO_DEEP)
        if connective is logic.ImpExpression or len(parts) <= LONG_CHAIN:
            return reduce(connective, parts)
        return join_in_halves(connective, parts)


def _vacuous_quantifiers(expression: logic.Expression) -> Iterator[str]:
    """Yield a warning for each quantifier whose variable does not occur in its scope."""
    for node, _ in walk(expression):
        # A grammar's ?variable may later be replaced by a term that uses the bound variable.
        if isinstance(node, logic.QuantifiedExpression) and not any(
            used == node.variable or used.name.startswith("?") for used in node.term.variables()
        ):
            yield f"'{node.variable}' is not used in the scope of its quantifier, `{node.term}`"


def to_notation(expression: logic.Expression, names: Mapping[str, str] = {}, depth: int = 0) -> str:
    """Write a formula so that it has only one reading, with variables named after their depth.

    NLTK's own text has neither property.
    """
    if isinstance(expression, logic.VariableBinderExpression):
        name = variable_name(depth)
        scope = to_notation(expression.term, {**names, str(expression.variable): name}, depth + 1)
        binder = getattr(expression, "getQuantifier", None)
        scope = scope if isinstance(expression.term, logic.BinaryExpression) else f"({scope})"
        return f"{binder()} {name}.{scope}" if binder else f"\\{name}.{scope}"
    flat = isinstance(expression, logic.AndExpression | logic.OrExpression)
    inner = operands(expression) if flat else children(expression)
    parts = [to_notation(part, names, depth) for part in inner]
    if atomic := application(expression):
        return atom_name(names.get(atomic[0], atomic[0]), parts)
    if isinstance(expression, logic.NegatedExpression):
        return f"-{parts[0]}"
    return f"({f' {expression.getOp()} '.join(parts)})"


def variable_name(number: int) -> str:
    return "xyz"[number] if number < 3 else f"x{number + 1}"


def application(expression: logic.Expression) -> tuple[str, list[logic.Expression]] | None:
    """Return the predicate and arguments of an atomic formula, or None for any other formula."""
    if isinstance(expression, logic.ApplicationExpression):
        function, arguments = expression.uncurry()
        return str(function), arguments
    if isinstance(expression, logic.AbstractVariableExpression):
        return str(expression), []
    return None


def children(expression: logic.Expression) -> list[logic.Expression]:
    """Return the immediate subformulas of an expression, or the arguments of an application."""
    if isinstance(expression, logic.ApplicationExpression):
        return list(expression.args)
    if isinstance(expression, logic.AbstractVariableExpression):
        return []
    if isinstance(expression, logic.BinaryExpression):
        return [expression.first, expression.second]
    return [expression.term]


def operands(chain: logic.BooleanExpression) -> list[logic.Expression]:
    """Return the operands of a chain of one connective, however it is bracketed."""
    leaves = []
    pending = [chain]
    while pending:
        if type(part := pending.pop()) is type(chain):
            pending += [part.second, part.first]
        else:
            leaves.append(part)
    return leaves


def walk(expression: logic.Expression) -> Iterator[tuple[logic.Expression, int]]:
    """Yield each subformula and term together with its depth."""
    pending = [(expression, 1)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        for child in reversed(children(node)):
            # A chain of one connective counts as one level, because it is written without nesting.
            chained = type(child) is type(node) and isinstance(child, logic.BooleanExpression)
            pending.append((child, depth + (not chained)))
