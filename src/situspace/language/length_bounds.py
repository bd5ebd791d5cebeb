"""This module bounds the length of a grammar's phrases, and orders its rules for generation."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from nltk.featstruct import TYPE, unify

from situspace.errors import SituspaceError
from situspace.language.grammar import Category, Grammar, Rule
from situspace.world.limits import MAX_WORDS_IN_SENTENCE


@dataclass(frozen=True)
class LengthBounds:
    """These bounds tell the generator which rules to apply, and up to which length."""

    rules: list[Rule]  # the reachable rules, in bottom-up order unless `recursive`
    recursive: bool  # whether some category can contain a category of the same name
    max_length: dict[str, int]  # the most words that each category can have within a sentence


def length_bounds_of(grammar: Grammar, max_words: int | None) -> LengthBounds:
    """Return the grammar's length bounds, and refuse unbounded or overlong sentences."""
    rules = _reachable(grammar)
    needs = {
        name: list(
            dict.fromkeys(s.name for r in expansions for s in r.right if isinstance(s, Category))
        )
        for name, expansions in rules.items()
    }
    try:
        order, recursive = list(TopologicalSorter(needs).static_order()), False
    except CycleError:
        order, recursive = list(rules)[::-1], True
    if recursive:
        longest = _longest_by_rule(rules, grammar.start) if max_words is None else max_words
    else:
        longest = _longest(order, rules)[grammar.start]
        longest = longest if max_words is None else min(longest, max_words)
    if longest > MAX_WORDS_IN_SENTENCE:
        raise SituspaceError(
            f"{rules[grammar.start][0].place}: sentences of {longest} words, and the limit is "
            f"{MAX_WORDS_IN_SENTENCE}: set a lower `max_words` in world.yaml"
        )
    ordered = [rule for name in order for rule in rules[name]]
    return LengthBounds(ordered, recursive, _max_lengths(ordered, grammar.start, longest))


def _reachable(grammar: Grammar) -> dict[str, list[Rule]]:
    """Return the rules of each category that can be reached from the start category."""
    rules: dict[str, list[Rule]] = {}
    for rule in grammar.rules:
        rules.setdefault(rule.left.name, []).append(rule)
    reached = set()
    pending = [grammar.start]
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += [s.name for r in rules[name] for s in r.right if isinstance(s, Category)]
    return {name: expansions for name, expansions in rules.items() if name in reached}


def _longest(order: list[str], rules: dict[str, list[Rule]]) -> dict[str, int]:
    """Return the greatest length of each category in a grammar without recursion."""
    longest: dict[str, int] = {}
    for name in order:
        longest[name] = max(
            sum(1 if isinstance(s, str) else longest[s.name] for s in rule.right)
            for rule in rules[name]
        )
    return longest


def _longest_by_rule(rules: dict[str, list[Rule]], start: str) -> int:
    """Return the greatest sentence length, following only rules whose features unify.

    Features can end a recursion among category names, as in `S -> NP S/NP`.
    """
    fillers = {
        rule: [
            [other for other in rules[symbol[TYPE]] if unify(symbol, other.production.lhs())]
            for symbol in rule.production.rhs()
            if not isinstance(symbol, str)
        ]
        for expansions in rules.values()
        for rule in expansions
    }
    needs = {rule: [other for slot in slots for other in slot] for rule, slots in fillers.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise SituspaceError(
            f"{cycle[0].place}: the grammar is recursive "
            f"({' -> '.join(rule.left.name for rule in cycle)}): set `max_words` in world.yaml"
        ) from None
    longest: dict[Rule, int] = {}
    for rule in order:
        phrases = (max((longest[other] for other in slot), default=0) for slot in fillers[rule])
        longest[rule] = sum(isinstance(symbol, str) for symbol in rule.right) + sum(phrases)
    return max(longest[rule] for rule in rules[start])


def _max_lengths(rules: list[Rule], start: str, longest: int) -> dict[str, int]:
    """Return the most words that each category can span in a sentence of `longest` words.

    The bounds are iterated to a fixed point, together with each category's least length.
    """
    shortest = dict.fromkeys((rule.left.name for rule in rules), longest + 1)
    max_length = dict.fromkeys(shortest, -1) | {start: longest}

    def min_length(rule: Rule) -> int:
        return sum(1 if isinstance(s, str) else shortest[s.name] for s in rule.right)

    before = None
    while before != (now := (dict(shortest), dict(max_length))):
        before = now
        for rule in rules:
            shortest[rule.left.name] = min(shortest[rule.left.name], min_length(rule))
        for rule in reversed(rules):
            spare = max_length[rule.left.name] - min_length(rule)
            for symbol in rule.right if spare >= 0 else ():
                if isinstance(symbol, Category):
                    available = shortest[symbol.name] + spare
                    max_length[symbol.name] = max(max_length[symbol.name], available)
    return max_length
