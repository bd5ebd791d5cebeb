"""This module defines an objective and the registry of all objectives."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from situspace.space.vectors import Space


@dataclass(frozen=True)
class Objective:
    """An objective says what a network is trained to output for a sentence.

    `target(space, *values)` receives the sentence's values in the corpus's `columns`, with "" for a
    missing one. The first `space.units` numbers that it returns are the truth conditions, and only
    those are scored.
    """

    label: str
    version: int
    target: Callable[..., np.ndarray]
    columns: tuple[str, ...] = ("formula",)
    entities: bool = False

    def targets(self, sentences: pd.DataFrame, space: Space) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct targets, and for each sentence the row of its target.

        A sentence with several `readings` gets the mean of their targets. For both losses, that
        gives the gradient of training on every reading with an equal share of the frequency.
        """
        readings = sentences.get("readings", pd.Series("", sentences.index)).fillna("")
        values = zip(readings, *(sentences[c].fillna("") for c in self.columns), strict=True)
        rows, distinct = pd.factorize(pd.Series(values))

        def target(readings: str, *arguments: str) -> np.ndarray:
            named = dict(zip(self.columns, arguments, strict=True))
            each = (
                [(named | one)[c] for c in self.columns] for one in json.loads(readings or "[{}]")
            )
            return np.mean([self.target(space, *arguments) for arguments in each], axis=0)

        return np.array([target(*key) for key in distinct]), rows


# An objective's name becomes part of a model's name, so it may hold only letters and digits.
OBJECTIVES: dict[str, Objective] = {}
