"""The Elman network of Venhuizen, Crocker & Brouwer (2019), with one-hot words as its input."""

import torch
from torch import Tensor, nn

from situspace.networks.recurrent import Recurrent

CONTEXT = 0.5  # of every unit, before the first word
INITIAL_RANGE = 0.5


class ElmanCell(nn.Module):
    """h ← σ(x + W h + b), where x is the word's row of the input matrix."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recurrent = nn.Linear(width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        states = [torch.full_like(inputs[:, 0], CONTEXT)]
        for x in inputs.unbind(1):
            states.append((x + self.recurrent(states[-1])).sigmoid())
        return torch.stack(states[1:], 1)


class Elman(Recurrent):
    def __init__(self, layers: int, words: int, outputs: int, width: int, dropout: float) -> None:
        super().__init__([ElmanCell(width) for _ in range(layers)], words, outputs, width, dropout)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -INITIAL_RANGE, INITIAL_RANGE)
