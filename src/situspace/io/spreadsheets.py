"""This module reads tables in the forms that spreadsheets, R and pandas write."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.documents import read_text

csv.field_size_limit(2**31 - 1)  # experiment software writes whole images into a cell


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: dict[int, dict[str, str]]  # the non-blank rows, keyed by their spreadsheet row number
    separator: str

    @property
    def table(self) -> pd.DataFrame:
        """Return the cells as text, indexed by the place with which a message about them begins."""
        return pd.DataFrame([*self.rows.values()], [f"{self.path}:{row}" for row in self.rows])


def read_sheet(
    path: Path, required: Sequence[str], optional: Sequence[str], notes: list[str]
) -> Sheet:
    """Read a table whose header has the required columns. Every cell stays text."""
    return parse_sheet(path, read_text(path, notes), required, optional, notes)


def parse_sheet(
    path: Path,
    text: str,
    required: Sequence[str],
    optional: Sequence[str],
    notes: list[str],
    others: bool = True,
) -> Sheet:
    """Without `others`, the columns that are neither required nor optional are ignored.

    Files may have been joined end to end, so each row is read by the last header above it.
    """
    # Excel may begin the file with a `sep=` line, which does not count as a row.
    text = re.sub(r"\A\"?sep=.\"?\n", "", text.replace("\ufeff", ""))
    first = re.escape(required[0])
    heading = re.compile(rf'(^|[\t;,]|" )[ "]*{first}[ "]*($|[\t;,]| ")', re.IGNORECASE)
    filled = [line for line in text.split("\n") if line.strip()]
    header_line = next(filter(heading.search, filled), "".join(filled[:1]))
    # Only the header decides the separator, because sentences and formulas contain commas.
    separator = max("\t;,", key=header_line.count)
    # R quotes every name and all text, so there a bare NA is a missing value.
    if quoted := re.fullmatch(r'"[^"]*"(?:([\t;, ])"[^"]*")*', header_line.strip()):
        separator = quoted[1] or (" " if re.search(r'^"\d+" "', text, re.MULTILINE) else separator)
        bare_na = rf"(?<![^\n{separator}])NA(?![^\n{separator}])"
        text = re.sub(rf'("[^"]*")|{bare_na}', lambda match: match[1] or '""', text)
    lines = [*split_rows(path, text, separator).items()]
    title_rows = next((n for n, (_, c) in enumerate(lines) if required[0] in map(str.lower, c)), 0)
    if not lines[title_rows + 1 :]:
        raise SituspaceError(f"{path}: needs a header with `{required[0]}`, and a row under it")
    above, ((number, header), *lines) = lines[:title_rows], lines[title_rows:]
    if sum(sum(map(bool, cells)) >= sum(map(bool, header)) for _, cells in above) > 1:
        raise SituspaceError(
            f"{path}:{number}: this is the first header with `{required[0]}`, but there is a table "
            "above it: give that the same header, or delete it"
        )
    if quoted and all(len(cells) == len(header) + 1 for _, cells in lines):
        header = ["", *header]  # R's write.table gives the row names no place in the header
    names = _column_names(f"{path}:{number}", header, required, optional, others)
    blank, rows = dict.fromkeys(filter(None, names), ""), {}
    labels = {cell.lower() for cell in header if any(map(str.isalpha, cell))}
    if others and not all(cells[0].isdecimal() for _, cells in lines if cells[0] and not header[0]):
        notes.append(f"{path}:{number}: the first column is left out; name it if it holds data")
    for number, cells in lines:
        shared = labels.intersection(map(str.lower, cells))
        like_header = len(shared) > 1 and (2 * len(shared) > len(cells) or shared >= {*required})
        if like_header or cells == header:
            kept = [name for name in blank if name in (*required, *optional)]
            header, names = cells, _column_names(f"{path}:{number}", cells, kept, optional, others)
            for name in (name for name in names if name and name not in blank):
                raise SituspaceError(f"{path}:{number}: the first header has no column '{name}'")
        elif len(cells) == 1 < len(labels) and heading.search(cells[0]):
            raise SituspaceError(f"{path}:{number}: this header has another separator")
        elif _has_stray_cell(header, cells, others):
            raise SituspaceError(
                f"{path}:{number}: a cell has no column in the header; put a value with "
                f"{separator!r} in it in double quotes"
            )
        elif named := {n: cell for n, cell in zip(names, cells, strict=False) if n and cell}:
            rows[number] = blank | named
    return Sheet(path, rows, separator)


def _has_stray_cell(header: list[str], cells: list[str], inside: bool) -> bool:
    """Tell whether a cell lies beyond the named columns, or, with `inside`, between them."""
    if len(cells) <= len(header) and all(header):
        return False
    named = [place for place, name in enumerate(header) if name]
    gaps = (c for name, c in [*zip(header, cells, strict=False)][named[0] :] if not name)
    return any(cells[named[-1] + 1 :]) or (inside and any(gaps))


def split_rows(path: Path, text: str, separator: str) -> dict[int, list[str]]:
    """Return the cells of each row that is not blank, by the row's number.

    pandas would join the rows between two stray quotes in silence, and pad short rows.
    """
    if separator == "\t" and len({line.count("\t") for line in text.split("\n") if line}) == 1:
        # Each line is a row. EyeLink does not escape a quote, which would swallow the next rows.
        text = re.sub(r'(?m)(?<![^\t\n]) *"(?!(?:[^"\t\n]|"")*"(?:\t|$))[^\t\n]*', _quote, text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend([cell.strip() for cell in row] for row in reader)
    except csv.Error as error:
        raise SituspaceError(
            f"{path}:{len(rows) + 1}: a quote is not closed, or is out of place ({error})"
        ) from None
    return {number: cells for number, cells in enumerate(rows, 1) if any(cells)}


def _quote(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'


def _column_names(
    place: str, cells: list[str], required: Sequence[str], optional: Sequence[str], others: bool
) -> list[str]:
    """Return the header's column names, and refuse repeated, misspelt or missing ones."""
    known = [*required, *optional]
    names = [c.lower() if c.lower() in known else c if others else "" for c in cells]
    absent, counts = [name for name in known if name not in names], Counter(names)
    for name in filter(None, names):
        if counts[name] > 1:
            raise SituspaceError(f"{place}: two columns are called '{name}'")
        if name not in known and (close := get_close_matches(name.lower(), absent, 1, 0.8)):
            raise SituspaceError(f"{place}: unknown column '{name}'; did you mean '{close[0]}'?")
    for name in (name for name in required if name in absent):
        raise SituspaceError(f"{place}: no column `{name}` among {', '.join(filter(None, cells))}")
    return names
