"""The encoder of the recurrent families: embed the words, and run the cells over them."""

from torch import Tensor, nn

from situspace.networks.network import Network, uniform_embedding, uniform_linear


class Recurrent(Network):
    def __init__(
        self, cells: list[nn.Module], words: int, outputs: int, width: int, dropout: float
    ):
        super().__init__()
        self.embedding = uniform_embedding(words, width)
        self.dropout = nn.Dropout(dropout)
        self.cells = nn.ModuleList(cells)
        self.norm = nn.Identity()
        self.output = uniform_linear(width, outputs)

    def states(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states = self.dropout(self.embedding(tokens))  # sentences × words × width
        for cell in self.cells:
            states = cell(states)
        return states
