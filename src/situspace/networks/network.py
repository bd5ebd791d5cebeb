"""Every network has an encoder, which gives states for each word, and the same kind of readout."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

INITIAL_RANGE = 0.15  # Frank et al. (2009)
States = dict[str, Tensor]


def uniform_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.uniform_(layer.weight, -INITIAL_RANGE, INITIAL_RANGE)
    nn.init.zeros_(layer.bias)
    return layer


def uniform_embedding(words: int, width: int) -> nn.Embedding:
    """Return an embedding whose extra, last row is for padding."""
    embedding = nn.Embedding(words + 1, width)
    nn.init.uniform_(embedding.weight, -INITIAL_RANGE, INITIAL_RANGE)
    return embedding


def at_last_word(states: Tensor, lengths: Tensor) -> Tensor:
    """Return each sentence's state at its last word, as sentences × width."""
    return states[torch.arange(len(states), device=states.device), lengths - 1]


def hook_points(layers: int, names: Iterable[str] = ("hidden",)) -> nn.ModuleDict:
    """Return an identity module for each named state of each layer, for hooks to attach to."""
    keys = [f"layer{layer}_{name}" for layer in range(layers) for name in names]
    return nn.ModuleDict({key: nn.Identity() for key in keys})


class Network(nn.Module):
    """The output is σ(W norm(h) + b), where h is the top layer's hidden state at the last word.

    Each state passes through the module of its name in `hooks`, such as `layer0_hidden`, so a
    forward hook there can read or replace it. A recurrent network calls it once for each word.
    """

    hooks: nn.ModuleDict
    norm: nn.Module
    output: nn.Linear

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        """Return every layer's states, from the lowest up, each as sentences × words × width."""
        raise NotImplementedError

    @property
    def top_state(self) -> str:
        """Return the name of the top layer's hidden state."""
        return [name for name in self.hooks if name.endswith("_hidden")][-1]

    def states(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the top layer's hidden states, as sentences × words × width."""
        return self.named_states(tokens, lengths)[self.top_state]

    def states_at(
        self, tokens: Tensor, lengths: Tensor, sentence: Tensor, position: Tensor
    ) -> Tensor:
        """Return the top layer's hidden state at each pair of a sentence and a position."""
        return self.states(tokens, lengths)[sentence, position]

    def logits(self, states: Tensor) -> Tensor:
        return self.output(self.norm(states))

    def activation(self, logits: Tensor) -> Tensor:
        """Return the outputs as they are trained. Any outside [0, 1] are clipped when used."""
        return logits.sigmoid()

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states = at_last_word(self.states(tokens, lengths), lengths)
        return self.activation(self.logits(states)).clamp(0, 1)
