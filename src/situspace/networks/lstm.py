"""Long short-term memory with a forget gate (Gers et al. 2000)."""

import torch
from torch import Tensor, nn

from situspace.networks.network import uniform_linear


class LstmCell(nn.Module):
    """i, f, g, o = W [x, h]; c ← σ(f) c + σ(i) tanh(g); h = σ(o) tanh(c)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = uniform_linear(2 * width, 4 * width)
        nn.init.ones_(self.gates.bias[width : 2 * width])

    def forward(self, inputs: Tensor) -> Tensor:
        h = c = torch.zeros_like(inputs[:, 0])
        states = []
        for x in inputs.unbind(1):
            i, f, g, o = self.gates(torch.cat([x, h], 1)).chunk(4, 1)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            states.append(h)
        return torch.stack(states, 1)
