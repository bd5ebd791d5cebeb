"""An effect is a claim about an item experiment: a contrast that each model shows or does not."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd
from pydantic import Field, RootModel

from situspace.analysis.claims import Bounds
from situspace.analysis.summaries import replicate_of
from situspace.experiment.items import LANGUAGE_MEASURES
from situspace.io.documents import ListOf, Schema
from situspace.training.trial import MODEL_KEYS


class ItemSelection(Schema):
    """A selection picks out words of the items, and a measure or a probe to read at them.

    With `given`, the probe is scored against that formula's vector, and no network is involved.
    """

    experiment: ListOf[str] = []
    condition: ListOf[str] = []
    item: ListOf[str] = []
    word: ListOf[str] = []  # If this is empty, the critical words are selected.
    measure: ListOf[str] = []
    probe: ListOf[str] = []
    given: str | None = None


class Effect(Bounds):
    """An effect is the mean of the selections in `plus` minus the mean of those in `minus`."""

    where: ItemSelection = ItemSelection()
    plus: ListOf[ItemSelection] = Field(min_length=1)
    minus: ListOf[ItemSelection] = []
    people: ListOf[str] = []  # the responses in which to show the same contrast

    def cells(self, side: list[ItemSelection]) -> list[ItemSelection]:
        """Return the selections of one side, with `where` filling in what each leaves out."""
        overrides = (selection.model_dump(exclude_defaults=True) for selection in side)
        return [self.where.model_copy(update=override) for override in overrides]

    @property
    def is_about_networks(self) -> bool:
        return any(
            not cell.given and (cell.probe or {*cell.measure} - {*LANGUAGE_MEASURES})
            for cell in self.cells([*self.plus, *self.minus])
        )


Effects = RootModel[dict[str, Effect]]


def words_of(selection: ItemSelection, measures: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the word-by-word measures that the selection picks out."""
    rows = measures if selection.word else measures[measures["critical"]]
    for key in ("experiment", "condition", "item", "word"):
        if wanted := getattr(selection, key):
            rows = rows[rows[key].isin(wanted)]
    return rows


def effect_by_model(
    measures: pd.DataFrame, effect: Effect, in_vectors: Callable[[int, str, str], float]
) -> pd.Series:
    """Return the effect in each model, indexed by the model and its replicate.

    `in_vectors(space, probe, given)` returns the inference score of `probe` from `given` in that
    space.
    """

    keys = [*MODEL_KEYS, replicate_of(measures)]

    def by_model(selection: ItemSelection) -> pd.Series:
        if given := selection.given:
            spaces = measures.groupby(keys, sort=False)["space"].first()
            return spaces.map(
                lambda i: (
                    sum(in_vectors(i, p, given) for p in selection.probe) / len(selection.probe)
                )
            )
        models = words_of(selection, measures).groupby(keys, sort=False)
        return (
            models[selection.measure + selection.probe]
            .mean(skipna=False)
            .mean(axis=1, skipna=False)
        )

    def mean(side: list[ItemSelection]) -> Any:
        return sum(map(by_model, effect.cells(side))) / max(len(side), 1)

    return mean(effect.plus) - mean(effect.minus)


def peoples_effect(means: pd.DataFrame, effect: Effect) -> float:
    """Return the effect in the means of one response, or NaN if they lack a side of it.

    `means` has `critical`, which says whether a mean is about a critical word.
    """

    def mean(selection: ItemSelection) -> float:
        if selection.word or selection.given or (selection.item and "item" not in means):
            return math.nan
        return float(words_of(selection, means)["mean"].mean())

    plus, minus = (
        sum(map(mean, effect.cells(side))) / max(len(side), 1)
        for side in (effect.plus, effect.minus)
    )
    return plus - minus
