"""Reads an NLTK feature grammar into plain rules, with the place of each."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from nltk.featstruct import TYPE, FeatStruct, FeatStructReader
from nltk.grammar import SLASH, FeatStructNonterminal, read_grammar
from nltk.sem.logic import Variable

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.world.notation import FormulaError, parse_formula

Features = tuple[tuple[str, Any], ...]
"""Sorted (name, value) pairs. A value is text, a variable, a λ-term or nested features."""


class Category(NamedTuple):
    name: str
    features: Features


@dataclass(frozen=True)
class Rule:
    left: Category
    right: tuple[Category | str, ...]
    place: str


@dataclass(frozen=True)
class Grammar:
    start: str
    rules: tuple[Rule, ...]

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(s for r in self.rules for s in r.right if isinstance(s, str)))


_READER = FeatStructReader((SLASH, TYPE), FeatStructNonterminal)
_CODE = re.compile(r"""(?:'[^']*'|"[^"]*"|[^#])*""")
_STRAIGHT = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "→": "->"})


def _lines(layers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each (place, line) without its comment. A backslash continues a line."""
    lines = []
    for path, text in layers:
        pending = ""
        for number, line in enumerate([*text.translate(_STRAIGHT).split("\n"), ""], 1):
            pending += _CODE.findall(line)[0].strip()
            if pending.endswith("\\"):
                pending = pending[:-1] + " "
            elif pending:
                lines.append((f"{path}:{number}", pending))
                pending = ""
    return lines


def read_feature_grammar(layers: list[tuple[str, str]]) -> Grammar:
    rules: list[Rule] = []
    start, faults = None, []
    for place, line in _lines(layers):
        if directive := re.fullmatch(r"%\s*start\s+(\S+)", line):
            start = place, directive[1]
            continue
        try:
            rules += _parse_rules(line, place)
        except FormulaError as error:
            faults.append(f"{place}: {error}")
    raise_all(faults)
    if not rules:
        raise SituspaceError(f"{layers[0][0]}: the grammar has no rules")
    start = start or (rules[0].place, rules[0].left.name)
    raise_all([*_undefined(rules, start), *_unbound(rules)])
    return Grammar(start[1], tuple(rules))


def _parse_rules(line: str, place: str) -> list[Rule]:
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", line)
    if unquoted.count("[") != unquoted.count("]"):
        missing = "]" if unquoted.count("[") > unquoted.count("]") else "["
        raise FormulaError(f"unbalanced brackets in `{line}`: add the missing '{missing}'")
    for term in re.findall(r"=\s*<(.*?)(?<!-)>", unquoted):
        parse_formula(term)
    try:
        _, productions = read_grammar(line, _READER.read_partial)
    except ValueError as error:
        cause = "\n    ".join(str(error).splitlines()[1:]) or line
        raise FormulaError(
            f"not a rule such as `Name[REF=ann] -> 'ann' | Other`: {cause}"
        ) from None
    rules = []
    for production in productions:
        right = tuple(s if isinstance(s, str) else _category(s) for s in production.rhs())
        if any(isinstance(s, str) and s.split() != [s] for s in right):
            raise FormulaError("a word must be one token: quote each word by itself")
        rules.append(Rule(_category(production.lhs()), right, place))
    return rules


def _category(symbol: FeatStructNonterminal) -> Category:
    if not isinstance(symbol.get(TYPE), str):
        raise FormulaError("a category needs a name before its features")
    features = dict(_features(symbol))
    return Category(
        features.pop(str(TYPE)),
        tuple(sorted((features | {str(SLASH): features.get(str(SLASH), False)}).items())),
    )


def _features(structure: FeatStruct) -> Features:
    if not isinstance(structure, dict):
        raise FormulaError("a feature's value cannot be a list")
    pairs = (
        (str(name), _features(value) if isinstance(value, FeatStruct) else value)
        for name, value in structure.items()
    )
    return tuple(sorted(pairs, key=lambda pair: pair[0]))


def _undefined(rules: list[Rule], start: tuple[str, str]) -> list[str]:
    """Categories that no rule defines, and features that no rule of their category gives."""
    given: dict[str, set[str]] = {}
    for rule in rules:
        given.setdefault(rule.left.name, set()).update(dict(rule.left.features))
    used = [(start[0], Category(start[1], ()))]
    used += [(r.place, s) for r in rules for s in r.right if isinstance(s, Category)]
    faults = []
    for place, (name, features) in used:
        if name not in given:
            hint = suggestion(name, given)
            faults.append(f"{place}: no rule defines '{name}' (words need quotes){hint}")
            continue
        known = sorted(given[name] - {str(SLASH)})
        faults += [
            f"{place}: no rule gives {name} the feature '{feature}'{suggestion(feature, known)}"
            for feature, _ in features
            if feature not in given[name]
        ]
    return faults


def _variables(features: Features) -> set[Variable]:
    found = {value for _, value in features if isinstance(value, Variable)}
    return found.union(*(_variables(value) for _, value in features if isinstance(value, tuple)))


def _unbound(rules: list[Rule]) -> list[str]:
    """Variables of a phrase's rule that nothing fills. In a word's rule they mean "any"."""
    faults = []
    for rule in rules:
        if right := [_variables(s.features) for s in rule.right if isinstance(s, Category)]:
            loose = _variables(rule.left.features).difference(*right)
            faults += [
                f"{rule.place}: {v} is on the left but not on the right" for v in sorted(loose)
            ]
    return faults
