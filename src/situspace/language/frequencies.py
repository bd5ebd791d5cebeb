"""A CSV that says how often each sentence is heard."""

import math
import re
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.language.sentences import Language
from situspace.spreadsheets import read_sheet


def read_frequencies(path: Path, language: Language, notes: list[str]) -> dict[str, float]:
    found: dict[str, float] = {}
    faults = []
    for number, row in read_sheet(path, ("sentence", "frequency"), (), notes).items():
        try:
            sentence = language.interpret(row["sentence"])[0]
            if sentence in found:
                raise SituspaceError(f'"{sentence}" is listed twice')
            found[sentence] = _number(row["frequency"])
        except SituspaceError as error:
            faults.append(f"{path}:{number}: {error}")
    raise_all(faults[:20])
    if others := [sentence for sentence in language.readings if sentence not in found]:
        notes.append(
            f'{path}: leaves out {len(others):,} of the sentences, such as "{others[0]}"; each '
            "keeps the frequency 1, or that of its pattern in tests.yaml"
        )
    return dict(sorted(found.items()))


def _number(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise SituspaceError(f"the comma in {text} may mark thousands or decimals: leave it out")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise SituspaceError(f"the frequency should be a number above 0, not '{text}'")
    return value
