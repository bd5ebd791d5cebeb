"""This is the simple recurrent network (Elman 1990). The embedding is its input matrix."""

from torch import Tensor

from situspace.networks.network import States, uniform_linear
from situspace.networks.recurrent import Cell


class SrnCell(Cell):
    """The update is h ← σ(x + W h + b). At the first word there is no context, and h = σ(x)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recurrent = uniform_linear(width, width)

    def initial_state(self, x: Tensor) -> States:
        return {}

    def step(self, x: Tensor, state: States) -> States:
        return {"hidden": (x + self.recurrent(state["hidden"]) if state else x).sigmoid()}
