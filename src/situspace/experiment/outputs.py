"""This module reads and checks the outputs of a model that was trained and run elsewhere.

A table has a row for each `sentence`, which names the `task` that the model was trained for. Its
numbers are either a list in the column `output`, or one column for each unit of the space. A parser
gives a `form` in their place.
"""

import json
import logging
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError, raise_all
from situspace.experiment.forms import Forms
from situspace.experiment.tasks import Task, part_name
from situspace.io.documents import read_text
from situspace.io.files import reading
from situspace.io.numbers import read_degree
from situspace.io.spreadsheets import parse_sheet

log = logging.getLogger(__name__)
SUFFIXES = (".parquet", ".csv", ".tsv", ".jsonl", ".json")
EXPORTED = ("sentence", "task", "group", "form", "competitors", "frequency", "target")
_NAMED, _BARE = r"output([ _.]?[0-9]{1,9})?", r"[vx]?[0-9]{1,9}"  # columns of numbers


@dataclass(frozen=True)
class Outputs:
    """This class holds a table of outputs as it was given, with the place of each row."""

    name: str
    places: list[str]
    sentences: list[str]
    tasks: list[str]  # empty if the table has no such column
    rows: list[Any]  # a sequence of numbers, or else the text of a form
    has_forms: bool = False
    others: dict[str, list[Any]] = field(default_factory=dict)  # the further columns beside forms

    @property
    def part(self) -> str:
        """Return the folder of the export that the first row says that it is for."""
        return self.tasks[0].partition("-")[0] if self.tasks else ""


def read_outputs(path: Path) -> Outputs:
    table, places = read_rows(path, "sentence")
    return outputs_of(table, str(path), places)


def read_rows(path: Path, *keys: str) -> tuple[pd.DataFrame, list[str]]:
    """Read a parquet, CSV or JSON lines file with one of the `keys`, and give each row's place."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise SituspaceError(f"{path}: the name should end in .parquet, .csv or .jsonl")
    if suffix == ".parquet":
        with reading(path, advice="Write it again."):
            table = pd.read_parquet(path)
        return table, _numbered(str(path), table)
    if suffix in (".csv", ".tsv"):
        notes: list[str] = []
        text = read_text(path, notes)
        # The header has the first key, and a model's own text may have any other.
        first = re.search(rf"(?i)\b({'|'.join(keys)})\b", text)
        table = parse_sheet(path, text, [first[0].lower() if first else keys[0]], (), notes).table
        for note in notes:
            log.warning("%s", note)
    else:
        records = dict(_json_lines(path))
        table = pd.DataFrame([*records.values()], [*records], dtype=object)
    return table.reset_index(drop=True), [*table.index]


def _numbered(name: str, table: pd.DataFrame) -> list[str]:
    return [f"{name}: row {number}" for number in range(1, len(table) + 1)]


def _json_lines(path: Path) -> Iterator[tuple[str, dict]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict) or isinstance(record.get("sentence"), dict | list):
                raise SituspaceError(
                    f'{path}:{number}: each line should be one object, such as {{"sentence": "…", '
                    '"task": "…", "output": [0.9, 0.1, …]} or {"id": "…", "answer": "yes"}'
                )
            yield f"{path}:{number}", record


def with_plain_names(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Put the columns' names in lower case, and refuse a table without rows."""
    if not len(table):
        raise SituspaceError(f"{name}: has no rows")
    table = table.set_axis([str(column).strip().lower() for column in table], axis=1)
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise SituspaceError(f"{name}: two columns are called '{repeated}'")
    return table


def outputs_of(table: pd.DataFrame, name: str, places: list[str] | None = None) -> Outputs:
    """Find a table's sentences, which may be its index, and its numbers."""
    table = with_plain_names(table, name)
    table = table.reset_index([n for n in table.index.names if n in EXPORTED and n not in table])
    if "sentence" not in table and not pd.api.types.is_string_dtype(table.index.astype(object)):
        raise SituspaceError(f"{name}: has no column `sentence`, and no sentences as its index")
    sentences = [" ".join(str(sentence).split()) for sentence in table.get("sentence", table.index)]
    tasks = [str(task).strip() for task in table.get("task", ())]
    given = name, places or _numbered(name, table), sentences, tasks
    # The export's own `form` often stays beside a model's numbers.
    if "form" in table and not any(re.fullmatch(f"{_NAMED}|{_BARE}", column) for column in table):
        others = [column for column in table if column == "target" or column not in EXPORTED]
        forms = [form if isinstance(form, str) else "" for form in table["form"]]
        return Outputs(*given, forms, True, table[others].to_dict("list"))
    columns = _output_columns(name, [column for column in table if column not in EXPORTED])
    rows = map(_listed, table["output"]) if columns == ["output"] else table[columns].to_numpy()
    return Outputs(*given, list(rows))


def _output_columns(name: str, columns: list[str]) -> list[str]:
    """Return the column `output`, or the units' columns in the order of their numbers.

    The bare numbers that pandas and R give to columns count only if there are no other columns.
    """
    named = [column for column in columns if re.fullmatch(_NAMED, column)]
    if named == ["output"]:
        return named
    if "output" in named:
        raise SituspaceError(f"{name}: has both `output` and numbered outputs; keep one kind")
    others = [column for column in columns if not re.fullmatch(_BARE, column)]
    if not named and (others or not columns):
        shown = ", ".join(f"`{column}`" for column in others[:3]) + ", …" * bool(others[3:])
        raise SituspaceError(
            f"{name}: has no column `output`{f' among {shown}' if others else ''}. Give that name "
            "to the model's lists of numbers, or call its units `output_0`, `output_1` and so on. "
            "A parser's logical forms belong in the column `form`."
        )
    numbered = sorted((int(re.sub(r"\D", "", column)), column) for column in named or columns)
    for expected, (number, column) in enumerate(numbered, min(numbered[0][0], 1)):
        if number != expected:
            raise SituspaceError(f"{name}: has the column `{column}` where unit {expected} is due")
    return [column for _, column in numbered]


def _listed(cell: object) -> Sequence[object]:
    if isinstance(cell, str):  # a list, as a CSV file has it
        return re.findall(r"[^\s,;\[\]]+", cell)
    plain = cell.tolist() if hasattr(cell, "tolist") else cell
    return np.atleast_1d(np.array(plain, object).squeeze()).tolist()


def _numbers(row: Sequence[object], units: int) -> np.ndarray | tuple[str, str]:
    """Return the row as numbers, or else the kind of its fault and a description of it."""
    try:
        values = np.array(row, float).reshape(len(row))
    except (TypeError, ValueError, OverflowError, RuntimeError):
        values = np.array([read_degree(str(cell)) for cell in row])
    for unit in np.flatnonzero(np.isnan(values)).tolist():
        text = str(row[unit])[:30]
        if re.search(r"\(|\.\.\.|…", text):
            return "printed", (
                f"has `{text}` among its numbers, so it is an array as it is printed, which may "
                "leave out digits or units; write a plain list, as `.tolist()` gives"
            )
        return "number", f"unit {unit} is not a number, but {text or 'empty'}"
    if len(row) != units:
        twice = "; leave out the entity vector" if len(row) == 2 * units else ""
        return "width", f"has {len(row):,} values, but the space has {units:,} units{twice}"
    for unit in np.flatnonzero((values < 0) | (values > 1)).tolist():
        return "range", f"unit {unit} is {values[unit]}, outside [0, 1]; logits need a sigmoid"
    return values


def checked_vectors(
    outputs: Outputs, language: Collection[str], units: int
) -> dict[str, np.ndarray]:
    return _checked(outputs, language, lambda row: _numbers(row, units))


def checked_forms(outputs: Outputs, task: Task) -> Forms:
    """Read the forms of the task's scored sentences."""
    if not task.world:
        raise SituspaceError(
            f"{outputs.name}: has forms but no `output`, and this export is too old to score "
            "forms. Export its study again, which leaves the `task` as it is."
        )
    texts = _checked(outputs, set(task.sentences["sentence"]), str)
    if outputs.others and all(task.world.language.quantified_form(s) == texts[s] for s in texts):
        _require_no_other_answers(outputs, task)
    scored = task.sentences[task.sentences["sentence"].isin(task.evaluation.sentences)]
    return Forms(texts, scored, task.world.world)


def _require_no_other_answers(outputs: Outputs, task: Task) -> None:
    """Refuse the export's own forms, if a model's answers may be in another column."""
    others = {column: cells for column, cells in outputs.others.items() if column != "seed"}
    given = dict(zip(outputs.sentences, others.get("target", ()), strict=False))
    pairs = zip(task.evaluation.sentences, task.evaluation.targets, strict=True)
    found = (
        (_numbers(_listed(given[s]), len(target)), target) for s, target in pairs if s in given
    )
    if not any(isinstance(a, tuple) or not np.allclose(a, b, atol=1e-4) for a, b in found):
        others.pop("target", None)
    for column in others:
        raise SituspaceError(
            f"{outputs.name}: has no column `output`, and its forms are the export's own. If the "
            f"model's answers are in `{column}`, call that column `output` or `form`. If the model "
            "wrote these forms, keep only the columns `sentence`, `task` and `form`."
        )
    log.warning("%s: its forms are the export's own, letter for letter.", outputs.name)


def _checked(
    outputs: Outputs, language: Collection[str], read: Callable[[Any], Any]
) -> dict[str, Any]:
    """Return what `read` gives for each sentence. A kind of fault is reported at its first row."""
    vectors, first, faults = {}, dict[str, str](), dict[str, list[str]]()
    for place, sentence, row in zip(outputs.places, outputs.sentences, outputs.rows, strict=True):
        found = read(row)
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


def require_tie(outputs: Outputs) -> None:
    """Refuse outputs that do not say which split and space they were made for."""
    if not outputs.tasks:
        raise SituspaceError(
            f"{outputs.name}: has no column `task`, so nothing shows which split and space it was "
            "made for. Copy that column from the sentences that the model was trained on, which "
            "`situspace export --benchmark` and `Study.benchmark` give. If an older export lacks "
            "it, `situspace score` on that export tells you its value."
        )


def require_task(outputs: Outputs, task: Task) -> None:
    """Refuse outputs that were not made for this task."""
    require_tie(outputs)
    part = part_name(task.split, task.space)
    for place, given in zip(outputs.places, outputs.tasks, strict=True):
        if given == task.id:
            continue
        if not (named := re.fullmatch(r"(split\d+_space\d+)-[0-9a-f]{16}", given)):
            cause = (
                f"its `task` is '{given[:40]}', which no export gives; copy that column as it is"
            )
        elif named[1] != part:
            cause = f"was made for {named[1]}, so it cannot be scored on {part}"
        else:
            cause = (
                f"was made for another {part}, which held out other sentences or had other "
                "targets. Export the study as it is now, and train the model again."
            )
        raise SituspaceError(f"{place}: {cause}")
