"""This module reads people's responses, and matches each row to the items that it is about."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.human_settings import KEYS, HumanSettings
from situspace.experiment.items import Item, look_alikes
from situspace.io.numbers import MISSING, column_of_numbers, numbers_by_mark
from situspace.io.spreadsheets import Sheet, read_sheet
from situspace.language.spelling import folded

_NAMED = 5  # how many examples a note gives


@dataclass(frozen=True)
class HumanData:
    """These tables have the matched rows of the file, indexed by their row numbers.

    `keys` always has the items' `experiment` and `condition`, and has `item` and `position` if the
    file does. A missing response or covariate is NaN. Rows have the same number in `stimuli` if
    their people had read the same words.
    """

    keys: pd.DataFrame
    responses: pd.DataFrame
    covariates: pd.DataFrame
    subjects: pd.Series | None
    stimuli: pd.Series


def read_human_data(settings: HumanSettings, items: Sequence[Item], notes: list[str]) -> HumanData:
    """Read the file, and add a note on every row that cannot be used."""
    path, columns = Path(settings.file), settings.key_columns
    named = [*settings.responses, *settings.covariates, settings.subject]
    named += [settings.repetition]
    named += [getattr(settings, key) for key in KEYS]
    required = [name.lower() for name in named if name]
    sheet = read_sheet(path, required, [key for key in KEYS if columns[key] == key], notes)
    cells = pd.DataFrame.from_dict(sheet.rows, "index")
    given = pd.DataFrame({k: cells[c.lower()] for k, c in columns.items() if c.lower() in cells})
    keys = _matched(path, given, items, notes)
    rows = keys.index.tolist()
    responses = {n: column_of_numbers(path, sheet, n.lower(), rows) for n in settings.responses}
    covariates = {n: _covariate(path, sheet, n.lower(), rows) for n in settings.covariates}
    subjects = cells.loc[rows, settings.subject.lower()] if settings.subject else None
    tables = pd.DataFrame(responses, rows), pd.DataFrame(covariates, rows)
    data = HumanData(keys, *tables, subjects, _stimuli(keys, items))
    _check_rows(path, data)
    _check_words(path, keys, cells, items)
    if subjects is not None:
        again = cells.loc[rows, settings.repetition.lower()] if settings.repetition else ""
        for row in keys.index[keys.assign(subject=subjects, repetition=again).duplicated()]:
            raise SituspaceError(
                f"{path}:{row}: an earlier row has the same person and "
                f"{' and '.join(keys.columns[1:])}. Under `human`, name the column that tells "
                "them apart: as `item`, as `position`, or as `repetition` if it was read again"
            )
    notes += [f"{path}: {note}" for note in _notes(data)]
    return data


def is_critical(rows: pd.DataFrame, items: Sequence[Item]) -> np.ndarray:
    """Say for each row of keys whether all the words that it stands for are critical ones."""
    keys = [key for key in KEYS if key in rows]
    if "position" not in keys:
        return np.ones(len(rows), bool)
    critical = _words(items).astype({"position": int}).groupby(keys)["critical"].all()
    return rows[keys].join(critical, on=keys)["critical"].to_numpy()


def _stimuli(keys: pd.DataFrame, items: Sequence[Item]) -> pd.Series:
    """Number the stimuli. A beginning that several items share is one, as it has one measure."""
    beginnings: dict[tuple[object, ...], set[str]] = {}
    for item in items:
        for place in range(1, len(item.words) + 1) if "position" in keys else item.critical:
            values = dict(
                zip(KEYS, (item.experiment, item.item, item.condition, place), strict=True)
            )
            key = tuple(values[name] for name in keys.columns)
            beginnings.setdefault(key, set()).add(" ".join(item.words[:place]))
    numbers = pd.Series(
        pd.factorize(pd.Series(map(frozenset, beginnings.values())))[0],
        pd.MultiIndex.from_tuples(list(beginnings), names=keys.columns),
        name="stimulus",
    )
    return keys.join(numbers, on=[*keys])["stimulus"]


def _words(items: Sequence[Item]) -> pd.DataFrame:
    rows = [
        (item.experiment, item.item, item.condition, str(place), place in item.critical)
        for item in items
        for place in range(1, len(item.words) + 1)
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "critical"])


def _plain(label: str) -> str:
    """Return a label without what programs change in it: capitals, and the zeros of 01 and 1.0."""
    return re.sub(r"^0*(\d+)(?:[.,]0*)?$", r"\1", folded(label))


def _matched(
    path: Path, given: pd.DataFrame, items: Sequence[Item], notes: list[str]
) -> pd.DataFrame:
    """Return the keys of the rows that match an item, spelt and completed as in the items."""
    if not {"item", "condition"} & {*given}:
        raise SituspaceError(
            f"{path}: needs a column `item` or `condition`; if it has another name, give that "
            "under `human`, as in `item: ItemNum`"
        )
    words = _words(items)
    if "position" in given and (zero := given["position"].map(_plain) == "0").any():
        raise SituspaceError(f"{path}:{zero.idxmax()}: positions count from 1, and this one is 0")
    spelt = pd.DataFrame({key: _as_spelt(given[key], words[key].unique()) for key in given})
    wanted = [key for key in KEYS if key in given or key in ("experiment", "condition")]
    joined = spelt.reset_index(names="row").merge(words[wanted].drop_duplicates(), on=[*given])
    for row in joined.loc[joined["row"].duplicated(), "row"]:
        lacking = "condition" if joined.query("row == @row")["condition"].nunique() > 1 else None
        raise SituspaceError(
            f"{path}:{row}: this row fits several of the items' sentences; the file needs a column "
            f"`{lacking or 'experiment'}`"
        )
    if len(unmatched := given.drop(joined["row"])):
        distinct = unmatched.drop_duplicates()
        examples = "; ".join(
            f"row {number}: " + ", ".join(f"{key} '{value}'" for key, value in row.items())
            for number, row in distinct.head(_NAMED).iterrows()
        )
        more = f"; and {len(distinct) - _NAMED:,} more kinds" if len(distinct) > _NAMED else ""
        if joined.empty:
            raise SituspaceError(f"{path}: no row matches an item ({examples}{more})")
        notes.append(
            f"{path}: {len(unmatched):,} of the {len(given):,} rows match no item, and are left "
            f"out ({examples}{more})"
        )
    keys = joined.set_index("row")[wanted]
    return keys.astype({"position": int}) if "position" in keys else keys


def _as_spelt(labels: pd.Series, known: Sequence[str]) -> pd.Series:
    """Replace each label by the known one that it is a variant of, if there is exactly one."""
    variants: dict[str, list[str]] = {}
    for label in known:
        variants.setdefault(_plain(label), []).append(label)
    found = {label: variants.get(_plain(label), []) for label in labels.unique()}
    return labels.map(
        {label: same[0] if len(same) == 1 else label for label, same in found.items()}
    )


def _covariate(path: Path, sheet: Sheet, name: str, rows: list[int]) -> Sequence[float | str]:
    """Return a covariate as numbers if any of its values is one, and otherwise as categories."""
    texts = [sheet.rows[row][name] for row in rows]
    if any(map(numbers_by_mark, set(texts))):
        return column_of_numbers(path, sheet, name, rows)
    return [math.nan if text.lower() in MISSING else text for text in texts]


def _check_rows(path: Path, data: HumanData) -> None:
    values = pd.concat([data.responses, data.covariates], axis=1)
    for name in values.columns[values.isna().all()]:
        raise SituspaceError(f"{path}: `{name}` has no value in any row that matches an item")
    if data.subjects is None:
        for row in data.keys.index[data.keys.duplicated()]:
            raise SituspaceError(
                f"{path}:{row}: an earlier row has the same {' and '.join(data.keys.columns[1:])}; "
                "if the rows are trials, name the column of people as `subject` under `human`"
            )
    elif (unnamed := data.subjects == "").any():
        raise SituspaceError(f"{path}:{unnamed.idxmax()}: `{data.subjects.name}` is empty")
    for name, labels in pd.concat([data.subjects, data.covariates], axis=1).items():
        texts = labels.dropna().drop_duplicates() if labels.dtype != float else labels[:0]
        for row, cause in look_alikes(texts.items(), name):
            raise SituspaceError(f"{path}:{row}: {cause}")


def _notes(data: HumanData) -> Iterator[str]:
    for name, values in (*data.responses.items(), *data.covariates.items()):
        if (missing := values.isna()).any():
            yield (
                f"`{name}` is missing in {missing.sum():,} of the rows, such as row "
                f"{missing.idxmax()}, which are left out where it is needed"
            )


def _check_words(
    path: Path, keys: pd.DataFrame, cells: pd.DataFrame, items: Sequence[Item]
) -> None:
    """Refuse a `word` that is not the items' word at its position, or else their critical one."""
    if "item" not in keys or not (named := [c for c in cells if c.lower() == "word"]):
        return
    by_key = {(item.experiment, item.item, item.condition): item for item in items}
    for row in keys.assign(word=cells[named[0]]).drop_duplicates().itertuples():
        item = by_key[row.experiment, row.item, row.condition]
        places = [row.position] if "position" in keys else item.critical
        expected = " ".join(item.words[place - 1] for place in places)
        if re.findall(r"\w+", folded(row.word)) != re.findall(r"\w+", folded(expected)):
            raise SituspaceError(
                f"{path}:{row.Index}: has '{row.word}' where the item has '{expected}'; `position` "
                "must count the item's words from 1"
            )
