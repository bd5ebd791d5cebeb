"""This module reads a formula without free variables, in world.yaml's notation or in SMT-LIB."""

import re
from itertools import accumulate

from situspace.world.formulas import TRUE, Formula, atoms_in, from_smtlib, to_smtlib
from situspace.world.grounding import Grounder
from situspace.world.limits import MAX_GROUND_DEPTH
from situspace.world.notation import FormulaError, TooLargeError, UnknownNameError, parse_formula
from situspace.world.signature import Signature

# In SMT-LIB every atom stands between bars, so no formula of world.yaml's notation looks like this.
SMTLIB = re.compile(
    r"(?:\s*(?:\|[^|\s]+\||\(\(_ at-least \d{1,9}\)|\((?:and|or|not)\b|\)|true|false))+\s*"
)


def read_formula(
    text: str, signature: Signature, notes: list[str], most: int | None = None
) -> Formula:
    """Parse and ground a formula, and add its likely misreadings to `notes`.

    It may have at `most` so many characters, and so many subformulas once it is ground.
    """
    if most and len(text) > most:
        raise TooLargeError(f"it has more than {most:,} characters")
    if SMTLIB.fullmatch(text) and text.strip() not in signature.index:
        return _read_smtlib(text, signature)
    grounder, expression = Grounder(signature), parse_formula(text, notes)
    for name in sorted(map(str, expression.free())):
        raise FormulaError(f"the variable '{name}' is not bound: add `exists {name}.`")
    if most and grounder.greatest_size(expression) > most:
        raise TooLargeError(f"it has more than {most:,} subformulas")
    for narrowing in grounder.narrowings(expression):
        if narrowing.named:
            raise FormulaError(str(narrowing))
        notes.append(f"in `{text}`, {narrowing}")
    return grounder.instances(expression)[0]


def _read_smtlib(text: str, signature: Signature) -> Formula:
    """Read a formula as the tables of sentences have it."""
    if max(accumulate((sign == "(") - (sign == ")") for sign in text)) > MAX_GROUND_DEPTH:
        raise TooLargeError(f"it is nested deeper than the limit of {MAX_GROUND_DEPTH}")
    try:
        formula = from_smtlib(text)
    except (KeyError, StopIteration):
        formula = TRUE
    if "".join(to_smtlib(formula).split()) != "".join(text.split()) or not _is_whole(formula):
        raise FormulaError("not a whole formula in SMT-LIB")
    for atom in (atom for atom in atoms_in(formula) if atom not in signature.index):
        raise UnknownNameError("atom", atom, signature.atoms)
    return formula


def _is_whole(formula: Formula) -> bool:
    """Tell whether every negation has exactly one part, and every count has enough."""
    return isinstance(formula, str) or (
        (formula.operator != "not" or len(formula.parts) == 1)
        and formula.least <= len(formula.parts)
        and all(map(_is_whole, formula.parts))
    )
