"""A matrix's header determines its separator, and which of the world's atoms each column is."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from situspace.errors import SituspaceError, suggestion
from situspace.world.formulas import atom_name, split_atom

Names = Mapping[str, Sequence[str]]
"""This maps a file's name for a predicate, entity or atom to the world's candidate names."""

_BOOKKEEPING = ("", "chain", "draw")  # row numbers, and what a sampler puts beside the atoms
_ENCLOSED = re.compile(r'"[^"]*"| *\([^()]*\)')
_SIGN = re.compile(r"[,;|:!$%&*+/<=>?@\\^`~\x01-\x08]")


def split_header(line: str) -> tuple[list[str], str | None]:
    """Return the header's names and their separator, which is None for white space.

    pandas cannot do this, since few tools quote `play(ann, chess)`.
    """
    outside = line
    count = 1
    while count:
        outside, count = _ENCLOSED.subn(lambda match: "_" * len(match[0]), outside)
    signs = Counter(_SIGN.findall(outside))
    separator = max(signs, key=signs.__getitem__, default=None)
    cell = rf"(?:^|(?<=\{separator}))[^\{separator}]*" if separator else r"^(?=\t)|\S+"
    return [
        _normalise(line[slice(*match.span())]) for match in re.finditer(cell, outside)
    ], separator


def _normalise(name: str) -> str:
    return re.sub(r"""[\s"']|\(\)""", "", name)


class Vocabulary:
    """A vocabulary translates a file's column names into the world's names."""

    def __init__(self, known: Sequence[str], names: Names) -> None:
        self._known = dict.fromkeys(known)
        self._names = {
            _normalise(name): list(map(_normalise, targets)) for name, targets in names.items()
        }

    def recognised(self, cells: list[str]) -> int:
        """Count the cells that name something in the world."""
        return sum(bool(self._candidates(cell)) for cell in cells)

    def translate(self, cells: list[str], place: str) -> list[str]:
        """Return the world's name for each column, or "" if it is not part of the matrix."""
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
        """Return the world's names for a column, translating it whole or part by part."""
        predicate, arguments = split_atom(name)
        spellings = self._names.get(name, [])
        if not spellings and name == atom_name(predicate, arguments):
            choices = product(*(self._names.get(part, [part]) for part in (predicate, *arguments)))
            spellings = [atom_name(choice[0], choice[1:]) for choice in choices]
        return [atom for atom in dict.fromkeys(spellings) if atom in self._known]
