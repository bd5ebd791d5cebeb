"""This module defines a measure, its input and the registry of all measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Answers:
    """This class pairs a network's outputs for the evaluated sentences with their targets."""

    states: np.ndarray  # sentences × units
    targets: np.ndarray  # sentences × units
    competitors: np.ndarray  # competitors × units
    competitor_of: np.ndarray  # for each competitor, the row of its sentence

    @property
    def binary(self) -> bool:
        """Tell whether every target is a truth value."""
        return bool(np.isin(self.targets, (0, 1)).all())


@dataclass(frozen=True)
class Measure:
    """A measure computes one or more columns of the scores.

    `take` returns an array for each of `columns`, with a value for each sentence. It returns no
    arrays if the measure does not apply.
    """

    version: int
    columns: tuple[str, ...]
    take: Callable[[Answers], Sequence[np.ndarray]]


MEASURES: dict[str, Measure] = {}
