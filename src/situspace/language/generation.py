"""This module enumerates the sentences that NLTK's `FeatureChartParser` accepts.

NLTK's own `generate` ignores features. Here a chart of phrases is built bottom-up and by length.
Phrases with equal features are packed together, and so are partial matches of a rule with equal
bindings. Unification therefore happens once for each meaning, and not once for each wording.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from nltk.sem.logic import Variable

from situspace.errors import SituspaceError
from situspace.language.grammar import Category, Grammar, Rule
from situspace.language.length_bounds import LengthBounds, length_bounds_of
from situspace.language.unification import Bindings, Label, Symbol, is_name, variables_in
from situspace.world.limits import MAX_SENTENCES
from situspace.world.notation import FormulaError

Words = tuple[str, ...]
# Each length gets one pass per category, plus these for features that count up to a bound.
_SPARE_PASSES = 20


def generate(grammar: Grammar, max_words: int | None) -> dict[str, list[tuple[Label, Rule]]]:
    """Map each sentence to its parses, each given as the start symbol's label and the top rule."""
    sentences = dict[str, list[tuple[Label, Rule]]]()
    for phrase in _whole_phrases(grammar, max_words):
        for words, rule in phrase.wordings.items():
            sentences.setdefault(" ".join(words), []).append((phrase.label, rule))
    return {sentence: sentences[sentence] for sentence in sorted(sentences)}


def nesting_depths(grammar: Grammar, max_words: int | None, category: str) -> dict[str, int]:
    """Map each sentence to the most phrases of this category on one branch of any of its trees."""
    phrases = sorted(_whole_phrases(grammar, max_words, category), key=lambda phrase: phrase.depth)
    return {" ".join(words): phrase.depth for phrase in phrases for words in phrase.wordings}


def _whole_phrases(
    grammar: Grammar, max_words: int | None, nested: str = ""
) -> Iterator["_Phrase"]:
    bounds = length_bounds_of(grammar, max_words)
    chart = _Chart(bounds, nested)
    chart.fill(0)
    for length in range(1, bounds.max_length[grammar.start] + 1):
        chart.fill(length)
        yield from chart.sentences(grammar, length)


@dataclass(slots=True)
class _Phrase:
    label: Label
    depth: int  # how deeply it nests the chart's `nested` category
    wordings: dict[Words, Rule]  # maps each wording to the first rule that derived it


class _Cell:
    """A cell holds the phrases of one category and length, indexed by their feature values."""

    def __init__(self) -> None:
        self.phrases: list[_Phrase] = []
        self.size = 0  # the number of wordings in all phrases
        self._by_key: dict[Hashable, _Phrase] = {}
        self._by_feature: dict[Any, tuple[dict[Any, list[int]], list[int]]] = {}

    def add(self, label: Label, depth: int, wordings: Sequence[Words], rule: Rule) -> int:
        """Add the wordings under their label and depth, and return how many of them are new."""
        if (key := (label.key, depth)) not in self._by_key:
            self._by_key[key] = _Phrase(label, depth, {})
            self.phrases.append(self._by_key[key])
            self._by_feature.clear()
        known = self._by_key[key].wordings
        before = len(known)
        for words in wordings:
            known.setdefault(words, rule)
        self.size += len(known) - before
        return len(known) - before

    def candidates(self, symbol: Symbol, bindings: Bindings) -> Sequence[int]:
        """Return the positions of the phrases that fit the symbol's most selective feature."""
        fewest: tuple[Sequence[int], Sequence[int]] = range(len(self.phrases)), ()
        for feature, value in symbol.required_values(bindings) if len(self.phrases) > 2 else ():
            named, others = self._index(feature)
            fewest = min(fewest, (named.get(value, ()), others), key=lambda p: sum(map(len, p)))
        return [*fewest[0], *fewest[1]]

    def _index(self, feature: Any) -> tuple[dict[Any, list[int]], list[int]]:
        """Group the phrases' positions by the feature's atomic value, and list the rest apart."""
        if feature not in self._by_feature:
            named, others = self._by_feature[feature] = {}, []
            for position, phrase in enumerate(self.phrases):
                value = phrase.label.values.get(feature, ...)
                (named.setdefault(value, []) if is_name(value) else others).append(position)
        return self._by_feature[feature]


@dataclass(slots=True)
class _ActiveEdge:
    """An active edge packs the matches of a rule's first symbols with equal length and bindings."""

    bindings: Bindings
    length: int
    depth: int  # that of its deepest part
    # Edges are sorted by the least (lengths, positions) that their parts have in any derivation.
    rank: tuple[tuple[int, ...], tuple[int, ...]]
    # Each derivation is a shorter edge, followed by the wordings of one more symbol.
    derivations: list[tuple["_ActiveEdge", Sequence[Words] | dict[Words, Rule]]]
    wordings: list[Words] | None = None  # spelt out only if the rule is completed


class _PreparedRule:
    """A prepared rule holds a rule's symbols in the form that unification needs."""

    def __init__(self, rule: Rule) -> None:
        left, right = rule.production.lhs(), rule.production.rhs()
        reserved = set(variables_in([left, *right]))
        self.rule = rule
        self.left = Symbol(left, reserved)
        self.right = [s if isinstance(s, str) else Symbol(s, reserved) for s in right]
        # live[n] lists the variables that are still needed after symbol n has been matched.
        self.live = [sorted(set(variables_in([left, *right[n + 1 :]]))) for n in range(len(right))]
        values = [v for s in rule.right if isinstance(s, Category) for _, v in s.features]
        stated = [value for value in values if value is not False]
        # A rule is unconstrained if its right side demands no value and no agreement.
        self.unconstrained = (
            len(values) - len(stated) == sum(isinstance(s, Category) for s in rule.right)
            and all(isinstance(value, Variable) for value in stated)
            and len(set(stated)) == len(stated)
        )


@contextmanager
def _errors_at(place: str) -> Iterator[None]:
    """Turn a failure to apply a rule into an error that gives the rule's place."""
    try:
        yield
    except (FormulaError, ValueError, TypeError) as error:  # the last two are NLTK's
        raise SituspaceError(f"{place}: this rule cannot be applied: {error}") from None
    except RecursionError:
        raise SituspaceError(f"{place}: a λ-term of this rule never finishes reducing") from None


class _Chart:
    """The chart holds every phrase built so far, in one cell for each category and length."""

    def __init__(self, bounds: LengthBounds, nested: str) -> None:
        self._bounds, self._nested = bounds, nested
        self._rules: dict[Rule, _PreparedRule] = {}
        self._cells: dict[str, dict[int, _Cell]] = {name: {} for name in bounds.max_length}
        self._counts: Counter[str] = Counter()
        self._applied: dict[tuple[Rule, int], list[int]] = {}

    def fill(self, length: int) -> None:
        """Build all phrases of this length, repeating recursive rules until nothing is new."""
        rules = [r for r in self._bounds.rules if length <= self._bounds.max_length[r.left.name]]
        for _ in range(len(self._cells) + _SPARE_PASSES):
            grown = [rule for rule in rules if self._apply(rule, length)]
            if not (self._bounds.recursive and grown):
                return
        fault = f"nests {self._nested} ever deeper" if self._nested else "builds new meanings"
        raise SituspaceError(f"{grown[0].place}: this rule {fault} without new words")

    def sentences(self, grammar: Grammar, length: int) -> list[_Phrase]:
        """Return the phrases of this length that unify with the grammar's start category."""
        cell = self._cells[grammar.start].get(length, _Cell())
        with _errors_at(grammar.goal_place):
            goal = Symbol(grammar.goal, set(variables_in(grammar.goal)))
            return [phrase for phrase in cell.phrases if goal.match(phrase.label, Bindings({}))]

    def _apply(self, rule: Rule, length: int) -> bool:
        """Add the rule's phrases of this length, and tell whether any of them is new."""
        sizes = self._suffix_sizes(rule, length)
        if length not in sizes[0] or not self._has_new_parts(rule, length, sizes):
            return False
        name = rule.left.name
        added = 0
        with _errors_at(rule.place):
            if rule not in self._rules:
                self._rules[rule] = _PreparedRule(rule)
            prepared = self._rules[rule]
            # Without agreement every combination is a phrase, so the count is known beforehand.
            if prepared.unconstrained and self._all_flat(rule):
                _check_count(rule, sizes[0][length])
            for edge in self._complete(prepared, length, sizes):
                wordings = _wordings_of(edge, rule)
                label = prepared.left.instantiate(edge.bindings)
                cell = self._cells[name].setdefault(length, _Cell())
                added += cell.add(label, edge.depth + (name == self._nested), wordings, rule)
                _check_count(rule, self._counts[name] + added)
        self._counts[name] += added
        return added > 0

    def _suffix_sizes(self, rule: Rule, length: int) -> list[dict[int, int]]:
        """Return the possible lengths of each suffix of the rule's right side.

        Each length maps to the most wordings that any one division among the symbols gives.
        """
        sizes = [{0: 1}]
        for symbol in reversed(rule.right):
            cells = None if isinstance(symbol, str) else self._cells[symbol.name]
            symbol_sizes = {1: 1} if cells is None else {n: cell.size for n, cell in cells.items()}
            longer: dict[int, int] = {}
            for first, count in symbol_sizes.items():
                for rest, more in sizes[0].items():
                    if first + rest <= length:
                        longer[first + rest] = max(longer.get(first + rest, 0), count * more)
            sizes.insert(0, longer)
        return sizes

    def _has_new_parts(self, rule: Rule, length: int, sizes: list[dict[int, int]]) -> bool:
        """Tell whether the rule has new phrases to combine since it was last tried at this length.

        Shorter phrases are final, so only a part that can span all the words can be new.
        """
        state = [
            cell.size if (cell := self._cells[symbol.name].get(length)) else 0
            for position, symbol in enumerate(rule.right)
            if isinstance(symbol, Category)
            and 0 in sizes[position + 1]
            and all(
                not isinstance(s, str) and 0 in self._cells[s.name] for s in rule.right[:position]
            )
        ]
        changed = self._applied.get((rule, length)) != state
        self._applied[rule, length] = state
        return changed

    def _all_flat(self, rule: Rule) -> bool:
        return all(
            phrase.label.flat
            for symbol in rule.right
            if isinstance(symbol, Category)
            for cell in self._cells[symbol.name].values()
            for phrase in cell.phrases
        )

    def _complete(
        self, rule: _PreparedRule, length: int, sizes: list[dict[int, int]]
    ) -> list[_ActiveEdge]:
        """Match the rule's symbols from left to right, and return the completed edges in order."""
        edges = [_ActiveEdge(Bindings({}), 0, 0, ((), ()), [], [()])]
        for symbol, live, rest in zip(rule.right, rule.live, sizes[1:], strict=True):
            longer: dict[Hashable, _ActiveEdge] = {}
            for edge in edges:
                matches = self._matches(symbol, edge.bindings, length - edge.length, rest)
                for part_length, depth, position, bindings, wordings in matches:
                    rank = (*edge.rank[0], part_length), (*edge.rank[1], position)
                    key = edge.length + part_length, max(edge.depth, depth), bindings.key(live)
                    if (merged := longer.get(key)) is None:
                        longer[key] = _ActiveEdge(bindings, *key[:2], rank, [(edge, wordings)])
                    else:
                        merged.rank = min(merged.rank, rank)
                        merged.derivations.append((edge, wordings))
                _check_count(rule.rule, len(longer) // 2)  # some of them may yet fail
            edges = list(longer.values())
        return sorted(edges, key=lambda completed: completed.rank)

    def _matches(
        self, symbol: Symbol | str, bindings: Bindings, remaining: int, rest: dict[int, int]
    ) -> Iterator[tuple[int, int, int, Bindings, Sequence[Words] | dict[Words, Rule]]]:
        """Yield the matches of the symbol that leave a length the rest of the rule can fill.

        A match has a length, a depth, a position in its cell, the bindings and the wordings.
        """
        if isinstance(symbol, str):
            if remaining - 1 in rest:
                yield 1, 0, 0, bindings, [(symbol,)]
            return
        for length, cell in self._cells[symbol.name].items():
            for position in cell.candidates(symbol, bindings) if remaining - length in rest else ():
                phrase = cell.phrases[position]
                if extended := symbol.match(phrase.label, bindings):
                    yield length, phrase.depth, position, extended, phrase.wordings


def _wordings_of(edge: _ActiveEdge, rule: Rule) -> list[Words]:
    """Return the edge's distinct wordings, which are computed on first use."""
    if edge.wordings is None:
        wordings: dict[Words, None] = {}
        for shorter, endings in edge.derivations:
            starts = _wordings_of(shorter, rule)
            _check_count(rule, max(len(wordings), len(starts) * len(endings)))
            wordings.update({start + end: None for start in starts for end in endings})
        edge.wordings = list(wordings)
    return edge.wordings


def _check_count(rule: Rule, count: int) -> None:
    if count > MAX_SENTENCES:
        raise SituspaceError(
            f"{rule.place}: this rule takes {rule.left.name} past the limit of {MAX_SENTENCES:,} "
            "phrases: narrow it, or set a lower `max_words` in world.yaml"
        )
