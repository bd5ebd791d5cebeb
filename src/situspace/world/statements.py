"""This module reads the statements under `probabilities` in world.yaml, and grounds them.

A statement bounds a weighted sum of probabilities that share one condition B. It is then linear in
the distribution: Σ cᵢ P(Aᵢ | B) = v says that B · (Σ cᵢ Aᵢ − v) has the mean 0.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
from nltk.sem import logic

from situspace.world.formulas import FALSE, TRUE, Formula, conjunction, evaluate, to_smtlib
from situspace.world.grounding import Grounder
from situspace.world.notation import FormulaError, parse_formula

_EXAMPLE = "P(open(p,menu) | enter(p,restaurant)) = 0.8"
_RELATIONS = {"=": 0, "==": 0, ">=": 1, "≥": 1, "<=": -1, "≤": -1}
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?(?: */ *[1-9]\d*| *%)?"
# Here # stands for a probability, whose formulas have been taken out of the text.
_TERM = re.compile(rf" *([+−-]?) *(?:({_NUMBER}) *[*×·]? *)?(#)? *")


@dataclass(frozen=True)
class Statement:
    """A ground statement says that Σ coefficient · P(formula | given) is `value`, or beyond it."""

    text: str  # as it was written, with entities in place of its variables
    place: str
    terms: tuple[tuple[float, Formula], ...]
    given: Formula
    value: float
    side: int  # 1 if the sum may be above the value, −1 if it may be below, and otherwise 0
    number: int = 0  # its position in the file, which decides nothing but its row in a table

    @property
    def events(self) -> list[tuple[float, Formula]]:
        """Return the weighted events whose sum must have the mean 0, or lie on its `side`."""
        joint = [(weight, conjunction([self.given, formula])) for weight, formula in self.terms]
        return [*joint, (-self.value, self.given)]

    def excess(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the weighted sum of the `events` in each situation."""
        return np.asarray(sum(weight * evaluate(event, columns) for weight, event in self.events))

    def describe(self) -> list[object]:
        """Return what the statement says, without its wording or its place."""
        terms = sorted((to_smtlib(formula), weight) for weight, formula in self.terms)
        return [to_smtlib(self.given), terms, self.value, self.side]

    def measured(self, columns: Mapping[str, np.ndarray], weights: np.ndarray) -> float:
        """Return the sum's value among weighted situations, or NaN if `given` is true in none."""
        *joint, (_, given) = self.events
        total = sum(weight * (weights @ evaluate(event, columns)) for weight, event in joint)
        return float(total / mass) if (mass := weights @ evaluate(given, columns)) else np.nan

    def error(self, measured: float) -> float:
        """Return how far a value of the sum is from meeting the statement."""
        excess = measured - self.value
        return 0.0 if excess * self.side > 0 else abs(excess)


@dataclass(frozen=True)
class _Side:
    """One side of a relation has a constant, and a coefficient for each numbered probability."""

    constant: float
    coefficients: dict[int, float]


def _outside_brackets(text: str) -> Iterator[tuple[int, str]]:
    """Yield each character that no brackets enclose, with its position. Outer brackets count."""
    depth = 0
    for position, character in enumerate(text):
        depth -= character == ")"
        if not depth:
            yield position, character
        depth += character == "("


def refuse_disguised_probability(text: str, expression: logic.Expression, factor: float) -> None:
    """Refuse a soft constraint like `a | b: 0.8` or `b -> a: 0.8`, which may mean P(a | b)."""
    outer = dict(_outside_brackets(text))
    if factor > 1 or "".join(outer.values()).strip() == "()":
        return
    if bars := [position for position, character in outer.items() if character == "|"]:
        event, given = text[: bars[-1]].strip(), text[bars[-1] + 1 :].strip()
        event = f"({event})" if bars[1:] else event
    elif isinstance(expression, logic.OrExpression):
        event, given = expression.first, expression.second
    elif isinstance(expression, logic.ImpExpression):
        given, event = expression.first, expression.second
    else:
        return
    raise FormulaError(
        f"this may be meant as a probability. If so, move it to `probabilities`, as the line "
        f"`- P({event} | {given}) = {factor:g}`. To keep it a factor on every situation in which "
        f"the formula is true, write `({text.strip()}): {factor:g}`"
    )


def _take_out_probabilities(text: str) -> tuple[str, list[str]]:
    """Return the text with # in place of each P( ), and what stood inside each."""
    if text.count("(") != text.count(")"):
        raise FormulaError(f"unbalanced brackets in `{text}`; give each statement its own line")
    outer = list(_outside_brackets(text))
    inner = [text[a + 1 : b] for (a, first), (b, _) in pairwise(outer) if first == "("]
    outline = re.sub(r"(?<![^\W\d])(?:Pr|P|p) *\(\)", "#", "".join(c for _, c in outer))
    if not inner or outline.count("#") != len(inner) or "()" in outline:
        raise FormulaError(f"`{text}` should look like {_EXAMPLE}")
    return outline, inner


def _split_at_bar(text: str) -> tuple[str, str | None]:
    """Return the formula and the condition in the text of one P( )."""
    outer = list(_outside_brackets(text))
    if "," in dict(outer).values() and not re.search("[∀∃λ]", text):
        raise FormulaError(f"in `P({text})`: write & for the comma")
    bars = [position for position, character in outer if character == "|"]
    if bars[1:]:
        first, last = bars[0], bars[-1]
        raise FormulaError(
            f"`P({text})` has more than one bar, and only one can mean “given”. Put an “or” in "
            f"brackets: P(({text[:last].strip()}) {text[last:]}) or "
            f"P({text[: first + 1]} ({text[first + 1 :].strip()}))"
        )
    return (text[: bars[0]], text[bars[0] + 1 :]) if bars else (text, None)


def _number(text: str) -> float:
    return float(Fraction(text.replace(" ", "").rstrip("%")) / (100 if "%" in text else 1))


def _read_side(text: str, numbers: Iterator[int]) -> _Side:
    constant, coefficients, position = 0.0, {}, 0
    while position < len(text) or not position:
        term = _TERM.match(text, position)
        if not (term and (term[2] or term[3]) and (term[1] or not position)):
            raise FormulaError(_side_fault(text))
        try:
            weight = (-1 if term[1] in ("-", "−") else 1) * _number(term[2] or "1")
        except ValueError:  # such as 0.5/2
            raise FormulaError(_side_fault(text)) from None
        if term[3]:
            coefficients[next(numbers)] = weight
        else:
            constant += weight
        position = term.end()
    return _Side(constant, coefficients)


def _side_fault(text: str) -> str:
    if re.search(r"\d,\d", text):
        return f"write a decimal point in `{text.strip()}`"
    if re.search(r"# *[*×·/]? *#", text):
        return "a product or a ratio of probabilities is not linear, so it cannot be fitted"
    return "each side should be a number, or a sum such as 2 * P(…) + P(…)"


def _relations(outline: str) -> Iterator[tuple[_Side, int, _Side]]:
    """Yield each relation of a chain. If all are equalities, each side is set to the number."""
    pieces = re.split(r"(==|>=|<=|[=≥≤<>])", outline)
    if not pieces[1:]:
        raise FormulaError(f"this needs `=` and a value, as in {_EXAMPLE}")
    for sign in (sign for sign in pieces[1::2] if sign not in _RELATIONS):
        raise FormulaError(
            f"write {sign}=, and give any gap as a number, as in P(a) >= P(b) + 0.1: no "
            f"distribution is the nearest one with `{sign}`"
        )
    numbers = iter(range(outline.count("#")))
    sides = [_read_side(piece, numbers) for piece in pieces[::2]]
    signs = [_RELATIONS[sign] for sign in pieces[1::2]]
    constants = [side for side in sides if not side.coefficients]
    if len(constants) == 1 and not any(signs):
        yield from ((side, 0, constants[0]) for side in sides if side.coefficients)
        return
    for (left, right), sign in zip(pairwise(sides), signs, strict=True):
        if not (left.coefficients or right.coefficients):
            raise FormulaError("this compares two numbers")
        yield (left, sign, right) if left.coefficients else (right, -sign, left)


def ground_statement(
    text: str, place: str, grounder: Grounder, warnings: list[str], as_nltk: bool
) -> list[Statement]:
    """Return a statement for each value of the free variables whose condition the facts allow."""
    text = " ".join(text.split())
    outline, inner = _take_out_probabilities(text)
    relations = list(_relations(outline))
    written = [part for probability in inner for part in _split_at_bar(probability)]
    parsed = [parse_formula(p, warnings, as_nltk) for p in written if p is not None]
    statements = []
    for binding, formulas in grounder.joint_instances(parsed):
        ground = iter(formulas)
        parts = [TRUE if part is None else next(ground) for part in written]
        for left, side, right in relations:
            weights = left.coefficients | {n: -c for n, c in right.coefficients.items()}
            given, *others = {parts[2 * number + 1] for number in weights}
            if FALSE in (given, *others):
                continue
            if others:
                raise FormulaError(
                    "probabilities with different conditions cannot be compared, because that is "
                    "not linear. Give each a number, as in P(a | b) = P(a | c) = 0.2"
                )
            value = right.constant - left.constant
            if [*weights.values()] == [1] and not 0 <= value <= 1:
                raise FormulaError(f"a probability lies between 0 and 1, and {value:g} does not")
            terms = tuple((weight, parts[2 * number]) for number, weight in weights.items())
            shown = text if len(relations) == 1 else _worded(weights, inner, side, value)
            statements.append(Statement(_bound(shown, binding), place, terms, given, value, side))
    if not statements:
        raise FormulaError("the sorts and facts make its condition false, whatever its variables")
    return statements


def _worded(weights: dict[int, float], inner: list[str], side: int, value: float) -> str:
    """Write out one link of a chain."""
    terms = " ".join(f"{weight:+g} * P({inner[number]})" for number, weight in weights.items())
    terms = re.sub(r"(^| )([+-])(1 \* )?", r"\1\2 ", terms).removeprefix("+ ")
    return f"{terms} {('=', '>=', '<=')[side]} {value:g}"


def _bound(text: str, binding: Mapping[str, str]) -> str:
    return re.sub(r"\w+\b(?! *\()", lambda word: binding.get(word[0], word[0]), text)
