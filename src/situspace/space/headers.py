"""A matrix's header: its separator, and which of the world's atoms each column is."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from situspace.errors import SituspaceError, suggestion
from situspace.world.formulas import atom_name, split_atom

Names = Mapping[str, Sequence[str]]
"""From a file's name for a predicate, an entity or a whole atom to the world's candidates."""

_BOOKKEEPING = ("", "chain", "draw")  # row numbers, and what a sampler puts beside the atoms
_ENCLOSED = re.compile(r'"[^"]*"| *\([^()]*\)')
_SIGN = re.compile(r"[,;|:!$%&*+/<=>?@\\^`~\x01-\x08]")


def split_header(line: str) -> tuple[list[str], str | None]:
    """The names, and their separator, which is None for white space.

    pandas cannot do this, since few tools quote `play(ann, chess)`.
    """
    outside, count = line, 1
    while count:
        outside, count = _ENCLOSED.subn(lambda match: "_" * len(match[0]), outside)
    signs = Counter(_SIGN.findall(outside))
    separator = max(signs, key=signs.__getitem__, default=None)
    cell = rf"(?:^|(?<=\{separator}))[^\{separator}]*" if separator else r"^(?=\t)|\S+"
    return [_tidy(line[slice(*match.span())]) for match in re.finditer(cell, outside)], separator


def _tidy(name: str) -> str:
    return re.sub(r"""[\s"']|\(\)""", "", name)


class Vocabulary:
    """The world's names for a file's columns."""

    def __init__(self, known: Sequence[str], names: Names) -> None:
        self._known = dict.fromkeys(known)
        self._names = {_tidy(name): list(map(_tidy, own)) for name, own in names.items()}

    def recognised(self, cells: list[str]) -> int:
        return sum(bool(self._candidates(cell)) for cell in cells)

    def translate(self, cells: list[str], place: str) -> list[str]:
        """An empty name for a column that is no part of the matrix."""
        header: list[str] = []
        for name in cells:
            candidates = self._candidates(name)
            if not candidates and name not in _BOOKKEEPING:
                raise SituspaceError(
                    f"{place}: unknown atom '{name}'{suggestion(name, self._known)} "
                    "(`names`, beside `source`, maps a file's names to the world's)"
                )
            if candidates[1:]:
                raise SituspaceError(f"{place}: '{name}' could be {' or '.join(candidates)}")
            if candidates and candidates[0] in header:
                raise SituspaceError(f"{place}: '{candidates[0]}' is given twice")
            header += candidates or [""]
        return header

    def _candidates(self, name: str) -> list[str]:
        predicate, arguments = split_atom(name)
        spellings = self._names.get(name, [])
        if not spellings and name == atom_name(predicate, arguments):
            choices = product(*(self._names.get(part, [part]) for part in (predicate, *arguments)))
            spellings = [atom_name(choice[0], choice[1:]) for choice in choices]
        return [atom for atom in dict.fromkeys(spellings) if atom in self._known]
