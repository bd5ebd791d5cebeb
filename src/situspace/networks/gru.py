"""The gated recurrent unit (Cho et al. 2014). Unlike torch.nn.GRU, it resets before the product."""

import torch
from torch import Tensor, nn

from situspace.networks.network import uniform_linear


class GruCell(nn.Module):
    """r, z = σ(W [x, h]); h ← (1 − z) h + z tanh(U [x, r h])."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.reset = uniform_linear(2 * width, width)
        self.update = uniform_linear(2 * width, width)
        self.candidate = uniform_linear(2 * width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        h, states = torch.zeros_like(inputs[:, 0]), []
        for x in inputs.unbind(1):
            both = torch.cat([x, h], 1)
            r, z = self.reset(both).sigmoid(), self.update(both).sigmoid()
            h = (1 - z) * h + z * self.candidate(torch.cat([x, r * h], 1)).tanh()
            states.append(h)
        return torch.stack(states, 1)
