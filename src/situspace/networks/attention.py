"""The attention family is a pre-norm transformer encoder with sinusoidal or rotary positions."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from situspace.networks.network import (
    Network,
    States,
    hook_points,
    uniform_embedding,
    uniform_linear,
)

PROJECTION_GAIN = 1 / math.sqrt(2)


def xavier_linear(inputs: int, outputs: int, gain: float = 1, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.xavier_uniform_(layer.weight, gain)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def projection(inputs: int, outputs: int) -> nn.Linear:
    return xavier_linear(inputs, outputs, PROJECTION_GAIN, bias=False)


def waves(positions: int, features: int, device: torch.device | None = None) -> Tensor:
    """Return the sinusoidal position encodings, as positions × features.

    Columns 2i and 2i + 1 are the sine and the cosine of position / 10000^(2i / features).
    """
    rates = 10_000 ** (-torch.arange(0, features, 2, dtype=torch.float64, device=device) / features)
    angles = torch.arange(positions, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :features]


def rotate(x: Tensor) -> Tensor:
    """Rotate each pair of features in proportion to the word's position (Su et al. 2021)."""
    sine, cosine = waves(x.shape[-2], x.shape[-1], x.device).to(x).unflatten(-1, (-1, 2)).unbind(-1)
    a, b = x.unflatten(-1, (-1, 2)).unbind(-1)
    return torch.stack([a * cosine - b * sine, a * sine + b * cosine], -1).flatten(-2)


def split_heads(x: Tensor, heads: int) -> Tensor:
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)  # sentences × heads × words × size


def inner_products(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.transpose(-1, -2) / math.sqrt(q.shape[-1])  # sentences × heads × words × words


class SelfAttention(nn.Module):
    """This is multi-head self-attention, with weights softmax(q·k / √size) in each head."""

    def __init__(self, width: int, heads: int, rotary: bool, dropout: float) -> None:
        super().__init__()
        self.heads, self.rotary = heads, rotary
        self.query, self.key, self.value = (projection(width, width) for _ in range(3))
        self.merge = xavier_linear(width, width, PROJECTION_GAIN)
        self.dropout = nn.Dropout(dropout)

    def weights(self, x: Tensor, masked: Tensor) -> Tensor:
        """Return the attention weights, as sentences × heads × queries × keys."""
        q, k = split_heads(self.query(x), self.heads), split_heads(self.key(x), self.heads)
        scores = inner_products(rotate(q), rotate(k)) if self.rotary else inner_products(q, k)
        return self.dropout(scores.masked_fill(masked[:, None], -math.inf).softmax(-1))

    def forward(self, x: Tensor, masked: Tensor) -> Tensor:
        mixed = self.weights(x, masked) @ split_heads(self.value(x), self.heads)
        return self.merge(mixed.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    """A layer adds self-attention, and then a feed-forward block, to the residual stream."""

    def __init__(self, attention: SelfAttention, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = attention
        self.expand, self.contract = xavier_linear(width, hidden), xavier_linear(hidden, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, masked: Tensor) -> Tensor:
        x = x + self.dropout(self.attention(self.norm1(x), masked))
        hidden = self.dropout(functional.gelu(self.expand(self.norm2(x))))
        return x + self.dropout(self.contract(hidden))


class Transformer(Network):
    """A transformer embeds the words and passes them through a stack of attention layers."""

    def __init__(
        self, layers: list[Layer], words: int, outputs: int, width: int, rotary: bool, causal: bool
    ) -> None:
        super().__init__()
        self.rotary, self.causal = rotary, causal
        self.embedding = uniform_embedding(words, width)
        self.layers = nn.ModuleList(layers)
        self.hooks = hook_points(len(layers))
        self.norm = nn.LayerNorm(width)
        self.output = uniform_linear(width, outputs)

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        x = self.embedding(tokens)  # sentences × words × width
        if not self.rotary:
            x = x + waves(x.shape[1], x.shape[2], x.device).to(x)
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        masked = positions >= lengths[:, None, None]  # sentences × queries × keys
        if self.causal:
            masked = masked | (positions > positions[:, None])
        named = {}
        for layer, (name, hook) in zip(self.layers, self.hooks.items(), strict=True):
            named[name] = x = hook(layer(x, masked))
        return named

    def logits(self, states: Tensor) -> Tensor:
        return self.output(self.norm(states))
