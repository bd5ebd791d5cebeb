"""The simple recurrent network (Elman 1990). The embedding is its input matrix."""

import torch
from torch import Tensor, nn

from situspace.networks.network import uniform_linear


class SrnCell(nn.Module):
    """h ← σ(x + W h + b); at the first word, σ(x)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recurrent = uniform_linear(width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        first, *rest = inputs.unbind(1)
        states = [first.sigmoid()]
        for x in rest:
            states.append((x + self.recurrent(states[-1])).sigmoid())
        return torch.stack(states, 1)
