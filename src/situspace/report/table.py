"""This module formats the cells of a computed table, and compares them with the paper's."""

import csv
import io
from collections.abc import Collection
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import pandas as pd
from tabulate import tabulate

EMPTY = "–"
_SLACK = 1e-5
WRAPPED = 22  # characters; a column of longer texts can be set on several lines of this width


@dataclass
class Table:
    """A `Table` holds rows of values, the formats in which to print them, and notes to go below."""

    rows: list[dict[str, Any]]
    keys: int  # how many of the first columns name a row
    formats: dict[str, str] = field(default_factory=dict)  # for floats; "p" is for p-values
    default_format: str = ".2f"
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # the values that the page's prose tells
    as_in_paper: bool = True  # it pools and tests as the paper's table of its number does

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def text(self, row: dict[str, Any], column: str) -> str:
        value = row.get(column)
        style = self.formats.get(column, self.default_format)
        if pd.isna(value):
            return EMPTY
        if isinstance(value, Integral):
            return f"{value:,}"
        if not isinstance(value, Real):
            return str(value)
        if style == "p":
            return "<.001" if value < 0.001 else f"{value:.3f}"
        return format(value, style.replace(".", "z.", 1))

    def cells(self) -> list[list[str]]:
        columns = self.columns
        return [[self.text(row, column) for column in columns] for row in self.rows]

    def numeric(self) -> list[bool]:
        """Say for each column whether it holds numbers, which are aligned to the right."""
        return [
            index >= self.keys and any(isinstance(row.get(c), Real) for row in self.rows)
            for index, c in enumerate(self.columns)
        ]

    def __str__(self) -> str:
        """Return the table for a terminal, with its notes below."""
        return "\n".join([*aligned(self.columns, self.cells(), self.numeric()), *self.notes])

    def widths(self) -> list[int]:
        """Return the characters that each column needs, if its heading and long texts may wrap."""
        headings = [max(map(len, column.split()), default=0) for column in self.columns]
        cells = [max(map(len, column)) for column in zip(*self.cells(), strict=True)]
        return [min(max(pair), WRAPPED) for pair in zip(headings, cells, strict=True)]

    def blocks(self, limit: int) -> list[list[int]]:
        """Divide the columns among as few blocks as keep each within `limit` characters.

        Every block repeats the columns that name a row. A ± or a limit stays with its value.
        """
        widths, keys = [width + 2 for width in self.widths()], list(range(self.keys))
        units: list[list[int]] = []
        for index, column in enumerate(self.columns[self.keys :], self.keys):
            if units and (column in ("Lower", "Upper") or column.startswith("±")):
                units[-1].append(index)
            else:
                units.append([index])
        blocks = [keys]
        for unit in units:
            if blocks[-1] != keys and sum(widths[i] for i in blocks[-1] + unit) > limit:
                blocks.append(keys)
            blocks[-1] = blocks[-1] + unit
        return blocks


def aligned(
    columns: list[str], cells: list[list[str]], numeric: list[bool], style: str = "plain"
) -> list[str]:
    """Return the lines of a table in one of tabulate's styles, by default that for a terminal."""
    sides = ["right" if right else "left" for right in numeric]
    return tabulate(cells, columns, style, disable_numparse=True, colalign=sides).splitlines()


def agrees(ours: Any, printed: str) -> bool:
    """Say whether our value would be printed as the paper prints its own."""
    if pd.isna(ours) or printed == EMPTY:
        return bool(pd.isna(ours)) and printed == EMPTY
    if isinstance(ours, str):
        return ours == printed
    if printed.startswith("<"):
        return bool(ours < float(printed[1:]))
    half_unit = 0.5 * 10 ** -len(printed.partition(".")[2])
    return bool(abs(ours - float(printed)) <= half_unit + _SLACK)


def beside_paper(table: Table, reference: str, labels: Collection[str]) -> dict[str, Any]:
    """Compare a table with the paper's version, which `reference` gives as CSV text.

    A row about one network is compared only if its label is among `labels`.

    In the result, `paper` has the paper's value for each cell and whether ours agrees, or None.
    `only_ours` marks the rows that the paper lacks, and `only_paper` names the rows that we lack.
    """
    columns = table.columns
    lines = list(csv.DictReader(io.StringIO(reference)))
    keys = list(lines[0])[: table.keys]
    printed = {tuple(line[key] for key in keys): line for line in lines}
    found = [
        {}
        if "Architecture" in row and row["Architecture"] not in labels
        else printed.pop(tuple(str(row.get(key)) for key in keys), {})
        for row in table.rows
    ]
    return {
        "paper": [
            [
                [line[c], agrees(row.get(c), line[c])] if c not in keys and line.get(c) else None
                for c in columns
            ]
            for row, line in zip(table.rows, found, strict=True)
        ],
        "only_ours": [not line for line in found],
        "only_paper": [", ".join(key) for key in printed],
    }
