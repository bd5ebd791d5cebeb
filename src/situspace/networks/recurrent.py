"""A recurrent network embeds the words, and one loop runs each layer's cell over them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from situspace.networks.network import (
    Network,
    States,
    hook_points,
    uniform_embedding,
    uniform_linear,
)


class Cell(nn.Module):
    """A cell updates one layer's state for one word. Its `hidden` state feeds the layer above."""

    state_names: tuple[str, ...] = ("hidden",)

    def initial_state(self, x: Tensor) -> States:
        """Return the state before the first word, whose input is x."""
        return {name: torch.zeros_like(x) for name in self.state_names}

    def step(self, x: Tensor, state: States) -> States:
        """Return the state after a word. Each tensor is sentences × width."""
        raise NotImplementedError


class Recurrent(Network):
    def __init__(
        self, cells: Sequence[Cell], words: int, outputs: int, width: int, dropout: float
    ) -> None:
        super().__init__()
        self.embedding = uniform_embedding(words, width)
        self.dropout = nn.Dropout(dropout)
        self.cells = nn.ModuleList(cells)
        self.hooks = hook_points(len(cells), cells[0].state_names)
        self.output = uniform_linear(width, outputs)

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        inputs = self.dropout(self.embedding(tokens))  # sentences × words × width
        named: States = {}
        for layer, cell in enumerate(self.cells):
            assert isinstance(cell, Cell)
            keys = {name: f"layer{layer}_{name}" for name in cell.state_names}
            state = cell.initial_state(inputs[:, 0])
            history = []
            for x in inputs.unbind(1):
                state = {n: self.hooks[keys[n]](value) for n, value in cell.step(x, state).items()}
                history.append(state)
            named |= {keys[n]: torch.stack([past[n] for past in history], 1) for n in keys}
            inputs = named[keys["hidden"]]
        return named
