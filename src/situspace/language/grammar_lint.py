"""What NLTK accepts in a grammar, though its writer probably meant something else."""

from collections import Counter
from collections.abc import Iterator

from nltk.sem.logic import Variable

from situspace.errors import suggestion
from situspace.language.generation import rule_of_empty_sentence
from situspace.language.grammar import Category, Grammar, Rule
from situspace.language.unification import variables_in


def grammar_notes(grammar: Grammar) -> list[str]:
    notes = [
        *grammar.notes,
        *_free_features(grammar),
        *_unread_features(grammar),
    ]
    if narrows_in_nltk(grammar):
        notes.append(
            f"{grammar.goal_place}: without `% start {grammar.start}`, every {grammar.start} is a "
            "sentence here, but NLTK's own parser takes only those with this rule's features: "
            "add that line"
        )
    for rule in grammar.rules:
        # In a word's rule they mean "any", and one that stands twice ties two features together.
        if any(isinstance(symbol, Category) for symbol in rule.right):
            notes += [_unfilled(rule, v) for v, uses in _loose_variables(rule).items() if uses == 1]
    if place := rule_of_empty_sentence(grammar):
        notes.append(f"{place}: this rule also gives a sentence of no words, which is left out")
    return notes


def unfilled_roles(grammar: Grammar, roles: list[str]) -> Iterator[str]:
    """Faults: roles of a sentence that nothing can fill, and that its meaning would lack."""
    features = {role.upper() for role in roles}
    parts = {s.name for rule in grammar.rules for s in rule.right if isinstance(s, Category)}
    for rule in grammar.rules if grammar.start not in parts else ():
        if rule.left.name == grammar.start and any(isinstance(s, Category) for s in rule.right):
            loose = _loose_variables(rule)
            for name, value in rule.left.features:
                if name in features and isinstance(value, Variable) and value in loose:
                    yield _unfilled(rule, value)


def narrows_in_nltk(grammar: Grammar) -> bool:
    """Tell whether NLTK, for want of a `% start` line, may accept fewer sentences than we do."""
    if grammar.goal is grammar.nltk_goal:
        return False
    rivals = [dict(r.left.features) for r in grammar.rules if r.left.name == grammar.start]
    fixed = any(
        any(variables_in(value)) or any(rival.get(name, value) != value for rival in rivals)
        for name, value in grammar.rules[0].left.features
        if name.isidentifier() and not isinstance(value, Variable)
    )
    shared = max(Counter(variables_in(grammar.nltk_goal)).values(), default=0) > 1
    return fixed or (len(rivals) > 1 and shared)


def _unfilled(rule: Rule, variable: Variable) -> str:
    return f"{rule.place}: {variable} is on the left but not on the right"


def _loose_variables(rule: Rule) -> dict[Variable, int]:
    right = set(variables_in(rule.production.rhs()))
    uses = Counter(variables_in(rule.production.lhs()))
    return {v: uses[v] for v in sorted(uses) if v.name.startswith("?") and v not in right}


def _free_features(grammar: Grammar) -> Iterator[str]:
    given: dict[str, set[str]] = {}
    for rule in grammar.rules:
        given.setdefault(rule.left.name, set()).update(dict(rule.left.features))
    for rule in grammar.rules:
        for symbol in rule.right:
            if isinstance(symbol, Category):
                for feature in sorted(dict(symbol.features).keys() - given[symbol.name]):
                    known = sorted(filter(str.isidentifier, given[symbol.name]))
                    yield (
                        f"{rule.place}: no rule gives {symbol.name} the feature '{feature}', so it "
                        f"agrees with anything and has no value{suggestion(feature, known)}"
                    )


def _unread_features(grammar: Grammar) -> Iterator[str]:
    """One that nothing asks for, in a rule that lacks one that is asked for, is likely a typo."""
    read: dict[str, set[str]] = {}
    for symbol in (s for rule in grammar.rules for s in rule.right if isinstance(s, Category)):
        read.setdefault(symbol.name, set()).update(dict(symbol.features))
    for rule in (rule for rule in grammar.rules if rule.left.name != grammar.start):
        own, asked = set(dict(rule.left.features)), read.get(rule.left.name, set())
        if lacking := sorted(asked - own):
            for feature in sorted(own - asked):
                yield (
                    f"{rule.place}: no rule asks {rule.left.name} for '{feature}', and without "
                    f"'{lacking[0]}' this one agrees with anything"
                )
