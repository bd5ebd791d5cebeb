"""Enumerates a feature grammar's sentences. NLTK's own `generate` ignores features.

Phrases are built bottom-up and by length. Those with equal features are kept together, so
unification happens once for each meaning, not once for each wording.
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import Any

from nltk.sem.logic import Expression, Variable

from situspace.errors import SituspaceError
from situspace.language.grammar import Category, Features, Grammar, Rule
from situspace.limits import MAX_SENTENCES, MAX_WORDS_IN_SENTENCE

Words = tuple[str, ...]
_Phrases = dict[Features, dict[Words, str]]  # each wording with the place of its rule
_Bindings = dict[Variable, Any]
_CLASH = object()
_MAX_PASSES = 20


def generate(grammar: Grammar, max_words: int | None) -> dict[str, list[tuple[Features, str]]]:
    """Each sentence with its readings: the start symbol's features, and the rule's place."""
    rules: dict[str, list[Rule]] = {}
    for rule in grammar.rules:
        rules.setdefault(rule.left.name, []).append(rule)
    needs = {
        name: list(dict.fromkeys(s.name for r in own for s in r.right if isinstance(s, Category)))
        for name, own in rules.items()
    }
    try:
        order, recursive = list(TopologicalSorter(needs).static_order()), False
    except CycleError as cycle:
        if max_words is None:
            names = cycle.args[1]
            raise SituspaceError(
                f"{rules[names[0]][0].place}: the grammar is recursive ({' -> '.join(names[::-1])})"
                ": set `max_words` in world.yaml"
            ) from None
        order, recursive = list(rules)[::-1], True
    longest = max_words if recursive else _longest(order, rules)[grammar.start]
    longest = min(filter(None, (longest, max_words)), default=0)
    if longest > MAX_WORDS_IN_SENTENCE:
        raise SituspaceError(
            f"{rules[grammar.start][0].place}: sentences of {longest} words, and the limit is "
            f"{MAX_WORDS_IN_SENTENCE}: set a lower `max_words` in world.yaml"
        )

    chart = _Chart()
    for length in range(longest + 1):
        chart.fill([rule for name in order for rule in rules[name]], length, recursive)
    sentences: dict[str, list[tuple[Features, str]]] = {}
    for length in range(1, longest + 1):
        for features, wordings in chart.phrases.get((grammar.start, length), {}).items():
            for words, place in wordings.items():
                sentences.setdefault(" ".join(words), []).append((features, place))
    return dict(sorted(sentences.items()))


def _longest(order: list[str], rules: dict[str, list[Rule]]) -> dict[str, int]:
    longest: dict[str, int] = {}
    for name in order:
        longest[name] = max(
            sum(1 if isinstance(s, str) else longest[s.name] for s in rule.right)
            for rule in rules[name]
        )
    return longest


class _Chart:
    def __init__(self) -> None:
        self.phrases: dict[tuple[str, int], _Phrases] = {}
        self._counts: dict[str, int] = {}
        self._applied: set[tuple[Rule, tuple[tuple[int, int], ...]]] = set()

    def fill(self, rules: list[Rule], length: int, recursive: bool) -> None:
        for _ in range(_MAX_PASSES):
            grown = [rule for rule in rules if self._apply(rule, length)]
            if not (recursive and grown):
                return
        raise SituspaceError(f"{grown[0].place}: this rule builds new meanings without new words")

    def _apply(self, rule: Rule, length: int) -> bool:
        name = rule.left.name
        before = self._counts.setdefault(name, 0)
        for lengths in list(self._divisions(rule.right, length)):
            options = [self._options(s, n) for s, n in zip(rule.right, lengths, strict=True)]
            sizes = [sum(len(wordings) for _, wordings in option) for option in options]
            state = rule, tuple(zip(lengths, sizes, strict=True))
            if state in self._applied:
                continue
            self._applied.add(state)
            # Without agreement every combination is a phrase, so the count is known beforehand.
            if _unconstrained(rule):
                _check_count(rule, self._counts[name], prod(sizes))
            for bindings, parts in _matches(rule.right, options, {}):
                _check_count(rule, self._counts[name], prod(map(len, parts)))
                features = _instantiate(rule.left.features, bindings, rule.place)
                known = self.phrases.setdefault((name, length), {}).setdefault(features, {})
                size = len(known)
                for pieces in product(*parts):
                    known.setdefault(sum(pieces, ()), rule.place)
                self._counts[name] += len(known) - size
        return self._counts[name] > before

    def _options(self, symbol: Category | str, length: int) -> list[tuple[Features, list[Words]]]:
        if isinstance(symbol, str):
            return [((), [(symbol,)])]
        return [(f, list(words)) for f, words in self.phrases[symbol.name, length].items()]

    def _divisions(
        self, symbols: tuple[Category | str, ...], length: int
    ) -> Iterator[tuple[int, ...]]:
        """The ways to share `length` words among the symbols."""
        if not symbols:
            yield from [()] if length == 0 else []
            return
        first = symbols[0]
        for own in range(length + 1):
            if own == 1 if isinstance(first, str) else (first.name, own) in self.phrases:
                yield from ((own, *rest) for rest in self._divisions(symbols[1:], length - own))


def _unconstrained(rule: Rule) -> bool:
    values = [v for s in rule.right if isinstance(s, Category) for _, v in s.features if v]
    return all(isinstance(v, Variable) for v in values) and len(set(values)) == len(values)


def _check_count(rule: Rule, present: int, more: int) -> None:
    if present + more > MAX_SENTENCES:
        raise SituspaceError(
            f"{rule.place}: this rule takes {rule.left.name} past the limit of {MAX_SENTENCES:,} "
            "phrases: narrow it, or set a lower `max_words` in world.yaml"
        )


def _matches(
    symbols: tuple[Category | str, ...],
    options: list[list[tuple[Features, list[Words]]]],
    bindings: _Bindings,
) -> Iterator[tuple[_Bindings, list[list[Words]]]]:
    if not symbols:
        yield bindings, []
        return
    wanted = () if isinstance(symbols[0], str) else symbols[0].features
    for features, wordings in options[0]:
        extended = dict(bindings)
        if _unify(wanted, features, extended) is not _CLASH:
            for final, rest in _matches(symbols[1:], options[1:], extended):
                yield final, [wordings, *rest]


def _unify(wanted: Any, found: Any, bindings: _Bindings) -> Any:
    """Unifies a rule's value with a finished phrase's, which has no variables left."""
    if isinstance(wanted, Variable):
        merged = _unify(bindings[wanted], found, bindings) if wanted in bindings else found
        bindings[wanted] = merged
        return merged
    if isinstance(wanted, tuple) and isinstance(found, tuple):
        features = dict(found)
        for name, value in wanted:
            features[name] = _unify(value, features[name], bindings) if name in features else value
            if features[name] is _CLASH:
                return _CLASH
        return tuple(sorted(features.items()))
    return found if type(wanted) is type(found) and wanted == found else _CLASH


def _instantiate(features: Features, bindings: _Bindings, place: str) -> Features:
    """A feature whose variable is unbound is left out: it then agrees with anything."""
    filled = []
    for name, value in features:
        if isinstance(value, Variable):
            value = bindings.get(value)
        elif isinstance(value, tuple):
            value = _instantiate(value, bindings, place)
        elif isinstance(value, Expression):
            value = _reduce(value, bindings, place)
        if value is not None:
            filled.append((name, value))
    return tuple(filled)


def _reduce(term: Expression, bindings: _Bindings, place: str) -> Expression:
    # Entities named by a plain feature may stand in a λ-term too.
    for variable in sorted(v for v in term.variables() if v.name.startswith("?")):
        value = bindings.get(variable)
        if not isinstance(value, Expression | str):
            raise SituspaceError(
                f"{place}: {variable} in <{term}> gets no value from the phrases on the right"
            )
        term = term.replace(
            variable, Expression.fromstring(value) if isinstance(value, str) else value
        )
    try:
        return term.simplify()
    except RecursionError:
        raise SituspaceError(f"{place}: the λ-term <{term}> never finishes reducing") from None
