"""This module defines an objective and the registry of all objectives."""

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
        """Return the distinct targets, and for each sentence the row of its target."""
        values = zip(*(sentences[column].fillna("") for column in self.columns), strict=True)
        rows, distinct = pd.factorize(pd.Series(values))
        return np.array([self.target(space, *arguments) for arguments in distinct]), rows


# An objective's name becomes part of a model's name, so it may hold only letters and digits.
OBJECTIVES: dict[str, Objective] = {}
