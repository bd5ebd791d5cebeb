"""A network that cannot see word order: word counts, one hidden layer, and the readout."""

import torch
from torch import Tensor, nn

from situspace.networks.network import Network, uniform_embedding, uniform_linear


class BagOfWords(Network):
    """h = relu(W c + b), where c counts how often each word has occurred so far."""

    def __init__(self, words: int, outputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = uniform_embedding(words, width)
        self.dropout = nn.Dropout(dropout)
        self.bias = nn.Parameter(torch.zeros(width))
        self.norm = nn.Identity()
        self.output = uniform_linear(width, outputs)

    def states(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        # W c is the sum of the words' rows of W.
        return (self.dropout(self.embedding(tokens)).cumsum(1) + self.bias).relu()
