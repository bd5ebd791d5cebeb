"""A stacked network runs one module for many models, each of which has a row of parameters."""

import copy
import math
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from situspace.networks.network import Network

WINDOWS = 2**20  # the number of masks that a dropout layer can have


@cache
def _draws(layer: int, size: int, rate: float, device: torch.device) -> Tensor:
    """Return a layer's fixed sequence of dropout factors, which is the same on every device."""
    kept = np.random.default_rng(layer).random(WINDOWS + size) >= rate
    return torch.tensor(kept / (1 - rate), dtype=torch.float32, device=device)


class _Masks:
    """A model's dropout mask is a window on a fixed sequence of independent draws.

    The model's seed and step choose the window. Torch's own generator would give a model other
    masks in other company.
    """

    window: Tensor
    used: int

    def next(self, x: Tensor, rate: float) -> Tensor:
        self.used += 1
        windows = _draws(self.used, x.numel(), rate, x.device).unfold(0, x.numel(), 1)
        return windows[self.window].view(x.shape)


class _Dropout(nn.Module):
    def __init__(self, rate: float, masks: _Masks) -> None:
        super().__init__()
        self._rate, self._masks = rate, masks

    def forward(self, x: Tensor) -> Tensor:
        return x * self._masks.next(x, self._rate) if self.training and self._rate else x


class _Embedding(nn.Module):
    """This looks words up by a matrix product, whose gradient is quick and always adds in order."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, tokens: Tensor) -> Tensor:
        words = torch.arange(len(self.weight), device=tokens.device)
        return (tokens[..., None] == words).to(self.weight.dtype) @ self.weight


class StackedNetwork(nn.Module):
    """`shapes` gives the parameters in the order in which a row holds them."""

    def __init__(self, network: Network, every_word: bool) -> None:
        super().__init__()
        self.shapes = {name: p.shape for name, p in network.named_parameters()}
        self.network, self._every_word, self._masks = copy.deepcopy(network), every_word, _Masks()
        for name, module in list(self.network.named_modules()):
            if isinstance(module, nn.Dropout):
                self.network.set_submodule(name, _Dropout(module.p, self._masks))
            elif isinstance(module, nn.Embedding):
                self.network.set_submodule(name, _Embedding(module.weight))

    def split(self, rows: Tensor) -> dict[str, Tensor]:
        """Return a view of each parameter in one row, or in many."""
        parts = rows.split([math.prod(shape) for shape in self.shapes.values()], -1)
        named = zip(self.shapes.items(), parts, strict=True)
        return {name: part.unflatten(-1, shape) for (name, shape), part in named}

    def forward(self, tokens: Tensor, lengths: Tensor, window: Tensor) -> Tensor:
        """Return one model's logits, as sentences × words with a target × outputs."""
        self._masks.window, self._masks.used = window[None], 0
        if self._every_word:
            return self.network.logits(self.network.states(tokens, lengths))
        return self.network.logits(self.network.last_states(tokens, lengths))[:, None]

    def logits(self, weights: Tensor, tokens: Tensor, lengths: Tensor, windows: Tensor) -> Tensor:
        """Return every model's logits. The first dimension of each argument is the model."""
        parameters = {f"network.{name}": part for name, part in self.split(weights).items()}
        return torch.vmap(lambda own, *inputs: torch.func.functional_call(self, own, inputs))(
            parameters, tokens, lengths, windows
        )
