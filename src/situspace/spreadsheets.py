"""Reads the CSV files that people keep in spreadsheets."""

import csv
import io
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from situspace.documents import read_text
from situspace.errors import SituspaceError


def read_sheet(
    path: Path, required: Sequence[str], optional: Sequence[str], notes: list[str]
) -> dict[int, dict[str, str]]:
    """Each row that is not blank, by its number in the spreadsheet. Every cell stays text."""
    text = re.sub(r"\A\"?sep=.\"?\n", "", read_text(path, notes))  # Excel's hint is no row
    heading = re.compile(rf"(^|[\t;,])[ \"]*{required[0]}[ \"]*($|[\t;,])", re.IGNORECASE)
    filled = [line for line in text.split("\n") if line.strip()]
    first = next(filter(heading.search, filled), "".join(filled[:1]))
    # The header decides, for sentences and formulas hold commas of their own.
    separator = max("\t;,", key=first.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        lines = [(n, [cell.strip() for cell in row]) for n, row in enumerate(reader, 1)]
    except csv.Error as error:
        raise SituspaceError(
            f"{path}:{reader.line_num}: a quote is out of place ({error})"
        ) from None
    lines = [(number, cells) for number, cells in lines if any(cells)]
    if titles := next((n for n, (_, c) in enumerate(lines) if required[0] in map(str.lower, c)), 0):
        lines = lines[titles:]
        notes.append(f"{path}:{lines[0][0]}: this is the header, and the rows above are left out")
    if not lines[1:]:
        raise SituspaceError(f"{path}: needs a header with `{required[0]}`, and a row under it")
    names, rows = _header(f"{path}:{lines[0][0]}", lines[0][1], required, optional), {}
    for number, cells in lines[1:]:
        named = dict(zip(names, [*cells, *[""] * len(names)], strict=False))
        if any(cell for place, cell in enumerate(cells) if not any(names[place : place + 1])):
            raise SituspaceError(
                f"{path}:{number}: a cell has no column in the header; put a value with "
                f"{separator!r} in it in double quotes"
            )
        rows[number] = {name: cell for name, cell in named.items() if name}
    return rows


def _header(
    place: str, cells: list[str], required: Sequence[str], optional: Sequence[str]
) -> list[str]:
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
