"""What all families share: an encoder gives a state for each word, and one readout follows."""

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


class Network(nn.Module):
    """output = σ(W norm(state) + b), at the last word."""

    norm: nn.Module
    output: nn.Linear

    def states(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """sentences × words × width"""
        raise NotImplementedError

    def logits(self, states: Tensor) -> Tensor:
        return self.output(self.norm(states))

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        return self.logits(at_last_word(self.states(tokens, lengths), lengths)).sigmoid()
