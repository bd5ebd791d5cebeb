"""A CSV that says how often each sentence is heard."""

import math
import re
from collections.abc import Collection
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.io.spreadsheets import read_sheet
from situspace.language.sentences import Language

# Each decimal mark, with the marks that may then group thousands.
_GROUPING = {".": ", '’\u202f", ",": ". '’\u202f"}


def read_frequencies(path: Path, language: Language, notes: list[str]) -> dict[str, float]:
    sheet = read_sheet(path, ("sentence", "frequency"), (), notes)
    marks = _decimal_marks([row["frequency"] for row in sheet.rows.values()], sheet.separator)
    found: dict[str, float] = {}
    faults = []
    for number, row in sheet.rows.items():
        try:
            sentence = language.interpret(row["sentence"])[0]
            if sentence in found:
                raise SituspaceError(f'"{sentence}" is listed twice')
            found[sentence] = _frequency(row["frequency"], marks)
        except SituspaceError as error:
            faults.append(f"{path}:{number}: {error}")
    raise_all(faults)
    if others := [sentence for sentence in language.readings if sentence not in found]:
        notes.append(
            f'{path}: leaves out {len(others):,} of the sentences, such as "{others[0]}"; each '
            "keeps the frequency 1, or that of its pattern in tests.yaml"
        )
    return dict(sorted(found.items()))


def _readings(text: str) -> dict[str, float]:
    """Return the number that the text spells under each decimal mark that fits it."""
    readings = {}
    for mark, grouping in _GROUPING.items():
        whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+"
        if re.fullmatch(rf"\+?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", text):
            readings[mark] = float(re.sub(f"[{grouping}]", "", text).replace(mark, "."))
    return readings


def _decimal_marks(texts: list[str], separator: str) -> set[str]:
    """Return the decimal marks that a column may have, judged by its unambiguous numbers."""
    shown = {mark for text in texts if len(found := _readings(text)) == 1 for mark in found}
    # Programs that separate cells by commas write a decimal point, and group no thousands by one.
    if not shown and separator == "," and not any("," in text for text in texts):
        return {"."}
    return shown or set(_GROUPING)


def _frequency(text: str, marks: Collection[str]) -> float:
    readings = _readings(text)
    values = {readings[mark] for mark in marks if mark in readings}
    if len(values) > 1:
        raise SituspaceError(
            f"the mark in {text} may stand for thousands or decimals: write {max(values):.0f}, "
            f"or {text}0 if you mean the smaller number"
        )
    if not values or not 0 < min(values) < math.inf:
        raise SituspaceError(f"the frequency should be a number above 0, not '{text}'")
    return min(values)
