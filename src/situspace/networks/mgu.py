"""The minimal gated unit (Zhou et al. 2016): a GRU whose two gates are one."""

import torch
from torch import Tensor, nn

from situspace.networks.network import uniform_linear


class MguCell(nn.Module):
    """f = σ(W [x, h]); h ← (1 − f) h + f tanh(U [x, f h])."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forget = uniform_linear(2 * width, width)
        self.candidate = uniform_linear(2 * width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        h, states = torch.zeros_like(inputs[:, 0]), []
        for x in inputs.unbind(1):
            f = self.forget(torch.cat([x, h], 1)).sigmoid()
            h = (1 - f) * h + f * self.candidate(torch.cat([x, f * h], 1)).tanh()
            states.append(h)
        return torch.stack(states, 1)
