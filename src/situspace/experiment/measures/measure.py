"""What a measure is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Answers:
    """A network's outputs for the evaluated sentences, beside what they should be."""

    states: np.ndarray  # sentences × units
    targets: np.ndarray  # sentences × units
    rivals: np.ndarray  # competitors × units
    rival_of: np.ndarray  # each competitor's sentence


@dataclass(frozen=True)
class Measure:
    """`take` gives an array for each of `columns`, with a value for each sentence; or no arrays,
    where the measure does not apply."""

    version: int
    columns: tuple[str, ...]
    take: Callable[[Answers], Sequence[np.ndarray]]


MEASURES: dict[str, Measure] = {}
