"""This module defines the interface between the training loop and an engine."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Optimisation:
    """This class holds the settings of the loss and the optimiser that both engines follow."""

    batch_size: int = 64
    clip_norm: float = 3.0
    weight_decay: float = 1e-5
    cross_entropy: bool = False
    every_word: bool = False
    radius: float = 0


class Engine(Protocol):
    """An engine computes a network's loss and updates its weights.

    `train` and `evaluate` return three numbers for each row: its loss, and Σ a·z and Σ z at its
    last word, where a is the target and z is the output.

    The error of an output is (z − a)², or −a ln z − (1 − a) ln(1 − z) for the cross-entropy. It is
    0 if |z − a| < radius. A row's loss is its weight times the sum, over the words that have a
    target, of the outputs' mean error. A batch's loss is the mean of its rows' losses.
    """

    name: str

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        """Take one AdamW step for each batch of `rows`, at that batch's learning rate."""

    def evaluate(self, rows: np.ndarray) -> np.ndarray: ...

    def weights(self) -> Arrays:
        """Return a copy of the weights, named as in the torch module's state_dict."""

    def moments(self) -> Arrays: ...

    def restore(self, weights: Arrays, moments: Arrays) -> None: ...
