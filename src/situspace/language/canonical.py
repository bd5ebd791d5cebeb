"""A grammar has one canonical text, whatever its comments, layout, quotes and symbols.

Stored models are found by a digest of this text, so it must never change for a grammar that loads
today. That is why nothing here is printed by NLTK.
"""

import json
from collections.abc import Iterable
from typing import Any

from nltk import featstruct
from nltk.sem import logic

_OPERATORS = {
    logic.NegatedExpression: "not",
    logic.AndExpression: "and",
    logic.OrExpression: "or",
    logic.ImpExpression: "implies",
    logic.IffExpression: "iff",
    logic.EqualityExpression: "equals",
    logic.ApplicationExpression: "apply",
    logic.LambdaExpression: "lambda",
    logic.AllExpression: "all",
    logic.ExistsExpression: "exists",
    logic.IotaExpression: "iota",
}


def canonical_text(goal: Any, productions: Iterable[Any]) -> str:
    """Write the start category, and then one line for each rule, in order, with sorted features."""
    lines = [f"% start {_value_text(goal, {})}"]
    for production in productions:
        left, *right = (_value_text(symbol, {}) for symbol in (production.lhs(), *production.rhs()))
        lines.append(" ".join([left, "->", *right]))
    return "\n".join(lines)


def _value_text(value: Any, seen: dict[int, int]) -> str:
    """Write a feature value. A structure that was already written becomes the reference `@n`."""
    if isinstance(value, featstruct.FeatStruct):
        if id(value) in seen:  # shared with an earlier feature, or containing itself
            return f"@{seen[id(value)]}"
        seen[id(value)] = len(seen)
    if isinstance(value, dict):
        named = {n if isinstance(n, str) else f"*{n.name}": part for n, part in value.items()}
        return f"[{','.join(f'{name}={_value_text(named[name], seen)}' for name in sorted(named))}]"
    if isinstance(value, list):
        return f"list({','.join(_value_text(part, seen) for part in value)})"
    if isinstance(value, tuple):
        kind = "concat" if isinstance(value, featstruct.FeatureValueConcat) else "tuple"
        return f"{kind}({','.join(_value_text(part, seen) for part in value)})"
    if isinstance(value, frozenset):
        kind = "union" if isinstance(value, featstruct.FeatureValueUnion) else "set"
        return f"{kind}({','.join(sorted(_value_text(part, dict(seen)) for part in value))})"
    if isinstance(value, logic.Variable):
        return str(value.name)
    if isinstance(value, logic.Expression):
        return f"<{_term_text(value)}>"
    return json.dumps(value, ensure_ascii=False)


def _term_text(term: logic.Expression) -> str:
    """Write a λ-term in prefix notation."""
    if isinstance(term, logic.AbstractVariableExpression):
        return str(term.variable.name)
    bound = [term.variable.name] if isinstance(term, logic.VariableBinderExpression) else []
    return f"({' '.join([_OPERATORS[type(term)], *bound, *term.visit(_term_text, list)])})"
