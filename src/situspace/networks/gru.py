"""This is the gated recurrent unit of Cho et al. (2014).

Unlike torch.nn.GRU, it applies the reset gate before the recurrent matrix product.
"""

import torch
from torch import Tensor

from situspace.networks.network import States, uniform_linear
from situspace.networks.recurrent import Cell


class GruCell(Cell):
    """The gates are r, z = σ(W [x, h]), and the update is h ← (1 − z) h + z tanh(U [x, r h])."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.reset = uniform_linear(2 * width, width)
        self.update = uniform_linear(2 * width, width)
        self.candidate = uniform_linear(2 * width, width)

    def step(self, x: Tensor, state: States) -> States:
        h = state["hidden"]
        both = torch.cat([x, h], 1)
        r, z = self.reset(both).sigmoid(), self.update(both).sigmoid()
        return {"hidden": (1 - z) * h + z * self.candidate(torch.cat([x, r * h], 1)).tanh()}
