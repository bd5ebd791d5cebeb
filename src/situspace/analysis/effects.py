"""Claims about an item experiment, as contrasts that each model either shows or does not."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pydantic import Field, RootModel

from situspace.analysis.claims import Bounds
from situspace.analysis.summaries import replicate_of
from situspace.io.documents import ListOf, Schema
from situspace.training.trial import MODEL_KEYS


class ItemSelection(Schema):
    """Words of the items and a measure, or a probe. With `given`, a probe in the vectors alone."""

    experiment: ListOf[str] = []
    condition: ListOf[str] = []
    item: ListOf[str] = []
    word: ListOf[str] = []  # by default, the critical ones
    measure: ListOf[str] = []
    probe: ListOf[str] = []
    given: str | None = None


class Effect(Bounds):
    """The mean of `plus` minus the mean of `minus`."""

    where: ItemSelection = ItemSelection()
    plus: ListOf[ItemSelection] = Field(min_length=1)
    minus: ListOf[ItemSelection] = []

    def cells(self, side: list[ItemSelection]) -> list[ItemSelection]:
        return [self.where.model_copy(update=own.model_dump(exclude_defaults=True)) for own in side]


class Effects(RootModel[dict[str, Effect]]):
    pass


def words_of(cell: ItemSelection, measures: pd.DataFrame) -> pd.DataFrame:
    rows = measures if cell.word else measures[measures["critical"]]
    for key in ("experiment", "condition", "item", "word"):
        rows = rows[rows[key].isin(wanted)] if (wanted := getattr(cell, key)) else rows
    return rows


def effect_by_model(
    measures: pd.DataFrame, effect: Effect, in_vectors: Callable[[int, str, str], float]
) -> pd.Series:
    """Return the effect in each model, indexed by the model and its replicate.

    `in_vectors(space, probe, given)` is an inference score in that space.
    """

    keys = [*MODEL_KEYS, replicate_of(measures)]

    def by_model(cell: ItemSelection) -> pd.Series:
        if given := cell.given:
            spaces = measures.groupby(keys, sort=False)["space"].first()
            return spaces.map(
                lambda i: sum(in_vectors(i, p, given) for p in cell.probe) / len(cell.probe)
            )
        models = words_of(cell, measures).groupby(keys, sort=False)
        return models[cell.measure + cell.probe].mean(skipna=False).mean(axis=1, skipna=False)

    def mean(side: list[ItemSelection]) -> Any:
        return sum(map(by_model, effect.cells(side))) / max(len(side), 1)

    return mean(effect.plus) - mean(effect.minus)
