"""This module reads a spreadsheet's numbers, which may have a decimal comma or group thousands."""

import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.spreadsheets import Sheet

# This maps each decimal mark to the marks that may group thousands beside it.
_GROUPING = {".": ", '’\u202f", ",": ". '’\u202f"}
_NUMBERS = {
    mark: re.compile(
        rf"[+−-]?(?:(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, grouping in _GROUPING.items()
}
_PLAIN = {
    mark: str.maketrans({"−": "-", **dict.fromkeys(grouping), mark: "."})
    for mark, grouping in _GROUPING.items()
}
MISSING = {"", "na", "nan", "n/a", "#n/a"}  # in lower case


def numbers_by_mark(text: str) -> dict[str, float]:
    """Return the number that the text spells under each decimal mark that fits it."""
    fitting = (mark for mark, number in _NUMBERS.items() if number.fullmatch(text))
    return {mark: float(text.translate(_PLAIN[mark])) for mark in fitting}


def decimal_marks(texts: Collection[str], separator: str) -> set[str]:
    """Return the decimal marks that a column may have, judged by its unambiguous numbers."""
    shown = {
        mark for text in texts if len(numbers := numbers_by_mark(text)) == 1 for mark in numbers
    }
    # Programs that separate cells by commas write a decimal point, and group no thousands by one.
    if not shown and separator == "," and not any("," in text for text in texts):
        return {"."}
    return shown or set(_GROUPING)


def parse_number(text: str, marks: Collection[str]) -> float:
    """Return the number, or NaN if the text is none. Refuse one that the marks leave ambiguous."""
    values = {value for mark, value in numbers_by_mark(text).items() if mark in marks}
    if len(values) > 1:
        raise SituspaceError(
            f"the mark in {text} may stand for thousands or decimals: write "
            f"{max(values, key=abs):.0f}, or {text}0 if you mean the smaller number"
        )
    return min(values, default=math.nan)


def column_of_numbers(path: Path, sheet: Sheet, name: str, rows: Iterable[int]) -> list[float]:
    """Return a column's numbers in these rows, with NaN where a value is missing."""
    cells = [(number, sheet.rows[number][name]) for number in rows]
    marks = decimal_marks({text for _, text in cells}, sheet.separator)
    values: dict[str, float] = {}
    for number, text in (cell for cell in cells if cell[1] not in values):
        try:
            values[text] = parse_number(text, marks)
            if not math.isfinite(values[text]) and text.lower() not in MISSING:
                raise SituspaceError(f"`{name}` should be a number, not '{text}'")
        except SituspaceError as error:
            raise SituspaceError(f"{path}:{number}: {error}") from None
    return [values[text] for _, text in cells]
