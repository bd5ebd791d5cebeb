"""What the recurrent families share: embed, run the cells over the words, read the last state."""

import torch
from torch import Tensor, nn

INITIAL_RANGE = 0.15  # Frank et al. (2009)


def uniform_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.uniform_(layer.weight, -INITIAL_RANGE, INITIAL_RANGE)
    nn.init.zeros_(layer.bias)
    return layer


def uniform_embedding(words: int, width: int) -> nn.Embedding:
    """The extra, last row is for padding."""
    embedding = nn.Embedding(words + 1, width)
    nn.init.uniform_(embedding.weight, -INITIAL_RANGE, INITIAL_RANGE)
    return embedding


def at_last_word(states: Tensor, lengths: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), lengths - 1]


class Recurrent(nn.Module):
    def __init__(
        self, cells: list[nn.Module], words: int, outputs: int, width: int, dropout: float
    ):
        super().__init__()
        self.embedding = uniform_embedding(words, width)
        self.dropout = nn.Dropout(dropout)
        self.cells = nn.ModuleList(cells)
        self.output = uniform_linear(width, outputs)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states = self.dropout(self.embedding(tokens))  # sentences × words × width
        for cell in self.cells:
            states = cell(states)
        return self.output(at_last_word(states, lengths)).sigmoid()  # sentences × outputs
