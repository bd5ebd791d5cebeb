"""From a catalogue entry to a torch module.

Every network maps `tokens` (sentences × words, padded with the index after the last word) and
`lengths` to sentences × outputs in (0, 1).
"""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import torch
from torch import nn

from situspace.errors import SituspaceError
from situspace.networks.attention import Layer, SelfAttention, Transformer
from situspace.networks.bag_of_words import BagOfWords
from situspace.networks.custom import build_custom
from situspace.networks.dual import DualAttention
from situspace.networks.elman import Elman
from situspace.networks.gru import GruCell
from situspace.networks.lstm import LstmCell
from situspace.networks.mgu import MguCell
from situspace.networks.recurrent import Recurrent
from situspace.networks.spec import Structure
from situspace.networks.srn import SrnCell

CELLS = {"srn": SrnCell, "gru": GruCell, "mgu": MguCell, "lstm": LstmCell}
ATTENTIONS = {"attention": SelfAttention, "dual": DualAttention}
MAX_WIDTH = 4096
_LONGEST_GAP = 96  # between widths that a module accepts


def build_network(structure: Structure, vocabulary: Sequence[str], outputs: int) -> nn.Module:
    width, dropout, depth = structure.width, structure.dropout, range(structure.layers)
    assert width, "call with_width first"
    words = len(vocabulary)
    if structure.family == "elman":
        return Elman(structure.layers, words, outputs, width, dropout)
    if structure.family == "bag_of_words":
        return BagOfWords(words, outputs, width, dropout)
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
        return Transformer(layers, words, outputs, width, rotary, structure.causal)
    return build_custom(structure, vocabulary, outputs)


def count_parameters(structure: Structure, vocabulary: Sequence[str], outputs: int) -> int:
    # A user's module may compute with its tensors as it is built, so those are real.
    with torch.device("cpu" if structure.module else "meta"):
        return sum(p.numel() for p in build_network(structure, vocabulary, outputs).parameters())


def with_width(structure: Structure, vocabulary: Sequence[str], units: int) -> Structure:
    """Turns a budget of `parameters` into the nearest width. As in the paper, the count is taken
    without entity outputs."""
    budget = structure.parameters
    if budget is None:
        return structure.structure()

    def at(width: int) -> Structure:
        return structure.structure().model_copy(update={"width": width, "parameters": None})

    def count(width: int) -> int:
        return count_parameters(at(width), vocabulary, units)

    # A user's module may refuse some widths, such as those that its heads do not divide.
    @cache
    def accepted_from(width: int) -> tuple[int, int] | None:
        for own in range(width, min(width + _LONGEST_GAP, MAX_WIDTH + 1), structure.width_step):
            with suppress(SituspaceError):
                return own, count(own)
        return None

    def reaches(width: int) -> bool:
        return (accepted_from(width) or (width, budget))[1] >= budget

    top = 8  # doubled, so that no network far over the budget is ever built
    while top < MAX_WIDTH and not reaches(top * structure.width_step):
        top *= 2
    step = structure.width_step
    widths = range(step, min(top * step, MAX_WIDTH) + 1, step)
    above = bisect_left(widths, True, key=reaches)
    near = [own for w in widths[max(above - 1, 0) : above + 1] if (own := accepted_from(w))]
    # With no width accepted, building the network gives the module's own message.
    return at(min(near, key=lambda own: abs(own[1] - budget))[0] if near else _LONGEST_GAP)
