"""This module builds the torch module that a structure describes.

Every network takes `tokens` (sentences × words, padded with the index after the vocabulary's last
word) and `lengths`. It returns sentences × outputs, with values in (0, 1).
"""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import pandas as pd
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from situspace.errors import SituspaceError
from situspace.networks.attention import Layer, SelfAttention, Transformer
from situspace.networks.bag_of_words import BagOfWords
from situspace.networks.custom import build_custom
from situspace.networks.dual import DualAttention
from situspace.networks.elman import Elman
from situspace.networks.gru import GruCell
from situspace.networks.language_model import Embeddings
from situspace.networks.lstm import LstmCell
from situspace.networks.mgu import MguCell
from situspace.networks.pretrained import Pretrained
from situspace.networks.recurrent import Recurrent
from situspace.networks.retrieval_integration import RetrievalIntegration
from situspace.networks.spec import MAX_PARAMETERS, MAX_WIDTH, Structure
from situspace.networks.srn import SrnCell

CELLS = {"srn": SrnCell, "gru": GruCell, "mgu": MguCell, "lstm": LstmCell}
ATTENTIONS = {"attention": SelfAttention, "dual": DualAttention}
_LONGEST_GAP = 96  # the largest gap that is searched between two widths that a module accepts
_FARTHEST = 1.5  # the factor by which a network may miss its budget of parameters


def build_network(
    structure: Structure,
    vocabulary: Sequence[str],
    outputs: int,
    embeddings: pd.DataFrame | None = None,
    word_vectors: torch.Tensor | None = None,
) -> nn.Module:
    """Return a newly initialised network. The structure must already have a width.

    A pretrained network runs its language model for any text that `embeddings` lacks. A
    retrieval–integration network takes `word_vectors`, and else gives each word a unit of its own.
    """
    width, dropout = structure.width, structure.dropout
    assert width, "call with_width first"
    words = len(vocabulary)
    if structure.family == "pretrained":
        return Pretrained(structure, vocabulary, outputs, Embeddings(structure, embeddings))
    if structure.retrieves:
        vectors = torch.eye(words) if word_vectors is None else word_vectors
        return RetrievalIntegration(structure, vectors, outputs)
    if structure.family == "elman":
        return Elman(structure.layers, words, outputs, width, dropout)
    if structure.family == "bag_of_words":
        return BagOfWords(words, outputs, width, dropout)
    if structure.family in CELLS:
        cells = [CELLS[structure.family](width) for _ in range(structure.layers)]
        return Recurrent(cells, words, outputs, width, dropout)
    if structure.attends:
        rotary = structure.positions == "rotary"
        hidden = structure.feed_forward or 4 * width
        attention = ATTENTIONS[structure.family]
        layers = [
            Layer(attention(width, structure.heads, rotary, dropout), width, hidden, dropout)
            for _ in range(structure.layers)
        ]
        return Transformer(layers, words, outputs, width, rotary, structure.causal)
    return build_custom(structure, vocabulary, outputs)


class _WithoutMetaDraws(TorchFunctionMode):
    """On the device "meta" a normal draw has no effect, but takes seconds to import its code."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is nn.init.normal_ and kwargs["tensor"].is_meta:
            return kwargs["tensor"]
        return func(*args, **(kwargs or {}))


def count_parameters(structure: Structure, vocabulary: Sequence[str], outputs: int) -> int:
    # A user's module may compute with its tensors as it is built, so it needs real ones.
    with torch.device("cpu" if structure.module else "meta"), _WithoutMetaDraws():
        network = build_network(structure, vocabulary, outputs)
    # Anything but a module is refused by `check_module`.
    return sum(p.numel() for p in network.parameters()) if isinstance(network, nn.Module) else 0


def with_width(structure: Structure, vocabulary: Sequence[str], units: int) -> Structure:
    """Replace a budget of `parameters` by the width whose parameter count is nearest to it.

    As in the paper, the parameters are counted without entity outputs.
    """
    budget, step = structure.parameters, structure.width_step
    if budget is None:
        return structure.structure()

    def at_width(width: int) -> Structure:
        return structure.structure().model_copy(update={"width": width, "parameters": None})

    # A user's module may refuse some widths, such as those that its heads do not divide.
    @cache
    def accepted_from(width: int) -> tuple[int, int] | None:
        """Return the first accepted width from this one on, with its parameter count."""
        end = min(width + _LONGEST_GAP, MAX_WIDTH + 1)
        for candidate in range(width, end, step):
            with suppress(SituspaceError):
                return candidate, count_parameters(at_width(candidate), vocabulary, units)
        return None

    def reaches_budget(width: int) -> bool:
        return (accepted_from(width) or (width, budget))[1] >= budget

    top = 8  # Doubling this bound avoids building any network that is far over the budget.
    while top < MAX_WIDTH and not reaches_budget(top * step):
        top *= 2
    widths = range(step, min(top * step, MAX_WIDTH) + 1, step)
    above = bisect_left(widths, True, key=reaches_budget)
    counts = dict(filter(None, map(accepted_from, widths[max(above - 1, 0) : above + 1])))
    # If no width is accepted, any will do: building the network then raises the module's error.
    nearest = min(counts, key=lambda width: abs(counts[width] - budget), default=_LONGEST_GAP)
    return at_width(nearest)


def require_size(structure: Structure, vocabulary: Sequence[str], units: int) -> Structure:
    """Do as `with_width`, but refuse a network that is too large, or far from its budget."""
    sized, budget = with_width(structure, vocabulary, units), structure.parameters
    count = count_parameters(sized, vocabulary, units)
    if budget and not budget / _FARTHEST <= count <= budget * _FARTHEST:
        raise SituspaceError(
            f"no width up to {MAX_WIDTH:,} gives about {budget:,} `parameters`: the nearest is "
            f"{sized.width:,}, with {count:,}"
        )
    if count > MAX_PARAMETERS:
        raise SituspaceError(
            f"it would have {count:,} parameters, and the limit is {MAX_PARAMETERS:,}: give it a "
            "smaller `width`, or fewer `layers`"
        )
    return sized
