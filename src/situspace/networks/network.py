"""Every network has an encoder, which gives states for each word, and the same kind of readout."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

from situspace.experiment.interpreter import TOP_STATE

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


def hook_points(layers: int, names: Iterable[str] = ("hidden",)) -> nn.ModuleDict:
    """Return an identity module for each named state of each layer, for hooks to attach to."""
    keys = [f"layer{layer}_{name}" for layer in range(layers) for name in names]
    return nn.ModuleDict({key: nn.Identity() for key in keys})


class Network(nn.Module):
    """The output is σ(W h + b), where h is the top layer's hidden state at the last word.

    Each state passes through the module of its name in `hooks`, such as `layer0_hidden`, so a
    forward hook there can read or replace it. A recurrent network calls it once for each word.
    """

    hooks: nn.ModuleDict
    output: nn.Linear

    def enter_stage(self, stage: int, sentences: Sequence[str] = ()) -> None:
        """Prepare a stage of training on these sentences. Most networks have nothing to do."""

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
        return self.output(states)

    def activation(self, logits: Tensor) -> Tensor:
        """Return the outputs as they are trained. Any outside [0, 1] are clipped when used."""
        return logits.sigmoid()

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        sentences = torch.arange(len(tokens), device=tokens.device)
        states = self.states_at(tokens, lengths, sentences, lengths - 1)
        return self.activation(self.logits(states)).clamp(0, 1)


def states_of(network: nn.Module, tokens: Tensor, lengths: Tensor) -> States:
    """Return each named state as sentences × words × width, and the top one under TOP_STATE too.

    A user's module may have a method `states`, which returns one state or a dictionary of them. The
    last is the top one, unless another is called TOP_STATE.
    """
    if isinstance(network, Network):
        named = network.named_states(tokens, lengths)
        return named | {TOP_STATE: named[network.top_state]}
    states = method(tokens, lengths) if callable(method := getattr(network, "states", None)) else {}
    named = dict(states) if isinstance(states, Mapping) else {TOP_STATE: states}
    if named:
        named.setdefault(TOP_STATE, list(named.values())[-1])
    return named
