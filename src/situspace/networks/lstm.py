"""This is long short-term memory with a forget gate (Gers et al. 2000)."""

import torch
from torch import Tensor, nn

from situspace.networks.network import States, uniform_linear
from situspace.networks.recurrent import Cell


class LstmCell(Cell):
    """With i, f, g, o = W [x, h], the update is c ← σ(f) c + σ(i) tanh(g) and h = σ(o) tanh(c)."""

    state_names = ("hidden", "memory")

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = uniform_linear(2 * width, 4 * width)
        nn.init.ones_(self.gates.bias[width : 2 * width])

    def step(self, x: Tensor, state: States) -> States:
        i, f, g, o = self.gates(torch.cat([x, state["hidden"]], 1)).chunk(4, 1)
        c = f.sigmoid() * state["memory"] + i.sigmoid() * g.tanh()
        return {"hidden": o.sigmoid() * c.tanh(), "memory": c}
