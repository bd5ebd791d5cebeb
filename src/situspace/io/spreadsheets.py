"""This module reads tables in the forms that spreadsheets, R and pandas write."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.documents import read_text


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, dict[str, str]]  # the non-blank rows, keyed by their spreadsheet row number
    separator: str


def read_sheet(
    path: Path, required: Sequence[str], optional: Sequence[str], notes: list[str]
) -> Sheet:
    """Read a table whose header has the required columns. Every cell stays text."""
    return parse_sheet(path, read_text(path, notes), required, optional, notes)


def parse_sheet(
    path: Path, text: str, required: Sequence[str], optional: Sequence[str], notes: list[str]
) -> Sheet:
    # Excel may begin the file with a `sep=` line, which does not count as a row.
    text = re.sub(r"\A\"?sep=.\"?\n", "", text)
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
    lines = _filled_lines(path, text, separator)
    title_rows = next((n for n, (_, c) in enumerate(lines) if required[0] in map(str.lower, c)), 0)
    if title_rows:
        notes.append(
            f"{path}:{lines[title_rows][0]}: this is the header, and the rows above are left out"
        )
    if not lines[title_rows + 1 :]:
        raise SituspaceError(f"{path}: needs a header with `{required[0]}`, and a row under it")
    (header_number, header), *lines = lines[title_rows:]
    if quoted and all(len(cells) == len(header) + 1 for _, cells in lines):
        header = ["", *header]  # R's write.table gives the row names no place in the header
    names = _column_names(f"{path}:{header_number}", header, required, optional)
    rows = {}
    index_columns = next(place for place, name in enumerate(names) if name)
    for number, cells in lines:
        if any(c and not any(names[n : n + 1]) for n, c in enumerate(cells) if n >= index_columns):
            raise SituspaceError(
                f"{path}:{number}: a cell has no column in the header; put a value with "
                f"{separator!r} in it in double quotes"
            )
        named = zip(names, [*cells, *[""] * len(names)], strict=False)
        if any(cells[index_columns:]):
            rows[number] = {name: cell for name, cell in named if name}
    row_names = [cell for _, cells in lines for cell in cells[:index_columns] if cell]
    if len(set(filter(str.isdecimal, row_names))) < len(row_names):
        notes.append(
            f"{path}:{header_number}: the first column has no name, so it is taken for row names "
            "and left out"
        )
    return Sheet(rows, separator)


def _filled_lines(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Return the number and the cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        lines = [(n, [cell.strip() for cell in row]) for n, row in enumerate(reader, 1)]
    except csv.Error as error:
        raise SituspaceError(
            f"{path}:{reader.line_num}: a quote is out of place ({error})"
        ) from None
    return [(number, cells) for number, cells in lines if any(cells)]


def _column_names(
    place: str, cells: list[str], required: Sequence[str], optional: Sequence[str]
) -> list[str]:
    """Return the header's column names, and refuse repeated, misspelt or missing ones."""
    known = [*required, *optional]
    names = [cell.lower() if cell.lower() in known else cell for cell in cells]
    absent = [name for name in known if name not in names]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise SituspaceError(f"{place}: two columns are called '{name}'")
        if name not in known and (close := get_close_matches(name.lower(), absent, 1, 0.8)):
            raise SituspaceError(f"{place}: unknown column '{name}'; did you mean '{close[0]}'?")
    for name in (name for name in required if name in absent):
        raise SituspaceError(f"{place}: no column `{name}` among {', '.join(filter(None, names))}")
    return names
