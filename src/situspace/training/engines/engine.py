"""What the training loop asks of an engine."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Optimisation:
    batch_size: int = 64
    clip_norm: float = 3.0
    weight_decay: float = 1e-5
    cross_entropy: bool = False
    every_word: bool = False
    radius: float = 0


class Engine(Protocol):
    """`train` and `evaluate` return, for each row, its loss, and Σ a·z and Σ z at its last word.

    A row's loss is its weight times the sum, over the words that have a target, of the mean over
    the outputs of (z − a)², or of −a ln z − (1 − a) ln(1 − z). An output with |z − a| < radius
    adds nothing. A batch's loss is the mean of its rows'.
    """

    name: str

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        """One AdamW step for each batch of `rows`, at that batch's rate."""

    def evaluate(self, rows: np.ndarray) -> np.ndarray: ...

    def weights(self) -> Arrays:
        """A copy, named as in the torch module's state_dict."""

    def moments(self) -> Arrays: ...

    def restore(self, weights: Arrays, moments: Arrays) -> None: ...
