"""Enumerates the sentences that NLTK's `FeatureChartParser` accepts.

NLTK's own `generate` ignores features. Here phrases are built bottom-up and by length. Those with
equal features are kept together, and so are the beginnings of a rule with equal bindings, so that
unification happens once for each meaning, and not once for each wording.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from nltk.sem.logic import Variable

from situspace.errors import SituspaceError
from situspace.language.grammar import Category, Grammar, Rule
from situspace.language.length_bounds import Extent, measure
from situspace.language.unification import Bindings, Label, Symbol, is_name, variables_in
from situspace.world.limits import MAX_SENTENCES
from situspace.world.notation import FormulaError

Words = tuple[str, ...]
_SPARE_PASSES = 20  # beyond one for each category, for features that count up to a bound


def generate(grammar: Grammar, max_words: int | None) -> dict[str, list[tuple[Label, Rule]]]:
    """Each sentence with its readings: the start symbol's features, and the rule on top."""
    extent = measure(grammar, max_words)
    chart, sentences = _Chart(extent), dict[str, list[tuple[Label, Rule]]]()
    chart.fill(0)
    for length in range(1, extent.room[grammar.start] + 1):
        chart.fill(length)
        for phrase in chart.sentences(grammar, length):
            for words, rule in phrase.wordings.items():
                sentences.setdefault(" ".join(words), []).append((phrase.label, rule))
    return {sentence: sentences[sentence] for sentence in sorted(sentences)}


def rule_of_empty_sentence(grammar: Grammar) -> str | None:
    """The place of a rule by which no words at all are a sentence."""
    chart = _Chart(measure(grammar, 0))
    chart.fill(0)
    return next((phrase.wordings[()].place for phrase in chart.sentences(grammar, 0)), None)


@dataclass(slots=True)
class _Phrase:
    label: Label
    wordings: dict[Words, Rule]  # each with its rule


class _Cell:
    """The phrases of one category and length, which can be looked up by a feature's value."""

    def __init__(self) -> None:
        self.phrases: list[_Phrase] = []
        self.size = 0  # in wordings
        self._by_key: dict[Hashable, _Phrase] = {}
        self._by_feature: dict[Any, tuple[dict[Any, list[int]], list[int]]] = {}

    def add(self, label: Label, wordings: Sequence[Words], rule: Rule) -> int:
        """Returns how many wordings are new."""
        if label.key not in self._by_key:
            self._by_key[label.key] = _Phrase(label, {})
            self.phrases.append(self._by_key[label.key])
            self._by_feature.clear()
        known = self._by_key[label.key].wordings
        before = len(known)
        for words in wordings:
            known.setdefault(words, rule)
        self.size += len(known) - before
        return len(known) - before

    def candidates(self, symbol: Symbol, bindings: Bindings) -> Sequence[int]:
        """The positions of the phrases that meet the most selective of the symbol's demands."""
        fewest: tuple[Sequence[int], Sequence[int]] = range(len(self.phrases)), ()
        for feature, value in symbol.demands(bindings) if len(self.phrases) > 2 else ():
            named, others = self._index(feature)
            fewest = min(fewest, (named.get(value, ()), others), key=lambda p: sum(map(len, p)))
        return [*fewest[0], *fewest[1]]

    def _index(self, feature: Any) -> tuple[dict[Any, list[int]], list[int]]:
        if feature not in self._by_feature:
            named, others = self._by_feature[feature] = {}, []
            for position, phrase in enumerate(self.phrases):
                value = phrase.label.values.get(feature, ...)
                (named.setdefault(value, []) if is_name(value) else others).append(position)
        return self._by_feature[feature]


@dataclass(slots=True)
class _Beginning:
    """The first symbols of a rule, in every way that gives one length and the same bindings."""

    bindings: Bindings
    length: int
    rank: tuple[tuple[int, ...], tuple[int, ...]]  # its parts' lengths and positions, at the least
    ways: list[tuple["_Beginning", Sequence[Words] | dict[Words, Rule]]]
    wordings: list[Words] | None = None  # spelt out only if the rule is completed


class _PreparedRule:
    def __init__(self, rule: Rule) -> None:
        left, right = rule.production.lhs(), rule.production.rhs()
        reserved = set(variables_in([left, *right]))
        self.rule, self.left = rule, Symbol(left, reserved)
        self.right = [s if isinstance(s, str) else Symbol(s, reserved) for s in right]
        # After each symbol, the variables that still matter.
        self.live = [sorted(set(variables_in([left, *right[n + 1 :]]))) for n in range(len(right))]
        values = [v for s in rule.right if isinstance(s, Category) for _, v in s.features]
        stated = [value for value in values if value is not False]
        self.unconstrained = (
            len(values) - len(stated) == sum(isinstance(s, Category) for s in rule.right)
            and all(isinstance(value, Variable) for value in stated)
            and len(set(stated)) == len(stated)
        )


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except (FormulaError, ValueError, TypeError) as error:  # the last two are NLTK's
        raise SituspaceError(f"{place}: this rule cannot be applied: {error}") from None
    except RecursionError:
        raise SituspaceError(f"{place}: a λ-term of this rule never finishes reducing") from None


class _Chart:
    def __init__(self, extent: Extent) -> None:
        self._extent = extent
        self._rules: dict[Rule, _PreparedRule] = {}
        self._cells: dict[str, dict[int, _Cell]] = {name: {} for name in extent.room}
        self._counts: Counter[str] = Counter()
        self._applied: dict[tuple[Rule, int], list[int]] = {}

    def fill(self, length: int) -> None:
        rules = [r for r in self._extent.rules if length <= self._extent.room[r.left.name]]
        for _ in range(len(self._cells) + _SPARE_PASSES):
            grown = [rule for rule in rules if self._apply(rule, length)]
            if not (self._extent.recursive and grown):
                return
        raise SituspaceError(f"{grown[0].place}: this rule builds new meanings without new words")

    def sentences(self, grammar: Grammar, length: int) -> list[_Phrase]:
        cell = self._cells[grammar.start].get(length, _Cell())
        with _blaming(grammar.goal_place):
            goal = Symbol(grammar.goal, set(variables_in(grammar.goal)))
            return [phrase for phrase in cell.phrases if goal.match(phrase.label, Bindings({}))]

    def _apply(self, rule: Rule, length: int) -> bool:
        """Adds the rule's phrases of this length, and says whether any is new."""
        sizes = self._suffix_sizes(rule, length)
        if length not in sizes[0] or not self._has_new_parts(rule, length, sizes):
            return False
        name, added = rule.left.name, 0
        with _blaming(rule.place):
            if rule not in self._rules:
                self._rules[rule] = _PreparedRule(rule)
            prepared = self._rules[rule]
            # Without agreement every combination is a phrase, so the count is known beforehand.
            if prepared.unconstrained and self._all_flat(rule):
                _check_count(rule, sizes[0][length])
            for way in self._complete(prepared, length, sizes):
                wordings, label = _spell(way, rule), prepared.left.instantiate(way.bindings)
                cell = self._cells[name].setdefault(length, _Cell())
                added += cell.add(label, wordings, rule)
                _check_count(rule, self._counts[name] + added)
        self._counts[name] += added
        return added > 0

    def _suffix_sizes(self, rule: Rule, length: int) -> list[dict[int, int]]:
        """From each symbol on, the lengths that the rest can have, each with its most wordings."""
        sizes = [{0: 1}]
        for symbol in reversed(rule.right):
            cells = None if isinstance(symbol, str) else self._cells[symbol.name]
            own = {1: 1} if cells is None else {n: cell.size for n, cell in cells.items()}
            longer: dict[int, int] = {}
            for first, count in own.items():
                for rest, more in sizes[0].items():
                    if first + rest <= length:
                        longer[first + rest] = max(longer.get(first + rest, 0), count * more)
            sizes.insert(0, longer)
        return sizes

    def _has_new_parts(self, rule: Rule, length: int, sizes: list[dict[int, int]]) -> bool:
        """Shorter phrases are final, so only a part that can take all the words can be new."""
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
    ) -> list[_Beginning]:
        beginnings = [_Beginning(Bindings({}), 0, ((), ()), [], [()])]
        for symbol, live, rest in zip(rule.right, rule.live, sizes[1:], strict=True):
            longer: dict[Hashable, _Beginning] = {}
            for known in beginnings:
                steps = self._steps(symbol, known.bindings, length - known.length, rest)
                for own, position, bindings, wordings in steps:
                    rank = (*known.rank[0], own), (*known.rank[1], position)
                    key = known.length + own, bindings.key(live)
                    if (merged := longer.get(key)) is None:
                        longer[key] = _Beginning(bindings, key[0], rank, [(known, wordings)])
                    else:
                        merged.rank = min(merged.rank, rank)
                        merged.ways.append((known, wordings))
                _check_count(rule.rule, len(longer) // 2)  # some of them may yet fail
            beginnings = list(longer.values())
        return sorted(beginnings, key=lambda way: way.rank)

    def _steps(
        self, symbol: Symbol | str, bindings: Bindings, remaining: int, rest: dict[int, int]
    ) -> Iterator[tuple[int, int, Bindings, Sequence[Words] | dict[Words, Rule]]]:
        """What can stand for the symbol, and leave a length that the rest of the rule can fill."""
        if isinstance(symbol, str):
            if remaining - 1 in rest:
                yield 1, 0, bindings, [(symbol,)]
            return
        for own, cell in self._cells[symbol.name].items():
            for position in cell.candidates(symbol, bindings) if remaining - own in rest else ():
                phrase = cell.phrases[position]
                if extended := symbol.match(phrase.label, bindings):
                    yield own, position, extended, phrase.wordings


def _spell(beginning: _Beginning, rule: Rule) -> list[Words]:
    if beginning.wordings is None:
        found: dict[Words, None] = {}
        for shorter, endings in beginning.ways:
            starts = _spell(shorter, rule)
            _check_count(rule, max(len(found), len(starts) * len(endings)))
            found.update({start + end: None for start in starts for end in endings})
        beginning.wordings = list(found)
    return beginning.wordings


def _check_count(rule: Rule, count: int) -> None:
    if count > MAX_SENTENCES:
        raise SituspaceError(
            f"{rule.place}: this rule takes {rule.left.name} past the limit of {MAX_SENTENCES:,} "
            "phrases: narrow it, or set a lower `max_words` in world.yaml"
        )
