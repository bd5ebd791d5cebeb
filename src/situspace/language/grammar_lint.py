"""These checks find what NLTK accepts in a grammar but its writer probably did not intend."""

from collections import Counter
from collections.abc import Iterator

from nltk.sem.logic import Variable

from situspace.errors import suggestion
from situspace.language.grammar import Category, Grammar, Rule
from situspace.language.unification import variables_in


def grammar_notes(grammar: Grammar) -> list[str]:
    """Return a warning, with its place, for each likely mistake in the grammar."""
    notes = [
        *grammar.notes,
        *_undefined_features(grammar),
        *_unread_features(grammar),
    ]
    if narrows_in_nltk(grammar):
        notes.append(
            f"{grammar.goal_place}: without `% start {grammar.start}`, every {grammar.start} is a "
            "sentence here, but NLTK's own parser takes only those with this rule's features: "
            "add that line"
        )
    for rule in grammar.rules:
        # An unbound variable is intended in a lexical rule, where it means "any value", and where
        # it occurs twice, which makes two features agree.
        if any(isinstance(symbol, Category) for symbol in rule.right):
            notes += [
                _unbound_message(rule, v)
                for v, uses in _unbound_variables(rule).items()
                if uses == 1
            ]
    return notes


def unfilled_roles(grammar: Grammar, roles: list[str]) -> Iterator[str]:
    """Yield a fault for each role of a sentence that nothing fills and its meaning would lack."""
    features = {role.upper() for role in roles}
    parts = {s.name for rule in grammar.rules for s in rule.right if isinstance(s, Category)}
    for rule in grammar.rules if grammar.start not in parts else ():
        if rule.left.name == grammar.start and any(isinstance(s, Category) for s in rule.right):
            unbound = _unbound_variables(rule)
            for name, value in rule.left.features:
                if name in features and isinstance(value, Variable) and value in unbound:
                    yield _unbound_message(rule, value)


def narrows_in_nltk(grammar: Grammar) -> bool:
    """Tell whether NLTK, for want of a `% start` line, may accept fewer sentences than we do."""
    if grammar.goal is grammar.nltk_goal:
        return False
    start_features = [dict(r.left.features) for r in grammar.rules if r.left.name == grammar.start]
    fixed = any(
        any(variables_in(value))
        or any(features.get(name, value) != value for features in start_features)
        for name, value in grammar.rules[0].left.features
        if name.isidentifier() and not isinstance(value, Variable)
    )
    shared = max(Counter(variables_in(grammar.nltk_goal)).values(), default=0) > 1
    return fixed or (len(start_features) > 1 and shared)


def _unbound_message(rule: Rule, variable: Variable) -> str:
    return f"{rule.place}: {variable} is on the left but not on the right"


def _unbound_variables(rule: Rule) -> dict[Variable, int]:
    """Count the uses of each variable that occurs on the rule's left side but not on its right."""
    right = set(variables_in(rule.production.rhs()))
    uses = Counter(variables_in(rule.production.lhs()))
    return {v: uses[v] for v in sorted(uses) if v.name.startswith("?") and v not in right}


def _undefined_features(grammar: Grammar) -> Iterator[str]:
    """Yield a warning for each feature that a rule asks of a category that never has it."""
    defined: dict[str, set[str]] = {}
    for rule in grammar.rules:
        defined.setdefault(rule.left.name, set()).update(dict(rule.left.features))
    for rule in grammar.rules:
        for symbol in rule.right:
            if isinstance(symbol, Category):
                for feature in sorted(dict(symbol.features).keys() - defined[symbol.name]):
                    known = sorted(filter(str.isidentifier, defined[symbol.name]))
                    yield (
                        f"{rule.place}: no rule gives {symbol.name} the feature '{feature}', so it "
                        f"agrees with anything and has no value{suggestion(feature, known)}"
                    )


def _unread_features(grammar: Grammar) -> Iterator[str]:
    """Yield a warning for each feature that is probably misspelt.

    A feature is suspect if no rule asks for it, and its own rule lacks one that is asked for.
    """
    read: dict[str, set[str]] = {}
    for symbol in (s for rule in grammar.rules for s in rule.right if isinstance(s, Category)):
        read.setdefault(symbol.name, set()).update(dict(symbol.features))
    for rule in (rule for rule in grammar.rules if rule.left.name != grammar.start):
        defined = set(dict(rule.left.features))
        asked = read.get(rule.left.name, set())
        if lacking := sorted(asked - defined):
            for feature in sorted(defined - asked):
                yield (
                    f"{rule.place}: no rule asks {rule.left.name} for '{feature}', and without "
                    f"'{lacking[0]}' this one agrees with anything"
                )
