"""This is the Elman network of Venhuizen, Crocker & Brouwer (2019), which reads one-hot words."""

import torch
from torch import Tensor, nn

from situspace.networks.network import States
from situspace.networks.recurrent import Cell, Recurrent
from situspace.networks.spec import CONTEXT

INITIAL_RANGE = 0.5


class ElmanCell(Cell):
    """The update is h ← σ(x + W h + b), where x is the word's row of the input matrix."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recurrent = nn.Linear(width, width)

    def initial_state(self, x: Tensor) -> States:
        return {"hidden": torch.full_like(x, CONTEXT)}

    def step(self, x: Tensor, state: States) -> States:
        return {"hidden": (x + self.recurrent(state["hidden"])).sigmoid()}


class Elman(Recurrent):
    """An Elman network starts with all its weights and biases uniform in ±INITIAL_RANGE."""

    def __init__(self, layers: int, words: int, outputs: int, width: int, dropout: float) -> None:
        super().__init__([ElmanCell(width) for _ in range(layers)], words, outputs, width, dropout)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -INITIAL_RANGE, INITIAL_RANGE)
