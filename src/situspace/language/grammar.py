"""This module reads an NLTK feature grammar into rules, and records the place of each rule."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from nltk.featstruct import SLASH, TYPE, FeatStructReader
from nltk.grammar import FeatStructNonterminal, read_grammar
from nltk.sem.logic import Expression, Variable

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.language.canonical import canonical_text
from situspace.world.limits import MAX_RULES
from situspace.world.notation import FormulaError, parse_formula

Features = tuple[tuple[str, Any], ...]
"""Features are sorted (name, value) pairs. A value is text, a variable, a λ-term or features."""


class Category(NamedTuple):
    name: str
    features: Features


@dataclass(frozen=True, eq=False)
class Rule:
    left: Category
    right: tuple[Category | str, ...]
    place: str
    production: Any = field(repr=False)  # NLTK's form of the rule, which keeps shared values


@dataclass(frozen=True)
class Grammar:
    start: str
    rules: tuple[Rule, ...]
    goal: FeatStructNonterminal  # what a sentence must unify with: `start`, and its features
    nltk_goal: FeatStructNonterminal  # without `% start`, NLTK takes the first rule's features too
    goal_place: str
    notes: tuple[str, ...]
    has_terms: bool  # whether some feature's value is a λ-term

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(s for r in self.rules for s in r.right if isinstance(s, str)))

    @property
    def text(self) -> str:
        """Return the canonical text of the start category and the rules, which fix the language."""
        return canonical_text(self.goal, (rule.production for rule in self.rules))


_QUOTED = r"""'[^']*'|"[^"]*\""""
_ESCAPED = r"""[uU]?[rR]?(?:'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_CURLY = r"""[‘’]\S*?[‘’'](?=[\s|\],#]|$)|[“”„]\S*?[“”"](?=[\s|\],#]|$)"""
_PIECE = re.compile(rf"{_QUOTED}|{_CURLY}|.")
_PIECE_OF_FEATURES = re.compile(rf"{_ESCAPED}|{_CURLY}|<.*?(?<!-)>|.")
_NAME = r"[^\W\d](?:\w|[^\0-\x7f\s])*"


def _pieces(line: str) -> Iterator[tuple[str, int]]:
    """Yield each quotation, λ-term or character before any comment, with its depth in [ ]."""
    position = depth = 0
    while match := (_PIECE_OF_FEATURES if depth > 0 else _PIECE).match(line, position):
        piece, position = match[0], match.end()
        if piece == "#" and depth <= 0:
            return
        if piece[1:] and piece[0] in "‘’“”„":  # a word processor's quotes, around a word
            piece = _quoted(piece[1:-1])
        depth += (piece == "[") - (piece == "]")
        yield "->" if piece == "→" else piece, depth


def _quoted(word: str) -> str:
    return f'"{word}"' if "'" in word else f"'{word}'"


def _lines(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield each (place, line) without its comment, joining lines that end in a backslash."""
    pending = ""
    first = 0
    for number, line in enumerate([*text.split("\n"), ""], 1):
        first = first if pending else number
        pending = "".join(piece for piece, _ in _pieces(pending + line.strip())).strip()
        if pending.endswith("\\"):
            pending = pending[:-1] + " "
        elif pending:
            yield f"{path}:{first}", pending
            pending = ""


class _Reader(FeatStructReader):
    """This reader extends NLTK's to names in any script and to the formulas of world.yaml."""

    VALUE_HANDLERS = [
        (handler, re.compile({"read_sym_value": _NAME, "read_var_value": rf"\?{_NAME}"}[handler]))
        if handler in ("read_sym_value", "read_var_value")
        else (handler, pattern)
        for handler, pattern in FeatStructReader.VALUE_HANDLERS
    ]

    def __init__(self, as_nltk: bool) -> None:
        super().__init__((SLASH, TYPE), FeatStructNonterminal)
        self._as_nltk = as_nltk
        self.warnings: list[str] = []
        self.has_terms = False

    def read_logic_value(
        self, line: str, position: int, reentrances: object, match: re.Match[str]
    ) -> tuple[Expression, int]:
        self.has_terms = True
        return parse_formula(match[1], self.warnings, self._as_nltk), match.end()

    def read_str_value(
        self, line: str, position: int, reentrances: object, match: re.Match[str]
    ) -> tuple[str, int]:
        # NLTK's version of this method would pass the text to `eval`.
        if not (literal := re.compile(_ESCAPED).match(line, position)):
            raise ValueError("close quote", position)
        try:
            return ast.literal_eval(literal[0]), literal.end()
        except SyntaxError:
            raise ValueError("valid escape sequence", position) from None


def read_feature_grammar(layers: list[tuple[str, str]], as_nltk: bool = False) -> Grammar:
    """Read one grammar from the (path, text) of each layer, reporting all faults at once."""
    rules: list[Rule] = []
    lines = [line for layer in layers for line in _lines(*layer)]
    if len(lines) > MAX_RULES:
        raise SituspaceError(
            f"{lines[MAX_RULES][0]}: more than the limit of {MAX_RULES:,} lines of rules"
        )
    notes: list[str] = []
    start = None
    faults = []
    has_terms = False
    for place, line in lines:
        reader = _Reader(as_nltk)
        try:
            if line.startswith("%"):
                start = place, _parse_start(line, reader)
            else:
                rules += _parse_rules(line, place, reader)
        except FormulaError as error:
            faults.append(f"{place}: {error}")
        notes += [f"{place}: {warning}" for warning in reader.warnings]
        has_terms |= reader.has_terms
    raise_all(faults)
    if not rules:
        raise SituspaceError(f"{layers[0][0]}: the grammar has no rules")
    place, nltk_goal = start or (rules[0].place, rules[0].production.lhs())
    goal = nltk_goal if start else FeatStructNonterminal({TYPE: nltk_goal[TYPE]})
    raise_all(_undefined_categories(rules, place, goal[TYPE]))
    return Grammar(goal[TYPE], tuple(rules), goal, nltk_goal, place, tuple(notes), has_terms)


def _parse_start(line: str, reader: _Reader) -> FeatStructNonterminal:
    if not (directive := re.fullmatch(r"%\s*start\s+(.+)", line)):
        raise FormulaError(f"`{line}`: the only directive is `% start S`; a comment begins with #")
    try:
        goal, end = reader.read_partial(directive[1])
    except ValueError:
        goal, end = None, 0
    if end != len(directive[1]):
        raise FormulaError(f"`% start` takes one category, not `{directive[1]}`")
    _category(goal)
    return goal


def _parse_rules(line: str, place: str, reader: _Reader) -> list[Rule]:
    """Parse a line into one rule for each of its alternatives."""
    *_, (_, unclosed) = _pieces(line)
    if unclosed:
        missing = "]" if unclosed > 0 else "["
        raise FormulaError(f"unbalanced brackets in `{line}`: add the missing '{missing}'")
    try:
        _, productions = read_grammar(line, reader.read_partial)
    except (ValueError, TypeError, RecursionError) as error:
        cause = "\n    ".join(str(error).splitlines()[1:]) or line
        raise FormulaError(
            f"not a rule such as `Name[REF=ann] -> 'ann' | Other`: {cause}"
        ) from None
    rules = []
    for production in productions:
        right = tuple(s if isinstance(s, str) else _category(s) for s in production.rhs())
        if any(isinstance(s, str) and s.split() != [s] for s in right):
            raise FormulaError("a word must be one token: quote each word by itself")
        rules.append(Rule(_category(production.lhs()), right, place, production))
    return rules


def _category(symbol: FeatStructNonterminal) -> Category:
    name = symbol.get(TYPE) if isinstance(symbol, dict) else None
    if isinstance(name, Variable):
        raise FormulaError(f"a variable such as {name} can name a category only after a slash")
    if not isinstance(name, str):
        raise FormulaError("a category needs a name before its features")
    features = {str(SLASH): False} | dict(_features(symbol, ()))
    del features[str(TYPE)]
    return Category(name, tuple(sorted(features.items())))


def _features(structure: Any, within: tuple[int, ...]) -> Any:
    """Convert a feature structure into nested, sorted (name, value) pairs."""
    if not isinstance(structure, dict | list):
        return structure
    if id(structure) in within:
        return "..."  # a structure that contains itself
    items = structure.items() if isinstance(structure, dict) else enumerate(structure)
    pairs = ((str(name), _features(value, (*within, id(structure)))) for name, value in items)
    return tuple(sorted(pairs, key=lambda pair: pair[0]))


def _undefined_categories(rules: list[Rule], start_place: str, start: str) -> list[str]:
    """Return a message for each use of a category that no rule defines."""
    defined = dict.fromkeys(rule.left.name for rule in rules)
    used = [(r.place, s.name) for r in rules for s in r.right if isinstance(s, Category)]
    return [
        f"{place}: no rule defines '{name}' (words need quotes){suggestion(name, defined)}"
        for place, name in [(start_place, start), *used]
        if name not in defined
    ]
