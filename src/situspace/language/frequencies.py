"""This module reads a CSV file that says how often each sentence is heard."""

import math
import re
from collections.abc import Collection
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.io.spreadsheets import read_sheet
from situspace.language.sentences import Language

# This maps each decimal mark to the marks that may group thousands beside it.
_GROUPING = {".": ", '’\u202f", ",": ". '’\u202f"}


def read_frequencies(path: Path, language: Language, notes: list[str]) -> dict[str, float]:
    """Return the frequency of each listed sentence, and add a note if some are not listed."""
    sheet = read_sheet(path, ("sentence", "frequency"), (), notes)
    marks = _decimal_marks([row["frequency"] for row in sheet.rows.values()], sheet.separator)
    frequencies: dict[str, float] = {}
    faults = []
    for number, row in sheet.rows.items():
        try:
            sentence = language.interpret(row["sentence"])[0]
            if sentence in frequencies:
                raise SituspaceError(f'"{sentence}" is listed twice')
            frequencies[sentence] = _frequency(row["frequency"], marks)
        except SituspaceError as error:
            faults.append(f"{path}:{number}: {error}")
    raise_all(faults)
    if unlisted := [sentence for sentence in language.readings if sentence not in frequencies]:
        notes.append(
            f'{path}: leaves out {len(unlisted):,} of the sentences, such as "{unlisted[0]}"; each '
            "keeps the frequency 1, or that of its pattern in tests.yaml"
        )
    return dict(sorted(frequencies.items()))


def _numbers_by_mark(text: str) -> dict[str, float]:
    """Return the number that the text spells under each decimal mark that fits it."""
    readings = {}
    for mark, grouping in _GROUPING.items():
        whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+"
        if re.fullmatch(rf"\+?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", text):
            readings[mark] = float(re.sub(f"[{grouping}]", "", text).replace(mark, "."))
    return readings


def _decimal_marks(texts: list[str], separator: str) -> set[str]:
    """Return the decimal marks that a column may have, judged by its unambiguous numbers."""
    shown = {
        mark for text in texts if len(numbers := _numbers_by_mark(text)) == 1 for mark in numbers
    }
    # Programs that separate cells by commas write a decimal point, and group no thousands by one.
    if not shown and separator == "," and not any("," in text for text in texts):
        return {"."}
    return shown or set(_GROUPING)


def _frequency(text: str, marks: Collection[str]) -> float:
    """Parse a positive number, and refuse it if the possible decimal marks make it ambiguous."""
    readings = _numbers_by_mark(text)
    values = {readings[mark] for mark in marks if mark in readings}
    if len(values) > 1:
        raise SituspaceError(
            f"the mark in {text} may stand for thousands or decimals: write {max(values):.0f}, "
            f"or {text}0 if you mean the smaller number"
        )
    if not values or not 0 < min(values) < math.inf:
        raise SituspaceError(f"the frequency should be a number above 0, not '{text}'")
    return min(values)
