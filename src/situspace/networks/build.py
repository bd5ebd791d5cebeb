"""From a catalogue entry to a torch module.

Every network maps `tokens` (sentences × words, padded with the index after the last word) and
`lengths` to sentences × outputs in (0, 1).
"""

from bisect import bisect_left

import torch
from torch import nn

from situspace.errors import SituspaceError
from situspace.networks.attention import Layer, SelfAttention, Transformer
from situspace.networks.custom import build_custom, users_code
from situspace.networks.dual import DualAttention
from situspace.networks.gru import GruCell
from situspace.networks.lstm import LstmCell
from situspace.networks.mgu import MguCell
from situspace.networks.recurrent import Recurrent
from situspace.networks.spec import Structure
from situspace.networks.srn import SrnCell

CELLS = {"srn": SrnCell, "gru": GruCell, "mgu": MguCell, "lstm": LstmCell}
ATTENTIONS = {"attention": SelfAttention, "dual": DualAttention}
MAX_WIDTH = 4096


def build_network(structure: Structure, words: int, outputs: int) -> nn.Module:
    width, dropout, depth = structure.width, structure.dropout, range(structure.layers)
    assert width, "call with_width first"
    if structure.family in CELLS:
        cells = [CELLS[structure.family](width) for _ in depth]
        return Recurrent(cells, words, outputs, width, dropout)
    if structure.attends:
        rotary, hidden = structure.positions == "rotary", structure.feed_forward or 4 * width
        attention = ATTENTIONS[structure.family]
        layers = [
            Layer(attention(width, structure.heads, rotary, dropout), width, hidden, dropout)
            for _ in depth
        ]
        return Transformer(layers, words, outputs, width, rotary)
    return build_custom(structure, words, outputs)


def count_parameters(structure: Structure, words: int, outputs: int) -> int:
    with torch.device("meta"):
        return sum(p.numel() for p in build_network(structure, words, outputs).parameters())


def with_width(structure: Structure, words: int, units: int) -> Structure:
    """Turns a budget of `parameters` into the nearest width. As in the paper, the count is taken
    without entity outputs."""
    budget = structure.parameters
    if budget is None:
        return structure.structure()

    def at(width: int) -> Structure:
        return structure.structure().model_copy(update={"width": width, "parameters": None})

    def count(width: int) -> int:
        return count_parameters(at(width), words, units)

    widths = range(structure.width_step, MAX_WIDTH + 1, structure.width_step)
    above = bisect_left(widths, budget, key=count)
    return at(min(widths[max(above - 1, 0) : above + 1], key=lambda w: abs(count(w) - budget)))


def check_custom(structure: Structure, words: int, outputs: int) -> None:
    """Tries a user's module on two sentences, so that its faults show before any long work."""
    assert structure.module
    with users_code(structure.module):
        network = build_network(with_width(structure, words, outputs), words, outputs)
        result = network(torch.tensor([[0, 0, 0], [0, words, words]]), torch.tensor([3, 1]))
        if result.shape != (2, outputs):
            raise SituspaceError(
                f"{structure.module}: forward(tokens, lengths) should return sentences × outputs, "
                f"here (2, {outputs}), not {tuple(result.shape)}"
            )
        if not ((result >= 0) & (result <= 1)).all():
            raise SituspaceError(
                f"{structure.module}: outputs must lie in [0, 1]: end in a sigmoid"
            )
        result.sum().backward()
