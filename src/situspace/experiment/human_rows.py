"""This module selects the rows of people's files that a study asks for, and reads their values."""

import re

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError, suggestion
from situspace.experiment.human_files import SEPARATOR
from situspace.experiment.human_settings import EVERY_COLUMN, HumanSettings
from situspace.experiment.items import look_alikes, plain
from situspace.io.numbers import read_numbers, readings

_MARKS = r"(?i)|\.|na|nan|#?n/a|undefined(null)?|\[\]|(?-i:null|NULL|None)"
_NO_NUMBER = r"(?i)|none|null|--?|\?|#\S+[!?]"  # among categories, these may be names
_TRUTH = {"true": "1", "correct": "1", "right": "1", "yes": "1"}
_TRUTH |= {"false": "0", "incorrect": "0", "wrong": "0", "no": "0"}
_TIME = r"(?i:(?<![a-z])(rts?|ms|ffd|gd)(?![a-z])|time|duration|latency)|RT"


class Rows:
    """This class holds the cells that are still in use, and counts what each rule has removed."""

    def __init__(self, cells: pd.DataFrame, settings: HumanSettings) -> None:
        self.cells, self.settings = cells, settings
        self.counts = [("Read", 0, len(cells))]
        self._responses = [*{name.lower(): 0 for name in settings.response_columns.values()}]
        for name, rule in settings.where.items():
            labels = cells[name.lower()].unique()
            for key, wanted in rule.model_dump(include={"one_of", "other_than"}).items():
                for value in (v for v in wanted if plain(v) not in map(plain, labels)):
                    hint = suggestion(value, labels)
                    raise SituspaceError(f"{settings.file}: no row has the {name} '{value}'{hint}")
                if wanted:
                    kept = self._has(name, wanted) == (key == "one_of")
                    verb = "is" if key == "one_of" else "is not"
                    self.keep(kept, f"where: {name} {verb} {' or '.join(wanted)}")
        self._apply_missing()
        for name, rule in settings.where.items():
            for side, compare in (("above", np.greater), ("below", np.less)):
                if (bound := getattr(rule, side)) is not None:
                    values = self.numbers(name)
                    # A row without this response may still have another.
                    spared = values.isna() & (name.lower() in self._responses)
                    self.keep(compare(values, bound) | spared, f"where: {name} {side} {bound:g}")

    def keep(self, kept: pd.Series, rule: str, always_listed: bool = True) -> None:
        if not kept.any():
            raise SituspaceError(f"{self.settings.file}: no row is left after the rule “{rule}”")
        self.cells = self.cells[kept]
        if always_listed or not kept.all():
            self.counts.append((rule, int((~kept).sum()), len(self.cells)))

    def _has(self, name: str, values: list[str]) -> pd.Series:
        column, wanted = self.cells[name.lower()], {plain(v.replace(",", ".")) for v in values}
        return column.isin([v for v in column.unique() if plain(v.replace(",", ".")) in wanted])

    def _apply_missing(self) -> None:
        """Empty the cells that have no value, and leave out the rows that have no response."""
        settings = self.settings
        ranges = [n for n, r in settings.where.items() if (r.above, r.below) != (None, None)]
        columns = [*self._responses, *map(str.lower, [*settings.covariates, *ranges])]
        for name in columns:
            self._empty(name, self.cells[name].str.fullmatch(_MARKS))
        self.keep((self.cells[self._responses] != "").any(axis=1), "Has a response", False)
        for named, codes in settings.missing.items():
            if named.lower() not in (*columns, EVERY_COLUMN):
                hint = suggestion(named, columns)
                raise SituspaceError(f"human.missing: '{named}' is no response or covariate{hint}")
            for name in columns if named == EVERY_COLUMN else [named.lower()]:
                self._empty(name, self._has(name, codes))
            answered = (self.cells[self._responses] != "").any(axis=1)
            self.keep(answered, f"missing: {', '.join(codes)}")

    def _empty(self, name: str, where: pd.Series) -> None:
        self.cells = self.cells.assign(**{name: self.cells[name].mask(where, "")})

    def numbers(self, name: str) -> pd.Series:
        """Return a column's numbers. Right and wrong are 1 and 0, and a missing value is NaN."""
        # PsychoPy writes a time as a list of one.
        texts = self.cells[name.lower()].str.replace(r"^\[([^,]*)\]$", r"\1", regex=True)
        texts = texts.str.lower().map(_TRUTH).fillna(texts)
        kinds = texts.groupby(self.cells[SEPARATOR])
        numbers = kinds.transform(lambda own: read_numbers(own, str(own.name))).astype(float)
        for place, text in texts[numbers.isna() & ~texts.str.fullmatch(_NO_NUMBER)].items():
            raise SituspaceError(
                f"{place}: `{name}` should be a number, not '{text[:50]}'; if that stands for no "
                "value, list it under `missing`"
            )
        return numbers

    def labels(self, name: str, may_be_empty: bool = False) -> pd.Series:
        labels = self.cells[name.lower()]
        if not may_be_empty and (labels == "").any():
            raise SituspaceError(f"{(labels == '').idxmax()}: `{name}` is empty")
        for place, cause in look_alikes(labels.drop_duplicates().items(), name):
            raise SituspaceError(f"{place}: {cause}")
        return labels.mask(labels == "")

    def covariate(self, name: str) -> pd.Series:
        """Return a covariate as numbers if any of its values is one, or else as categories."""
        numeric = any(map(readings, self.cells[name.lower()].unique()))
        return self.numbers(name) if numeric else self.labels(name, may_be_empty=True)

    def response(self, name: str) -> pd.Series:
        """Return a response. Refuse a time of 0 or less, unless `where` has its lower limit."""
        values = self.numbers(column := self.settings.response_columns[name])
        limited = [n.lower() for n, rule in self.settings.where.items() if rule.above is not None]
        unchecked = self.settings.subject and column.lower() not in limited
        if (values <= 0).any() and (name != column or (unchecked and _is_time(column, values))):
            place = (values <= 0).idxmax()
            raise SituspaceError(
                f"{place}: `{column}` is {values[place]:g}, which cannot be a time or have a "
                f"logarithm. Under `human`, list it as `missing`, or say which values to keep, as "
                f"in `where: {{{column}: {{above: 0}}}}`"
            )
        return values if name == column else np.log(values)


def _is_time(name: str, values: pd.Series) -> bool:
    """Tell a time by its name, or by the size of milliseconds. Residuals are often negative."""
    distinct = values.dropna().drop_duplicates()
    if (distinct < 0).sum() > max(3, len(distinct) / 10) or distinct.isin([0, 1]).all():
        return False
    return bool(re.search(_TIME, name)) or values[values > 0].median() > 100
