"""This engine trains a reader with autograd, in fresh situations at each step."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from situspace.io.digests import derive_seed
from situspace.training.engines.torch_engine import TorchEngine
from situspace.training.lessons import Lessons

GROUP = 64  # At most this many sentences of a batch share their situations.


class ReaderEngine(TorchEngine):
    """The training loss is that in the drawn situations. Scores and validation are the space's."""

    def __init__(self, lessons: Lessons, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._lessons = lessons

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        self._rng = np.random.default_rng(derive_seed(self._seed, "situations", steps_done))
        return super().train(rows, rates, steps_done)

    def _forward(self, rows: np.ndarray) -> Tensor:
        if not self._network.training:
            return super()._forward(rows)
        groups = np.array_split(rows, -(-len(rows) // GROUP))
        return torch.cat([self._lesson(group) for group in groups])

    def _lesson(self, rows: np.ndarray) -> Tensor:
        """Ask about drawn situations after the space's own, for this one pass."""
        readout: Any = self._network.output
        own = readout.situations
        drawn, truths = map(self._on_device, self._lessons.draw(rows, self._rng))
        readout.situations = torch.cat([own, drawn.to(own)])
        try:
            return self._sums(rows, truths.to(own))
        finally:
            readout.situations = own
