"""This module reads a spreadsheet's numbers, which may have a decimal comma or group thousands."""

import math
import re

import pandas as pd

from situspace.errors import SituspaceError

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


def readings(text: str) -> dict[str, float]:
    """Return the number that the text spells under each decimal mark that fits it."""
    fitting = (mark for mark, number in _NUMBERS.items() if number.fullmatch(text))
    return {mark: float(text.translate(_PLAIN[mark])) for mark in fitting}


def read_degree(text: str) -> float:
    """Return a number that should be at most 1, so that 1,000 is not a thousand, or else NaN."""
    return min(readings(text).values(), key=abs, default=math.nan)


def read_numbers(cells: pd.Series, separator: str) -> pd.Series:
    """Return the numbers of a column that is indexed by its cells' places, and NaN for other text.

    The column's unambiguous numbers show its decimal mark. One that stays ambiguous is refused.
    """
    distinct = cells.drop_duplicates()
    found = {text: readings(text) for text in distinct}
    marks = {mark for own in found.values() if len(own) == 1 for mark in own}
    # Programs that separate cells by commas write a decimal point, and group no thousands by one.
    if not marks and separator == "," and not any("," in text for text in found):
        marks = {"."}
    numbers = {}
    for place, text in distinct.items():
        values = {value for mark, value in found[text].items() if mark in marks or not marks}
        if len(values) > 1:
            raise SituspaceError(
                f"{place}: the mark in {text} may stand for thousands or decimals: write "
                f"{max(values, key=abs):.0f}, or {text}0 if you mean the smaller number"
            )
        numbers[text] = next(filter(math.isfinite, values), math.nan)
    return cells.map(numbers).astype(float)
