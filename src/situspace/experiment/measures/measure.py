"""What a measure is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Answers:
    """A network's outputs for the evaluated sentences, beside what they should be."""

    states: np.ndarray  # sentences × units
    targets: np.ndarray  # sentences × units
    competitors: np.ndarray  # competitors × units
    competitor_of: np.ndarray  # each competitor's sentence

    # Users' measures may know these two by their earlier names.
    rivals = property(lambda self: self.competitors)
    rival_of = property(lambda self: self.competitor_of)


@dataclass(frozen=True)
class Measure:
    """`take` gives an array for each of `columns`, with a value for each sentence; or no arrays,
    where the measure does not apply."""

    version: int
    columns: tuple[str, ...]
    take: Callable[[Answers], Sequence[np.ndarray]]


MEASURES: dict[str, Measure] = {}
