"""Ground formulas keep the structure they were built with, since fuzzy values depend on it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

Part = TypeVar("Part")


class Compound(NamedTuple):
    """A compound applies `not`, `and`, `or` or `at-least` to its parts.

    `at-least` holds when `least` or more of the parts do. A world's constraints can also contain
    `xor`, which holds when an odd number of parts do. It has no fuzzy reading, and so never occurs
    in a sentence's logical form.
    """

    operator: str
    parts: tuple["Formula", ...]
    least: int = 0


Formula: TypeAlias = str | Compound
"""A formula is an atom's name, such as `win(heidi)`, or a compound."""

TRUE = Compound("and", ())
FALSE = Compound("or", ())


def atom_name(predicate: str, arguments: Iterable[str]) -> str:
    joined = ",".join(arguments)
    return f"{predicate}({joined})" if joined else predicate


def split_atom(atom: str) -> tuple[str, tuple[str, ...]]:
    predicate, _, rest = atom.partition("(")
    return predicate, tuple(rest[:-1].split(",")) if rest else ()


def negation(formula: Formula) -> Formula:
    return FALSE if formula == TRUE else TRUE if formula == FALSE else Compound("not", (formula,))


def conjunction(parts: Iterable[Formula]) -> Formula:
    return _join(parts, neutral=TRUE, absorbing=FALSE)


def disjunction(parts: Iterable[Formula]) -> Formula:
    return _join(parts, neutral=FALSE, absorbing=TRUE)


def _join(parts: Iterable[Formula], neutral: Compound, absorbing: Compound) -> Formula:
    """Join the distinct parts, and flatten nested uses of the same connective."""
    distinct: dict[object, Formula] = {}
    for part in parts:
        if part == absorbing:
            return absorbing
        same = isinstance(part, Compound) and part.operator == neutral.operator
        for item in part.parts if isinstance(part, Compound) and same else (part,):
            distinct.setdefault(_unordered(item), item)
    kept = tuple(distinct.values())
    return kept[0] if len(kept) == 1 else Compound(neutral.operator, kept)


def _unordered(formula: Formula) -> object:
    """Return a key under which conjunctions or disjunctions are equal whatever their order."""
    if isinstance(formula, str) or formula.operator in ("at-least", "xor"):
        return formula
    return formula.operator, frozenset(formula.parts)


def at_least(count: int, parts: Iterable[Formula]) -> Formula:
    """Return a formula that is true when `count` or more of the parts are."""
    operands = list(parts)
    count -= operands.count(TRUE)
    undecided = tuple(part for part in operands if part not in (TRUE, FALSE))
    if count <= 0 or count > len(undecided):
        return TRUE if count <= 0 else FALSE
    return disjunction(undecided) if count == 1 else Compound("at-least", undecided, count)


def parity(parts: Iterable[Formula]) -> Formula:
    """Return a formula that is true when an odd number of the parts are."""
    operands = list(parts)
    undecided = tuple(part for part in operands if part not in (TRUE, FALSE))
    odd = Compound("xor", undecided) if undecided[1:] else disjunction(undecided)
    return negation(odd) if operands.count(TRUE) % 2 else odd


def join_in_halves(join: Callable[[Part, Part], Part], parts: Sequence[Part]) -> Part:
    """Apply an associative connective as a balanced tree, whose depth is logarithmic."""
    if len(parts) == 1:
        return parts[0]
    middle = len(parts) // 2
    return join(join_in_halves(join, parts[:middle]), join_in_halves(join, parts[middle:]))


def threshold(compound: Compound) -> int:
    """Return how many parts must hold: all for `and`, one for `or`, and otherwise `least`."""
    return {"and": len(compound.parts), "or": 1}.get(compound.operator, compound.least)


def atoms_in(formula: Formula) -> Iterator[str]:
    if isinstance(formula, str):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms_in(part)


def evaluate(formula: Formula, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return the formula's truth value in each situation, given each atom's boolean column."""
    if isinstance(formula, str):
        return columns[formula]
    if formula.operator == "not":
        return ~evaluate(formula.parts[0], columns)
    count = np.zeros(len(next(iter(columns.values()))), np.int32)
    for part in formula.parts:
        count += evaluate(part, columns)
    return count % 2 == 1 if formula.operator == "xor" else count >= threshold(formula)


def to_smtlib(formula: Formula) -> str:
    if isinstance(formula, str):
        return f"|{formula}|"
    if not formula.parts:
        return "true" if formula == TRUE else "false"
    head = f"(_ at-least {formula.least})" if formula.least else formula.operator
    return f"({head} {' '.join(map(to_smtlib, formula.parts))})"


def from_smtlib(text: str) -> Formula:
    """Parse a formula that `to_smtlib` wrote."""
    tokens = iter(re.findall(r"\|[^|]*\||\(_ at-least \d+\)|[()]|[a-z]+", text))

    def read(token: str) -> Formula:
        if token != "(":
            return token[1:-1] if token[0] == "|" else {"true": TRUE, "false": FALSE}[token]
        head = next(tokens)
        parts = tuple(read(inner) for inner in iter(tokens.__next__, ")"))
        if head.startswith("(_"):
            return Compound("at-least", parts, int(head.split()[-1][:-1]))
        return Compound(head, parts)

    return read(next(tokens))


def to_text(formula: Formula, nested: bool = False) -> str:
    """Write the formula for people to read, in the notation of world.yaml."""
    if isinstance(formula, str):
        return formula
    if not formula.parts:
        return to_smtlib(formula)
    parts = [to_text(part, nested=True) for part in formula.parts]
    if formula.operator == "not":
        return f"-{parts[0]}"
    if formula.least:
        return f"at_least({formula.least}; {', '.join(parts)})"
    if formula.operator == "xor":
        return f"odd({', '.join(parts)})"
    joined = (" & " if formula.operator == "and" else " | ").join(parts)
    return f"({joined})" if nested else joined
