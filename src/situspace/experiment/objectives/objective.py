"""What an objective is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from situspace.space.vectors import Space


@dataclass(frozen=True)
class Objective:
    """What a network is taught to output for a sentence.

    `target(space, *values)` gets the sentence's values in `columns` of the corpus, with "" for a
    missing one. Its first `space.units` numbers are the truth conditions, which alone are scored.
    """

    label: str
    version: int
    target: Callable[..., np.ndarray]
    columns: tuple[str, ...] = ("formula",)
    entities: bool = False

    def targets(self, sentences: pd.DataFrame, space: Space) -> tuple[np.ndarray, np.ndarray]:
        """The distinct targets, and each sentence's row of them."""
        values = zip(*(sentences[column].fillna("") for column in self.columns), strict=True)
        rows, distinct = pd.factorize(pd.Series(values))
        return np.array([self.target(space, *own) for own in distinct]), rows


# A name has letters and digits only, for it is part of a model's.
OBJECTIVES: dict[str, Objective] = {}
