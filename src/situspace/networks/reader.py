"""A reader's readout takes a sentence's encoding and a situation, and gives a truth value."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from situspace.networks.spec import Structure
from situspace.world.formulas import split_atom

SITUATIONS = "output.situations"  # among a reader's weights
OFFSET = 3  # A sentence is false in most situations, so the logits start low.
_CELLS = 2**19  # This many hidden activations are computed at a time, to stay in the cache.


class SituationReadout(nn.Module):
    """The encoding h gives the weights of a small network, which reads the truth values ω.

    An atom's embedding e[a] is the product of one for its predicate and one for each argument in
    its place, over the root of their width. With linear maps A, b, v and c, the hidden unit k has
    the weights W[k, a] = (A[k] h) · e[a], and the logit is v(h) · relu(W ω + b(h)) + c(h) − 3.

    There is an output for each row of `situations`, which may be replaced by any others.
    """

    situations: Tensor  # situations × atoms
    atom_parts: Tensor

    def __init__(self, structure: Structure, inputs: int, atoms: Sequence[str], rows: int) -> None:
        super().__init__()
        each = [[(0, name), *enumerate(names, 1)] for name, names in map(split_atom, atoms)]
        self.parts = sorted({part for parts in each for part in parts})  # place 0 is the predicate
        numbers = {part: number for number, part in enumerate(self.parts)}
        indices = [torch.tensor([numbers[part] for part in parts]) for parts in each]
        padded = nn.utils.rnn.pad_sequence(indices, batch_first=True, padding_value=len(numbers))
        self.register_buffer("atom_parts", padded, persistent=False)
        self.register_buffer("situations", torch.zeros(rows, len(atoms)))
        hidden, width = structure.readout_width, structure.atom_width
        # A product of signs neither grows nor vanishes, however many arguments an atom has.
        self.embeddings = nn.Parameter(torch.randn(len(numbers), width).sign())
        self.query = nn.Linear(inputs, hidden * width)  # A
        self.threshold = nn.Linear(inputs, hidden)  # b
        self.vote = nn.Linear(inputs, hidden)  # v
        self.prior = nn.Linear(inputs, 1)  # c

    def forward(self, encodings: Tensor) -> Tensor:
        """Return the logits, as sentences × situations."""
        table = nn.functional.pad(self.embeddings, (0, 0, 0, 1), value=1)
        atoms = table[self.atom_parts].prod(1) / math.sqrt(table.shape[1])
        facts = (self.situations @ atoms).T  # W ω is (A h) · Σ ω[a] e[a], which is cheaper.
        size = _CELLS // (len(self.situations) * self.vote.out_features) + 1
        return torch.cat([self._logits(h, facts) for h in encodings.split(size)])

    def _logits(self, h: Tensor, facts: Tensor) -> Tensor:
        queries = self.query(h).unflatten(1, (-1, len(facts)))
        hidden = (queries @ facts + self.threshold(h)[..., None]).relu()
        return (self.vote(h)[:, None] @ hidden)[:, 0] + self.prior(h) - OFFSET


class ModuleReader(nn.Module):
    """This puts the readout on a user's module, whose result is the sentence's encoding."""

    def __init__(self, encoder: Any, output: SituationReadout) -> None:
        super().__init__()
        self.encoder, self.output = encoder, output

    @property
    def hooks(self) -> nn.Module:
        return self.encoder.hooks

    @property
    def states(self) -> Any:
        return self.encoder.states

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        return self.output(self.encoder(tokens, lengths)).sigmoid()
