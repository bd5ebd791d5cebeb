"""The minimal gated unit (Zhou et al. 2016) is a GRU in which one gate both resets and updates."""

import torch
from torch import Tensor

from situspace.networks.network import States, uniform_linear
from situspace.networks.recurrent import Cell


class MguCell(Cell):
    """The gate is f = σ(W [x, h]), and the update is h ← (1 − f) h + f tanh(U [x, f h])."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forget = uniform_linear(2 * width, width)
        self.candidate = uniform_linear(2 * width, width)

    def step(self, x: Tensor, state: States) -> States:
        h = state["hidden"]
        f = self.forget(torch.cat([x, h], 1)).sigmoid()
        return {"hidden": (1 - f) * h + f * self.candidate(torch.cat([x, f * h], 1)).tanh()}
