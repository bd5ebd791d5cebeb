"""A bag of words feeds word counts to one hidden layer, so it cannot see word order."""

import torch
from torch import Tensor, nn

from situspace.networks.network import (
    Network,
    States,
    hook_points,
    uniform_embedding,
    uniform_linear,
)


class BagOfWords(Network):
    """The state is h = relu(W c + b), where c counts how often each word has occurred so far."""

    def __init__(self, words: int, outputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = uniform_embedding(words, width)
        self.dropout = nn.Dropout(dropout)
        self.bias = nn.Parameter(torch.zeros(width))
        self.hooks = hook_points(1)
        self.output = uniform_linear(width, outputs)

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        # W c is the sum of the words' rows of W.
        hidden = (self.dropout(self.embedding(tokens)).cumsum(1) + self.bias).relu()
        return {name: hook(hidden) for name, hook in self.hooks.items()}
