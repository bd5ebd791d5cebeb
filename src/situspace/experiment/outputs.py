"""This module reads and scores the outputs of a model that was trained and run elsewhere.

A table has a row for each `sentence`. Its numbers are either a list in the column `output`, or one
column for each unit of the space.
"""

import json
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError, raise_all
from situspace.experiment.evaluation import Evaluation
from situspace.io.documents import read_text
from situspace.io.files import reading
from situspace.io.spreadsheets import read_sheet

log = logging.getLogger(__name__)
SUFFIXES = (".parquet", ".csv", ".tsv", ".jsonl", ".json")
EXPORTED = ("sentence", "group", "form", "competitors", "frequency", "target")
_DECIMAL_COMMA = re.compile(r"\A(-?\d*),(\d+(?:[eE][+-]?\d+)?)\Z")
_LIKELY_MISMATCH = 0.5  # of the targets' own score on the training sentences


def part_name(split: int, space: int) -> str:
    """Return the name of an export's folder, and of a file of outputs for it."""
    return f"split{split}_space{space}"


@dataclass(frozen=True)
class Outputs:
    """This class holds a table of outputs as it was given, with the place of each row."""

    name: str
    places: list[str]
    sentences: list[str]
    rows: list[Sequence[object]]


def read_outputs(path: Path) -> Outputs:
    """Read a parquet, CSV or JSON lines file."""
    notes: list[str] = []
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise SituspaceError(f"{path}: the name should end in .parquet, .csv or .jsonl")
    if suffix == ".parquet":
        with reading(path, advice="Write it again."):
            return outputs_of(pd.read_parquet(path), str(path))
    if suffix in (".csv", ".tsv"):
        sheet = read_sheet(path, ["sentence"], (), notes)
        table = pd.DataFrame.from_dict(sheet.rows, orient="index", dtype=object)
        if sheet.separator != ",":  # then a comma in a single number is its decimal mark
            numbers = table.columns.drop("sentence")
            table[numbers] = table[numbers].map(lambda c: _DECIMAL_COMMA.sub(r"\1.\2", c))
    else:
        records = dict(_json_lines(path, read_text(path, notes)))
        table = pd.DataFrame(list(records.values()), list(records), dtype=object)
    for note in notes:
        log.warning("%s", note)
    return outputs_of(table, str(path), [f"{path}:{line}" for line in table.index])


def _json_lines(path: Path, text: str) -> Iterator[tuple[int, dict]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict) or isinstance(record.get("sentence"), dict | list):
                raise SituspaceError(
                    f'{path}:{number}: each line should be one object, such as {{"sentence": "…", '
                    '"output": [0.9, 0.1, …]}'
                )
            yield number, record


def outputs_of(table: pd.DataFrame, name: str, places: list[str] | None = None) -> Outputs:
    """Find a table's sentences, which may be its index, and its numbers."""
    if not len(table):
        raise SituspaceError(f"{name}: has no rows")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise SituspaceError(f"{name}: two columns are called '{repeated}'")
    if "sentence" not in table and not pd.api.types.is_string_dtype(table.index.astype(object)):
        raise SituspaceError(f"{name}: has no column `sentence`, and no sentences as its index")
    sentences = table.get("sentence", table.index)
    columns = [column for column in table if column not in EXPORTED]
    if "output" in columns:
        columns = ["output"]
    elif not columns and "target" in table:
        log.warning("%s: has no column `output`, so its column `target` is scored.", name)
        columns = ["target"]
    elif not columns:
        raise SituspaceError(f"{name}: has neither a column `output` nor a column for each unit")
    if columns[1:] and table[columns].iloc[0].map(pd.api.types.is_list_like).any():
        raise SituspaceError(f"{name}: call the column with the model's vectors `output`")
    rows = (
        table[_unit_columns(columns)].to_numpy() if columns[1:] else map(_listed, table[columns[0]])
    )
    return Outputs(
        name,
        places or [f"{name}: row {number}" for number in range(1, len(table) + 1)],
        [" ".join(str(sentence).split()) for sentence in sentences],
        list(rows),
    )


def _unit_columns(columns: list) -> list:
    """Return the columns of the units. If most are numbered alike, those count, in that order.

    A program may have sorted them as text, which puts 10 before 2.
    """
    numbered: dict[str, list[tuple[int, object]]] = {}
    for column in columns:
        if parts := re.fullmatch(r"(\D*)(\d+)", str(column)):
            numbered.setdefault(parts[1], []).append((int(parts[2]), column))
    alike = max(numbered.values(), key=len, default=[])
    if 2 * len(alike) <= len(columns):
        return columns
    return [column for _, column in sorted(alike, key=lambda pair: pair[0])]


def _listed(cell: object) -> Sequence[object]:
    if isinstance(cell, str):  # a list, as a CSV file has it
        return re.findall(r"[^\s,;\[\]]+", cell)
    return (
        cell.tolist() if isinstance(cell, np.ndarray) else np.array(cell, object, ndmin=1).tolist()
    )


def _numbers(row: Sequence[object], units: int) -> np.ndarray | tuple[str, str]:
    """Return the row as numbers, or else the kind of its fault and a description of it."""
    if len(row) != units:
        twice = "; leave out the entity vector" if len(row) == 2 * units else ""
        return "width", f"has {len(row):,} values, but the space has {units:,} units{twice}"
    try:
        values = np.array(row, float).reshape(units)
    except (TypeError, ValueError):
        values = pd.to_numeric(pd.Series(map(str, row)), errors="coerce").to_numpy(float)
    for unit in np.flatnonzero(np.isnan(values)).tolist():
        return "number", f"unit {unit} is not a number, but {str(row[unit])[:30] or 'empty'}"
    for unit in np.flatnonzero((values < 0) | (values > 1)).tolist():
        return "range", f"unit {unit} is {values[unit]}, outside [0, 1]; logits need a sigmoid"
    return values


def _checked(outputs: Outputs, language: Collection[str], units: int) -> dict[str, np.ndarray]:
    """Return each sentence's vector. Each kind of fault is reported once, at its first row."""
    vectors, first, faults = {}, dict[str, str](), dict[str, list[str]]()
    for place, sentence, row in zip(outputs.places, outputs.sentences, outputs.rows, strict=True):
        found = _numbers(row, units)
        if sentence not in language:
            found = "unknown", f'"{sentence}" is not a sentence of the language'
        elif first.setdefault(sentence, place) != place:
            found = "repeated", f'"{sentence}" is repeated; it is first at {first[sentence]}'
        if isinstance(found, tuple):
            faults.setdefault(found[0], []).append(f"{place}: {found[1]}")
        else:
            vectors[sentence] = found
    raise_all(
        fault + (f" (and likewise in {len(more):,} more of the rows)" if more else "")
        for fault, *more in faults.values()
    )
    return vectors


def score_outputs(
    outputs: Outputs, evaluation: Evaluation, language: Collection[str], whole: bool = False
) -> pd.DataFrame:
    """Return the scores of the outputs. `language` has all the sentences that they may cover.

    Unless the scores must be `whole`, the outputs may leave out all the training sentences.
    """
    vectors = _checked(outputs, set(language), evaluation.targets.shape[1])
    given = np.array([sentence in vectors for sentence in evaluation.sentences])
    held_out = evaluation.held_out
    whole = whole or bool(given[~held_out].any()) or not held_out.any()
    for needed, kind, advice in (
        (held_out, "held-out", "; are these the outputs for another split?"),
        (~held_out & whole, "training", "; give outputs for all of train.jsonl too"),
    ):
        if len(missing := np.flatnonzero(needed & ~given)):
            raise SituspaceError(
                f"{outputs.name}: has no row for {len(missing):,} of the {needed.sum():,} {kind} "
                f'sentences that are scored, such as "{evaluation.sentences[missing[0]]}"{advice}'
            )
    blank = np.zeros(evaluation.targets.shape[1])
    states = np.array([vectors.get(sentence, blank) for sentence in evaluation.sentences])
    scores = evaluation.complete(evaluation.measure(states))[given].reset_index(drop=True)
    trained = scores[scores["phase"] == "train"]
    score, perfect = trained["described"].mean(), trained["ceiling_described"].mean()
    if score < _LIKELY_MISMATCH * perfect:
        log.warning(
            "%s: scores %.2f on training sentences, where %.2f is perfect. Either the model has "
            "not learnt them, or it was trained on the targets of another space.",
            *(outputs.name, score, perfect),
        )
    return scores
