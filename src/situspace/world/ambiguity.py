"""This module finds formulas that books read in different ways, and spells out two readings.

Books differ on how arrows group, and on whether a quantifier reaches past an arrow.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from nltk.sem.logic import LogicParser, Tokens

from situspace.world.formulas import join_in_halves

LONG_CHAIN = 16  # grouping more operands than this from the left could exhaust Python's stack
_ARROWS = (*Tokens.IMP_LIST, *Tokens.IFF_LIST)
_Span = tuple[int, int]
_Insertions = list[tuple[int, str]]  # each text goes in at its position


class _Item(NamedTuple):
    """An item is a token, or a whole pair of brackets, whose text is then `(`."""

    text: str
    start: int
    end: int


def two_readings(text: str) -> tuple[str, str] | None:
    """Return an ambiguous formula as NLTK reads it, and as others do. It must be well formed."""
    nltks: _Insertions = []
    others: _Insertions = []
    for level in _levels(text):
        _scopes(level, nltks, others)
        _arrows(level, text, nltks, others)
    return (_with(text, nltks), _with(text, others)) if nltks else None


def _levels(text: str) -> Iterator[list[_Item]]:
    """Yield the items within each pair of brackets or each argument, and then the outermost."""
    tokens, starts = LogicParser().process(text)
    open_levels: list[list[_Item]] = [[]]
    for number, token in enumerate(tokens):
        item = _Item(token, starts[number], starts[number] + len(token))
        if token in (Tokens.CLOSE, Tokens.COMMA):
            yield open_levels.pop()
            open_levels[-1][-1] = open_levels[-1][-1]._replace(end=item.end)
        else:
            open_levels[-1].append(item)
        if token in (Tokens.OPEN, Tokens.COMMA):
            open_levels.append([])
    yield open_levels[0]


def _scopes(level: list[_Item], nltks: _Insertions, others: _Insertions) -> None:
    """Bracket each quantifier whose scope has no brackets, if an arrow comes after it."""
    texts = [item.text for item in level]
    last_arrow = max((n for n, text in enumerate(texts) if text in _ARROWS), default=0)
    for start in (n for n in range(last_arrow) if texts[n] in Tokens.QUANTS):
        end = next(n for n in range(start, len(texts)) if texts[n] in Tokens.BINOPS)
        scope = next(n for n in range(start + 1, end) if texts[n] in Tokens.TOKENS or n == end - 1)
        scope += texts[scope] == Tokens.DOT
        if texts[end - 1] != Tokens.OPEN or not (scope == end - 1 or texts[end - 2] == Tokens.DOT):
            _bracket(nltks, (level[start].start, level[end - 1].end))
            _bracket(others, (level[scope].start, level[-1].end))


def _arrows(level: list[_Item], text: str, nltks: _Insertions, others: _Insertions) -> None:
    """Bracket the operands of two or more arrows."""
    places = [n for n, item in enumerate(level) if item.text in _ARROWS]
    if not places[1:]:
        return
    operands = [(level[a + 1].start, level[b - 1].end) for a, b in pairwise([-1, *places, 0])]
    whole = operands[0][0], operands[-1][1]

    def join(first: _Span, second: _Span) -> _Span:
        if (span := (first[0], second[1])) != whole:
            _bracket(nltks, span)
        return span

    is_iff = [level[n].text in Tokens.IFF_LIST for n in places]
    sides = operands[:1]
    for iff, operand in zip(is_iff, operands[1:], strict=True):
        sides.append(operand if iff else join(sides.pop(), operand))
    if len(sides) > LONG_CHAIN:
        join_in_halves(join, sides)
    else:
        for side in sides[1:]:
            join(sides[0], side)
    if all(is_iff):
        others += [(end, f") & ({text[start:end]}") for start, end in operands[1:-1]]
        _bracket(others, whole)
    else:
        for start, end in operands[1:-1]:
            _bracket(others, (whole[0], end) if is_iff[0] else (start, whole[1]))


def _bracket(insertions: _Insertions, span: _Span) -> None:
    insertions += [(span[0], "("), (span[1], ")")]


def _with(text: str, insertions: _Insertions) -> str:
    for position, inserted in sorted(insertions, key=lambda pair: pair[0])[::-1]:
        text = text[:position] + inserted + text[position:]
    return " ".join(text.split())
