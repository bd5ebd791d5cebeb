"""This module reads a CSV file that says how often each sentence is heard."""

from collections.abc import Collection
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.io.numbers import read_numbers
from situspace.io.spreadsheets import read_sheet
from situspace.language.corpus import OTHERS
from situspace.language.design import read_design
from situspace.language.sentences import Language
from situspace.world.limits import FREQUENCY_RANGE
from situspace.world.solver import Solver


def read_frequencies(path: Path, language: Language, notes: list[str]) -> dict[str, float]:
    """Return the frequency of each listed sentence, and under `OTHERS` that of the rest."""
    sheet = read_sheet(path, ("sentence", "frequency"), (), notes)
    numbers = read_numbers(sheet.table["frequency"], sheet.separator)
    least, most = FREQUENCY_RANGE
    frequencies: dict[str, float] = {}
    faults = []
    for row, (place, frequency) in zip(sheet.rows.values(), numbers.items(), strict=True):
        try:
            text = row["sentence"]
            sentence = text if text == OTHERS else language.interpret(text)[0]
            if sentence in frequencies:
                raise SituspaceError(f'"{sentence}" is listed twice')
            if not least <= frequency <= most:
                raise SituspaceError(
                    f"the frequency should be a number above 0, from {least:g} to {most:g}, "
                    f"not '{row['frequency']}'"
                )
            frequencies[sentence] = frequency
        except SituspaceError as error:
            faults.append(f"{place}: {error}")
    raise_all(faults)
    if OTHERS not in frequencies and (unlisted := _without_frequency(language, frequencies)):
        raise SituspaceError(
            f"{path}: gives no frequency for {len(unlisted):,} of the sentences, such as "
            f'"{unlisted[0]}". List them, or add a row with the sentence {OTHERS} and the '
            "frequency of each that is not listed"
        )
    if frequencies.get(OTHERS) == 1:  # as without a file, so it adds nothing to an identity
        del frequencies[OTHERS]
    return dict(sorted(frequencies.items()))


def _without_frequency(language: Language, listed: Collection[str]) -> list[str]:
    """Return the consistent sentences that are neither listed nor in a pattern under `repeat`."""
    patterns = read_design(language.files.document("tests.yaml"), language).repeat.values()
    solver = Solver(language.world)
    return [
        sentence
        for sentence, (reading, *_) in language.readings.items()
        if sentence not in listed
        and not any(pattern.matches(sentence, language) for pattern in patterns)
        and solver.satisfiable(reading.formula)
    ]
