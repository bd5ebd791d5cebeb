"""This module reads a CSV file that says how often each sentence is heard."""

import math
from collections.abc import Collection
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.io.numbers import decimal_marks, parse_number
from situspace.io.spreadsheets import read_sheet
from situspace.language.sentences import Language


def read_frequencies(path: Path, language: Language, notes: list[str]) -> dict[str, float]:
    """Return the frequency of each listed sentence, and add a note if some are not listed."""
    sheet = read_sheet(path, ("sentence", "frequency"), (), notes)
    marks = decimal_marks([row["frequency"] for row in sheet.rows.values()], sheet.separator)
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


def _frequency(text: str, marks: Collection[str]) -> float:
    if not 0 < (frequency := parse_number(text, marks)) < math.inf:
        raise SituspaceError(f"the frequency should be a number above 0, not '{text}'")
    return frequency
