"""This is the retrieval–integration network of Brouwer, Delogu, Venhuizen & Crocker (2021)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from situspace.networks.network import Network, States
from situspace.networks.spec import CONTEXT, Structure

LEAK = 0.3
STATES = ("retrieval", "word_meaning", "integration")


def leaky(x: Tensor) -> Tensor:
    return functional.leaky_relu(x, LEAK)


def capped(x: Tensor) -> Tensor:
    """Return min(leaky(x), 1).

    As in Mesh, an error can pull a unit down from above the cap, so that no unit sticks there.
    Unlike in Mesh, none pushes it further up, because Adam would follow that push without end.
    """
    y = leaky(x)
    excess = (y.detach() - 1).relu_()
    if y.requires_grad:
        y.register_hook(lambda gradient: gradient.masked_fill((excess > 0) & (gradient < 0), 0))
    return y - excess


class RetrievalIntegration(Network):
    """A word's form x retrieves its meaning m in context, and m is integrated into the state h.

    With f = `leaky`, g = `capped` and h = 0.5 before the first word, each word gives
    r = f(A [x, h]), m = g(B r), a new h = f(C [m, h]), and the output g(D h).
    """

    word_vectors: Tensor

    def __init__(self, structure: Structure, word_vectors: Tensor, outputs: int) -> None:
        super().__init__()
        (words, features), width = word_vectors.shape, structure.width or 0
        self._structure, self._given_meanings = structure, False
        self.register_buffer("word_vectors", word_vectors.clone())
        self.retrieve = nn.Linear(words + width, structure.retrieval_width)
        self.meaning = nn.Linear(structure.retrieval_width, features)
        self.dropout = nn.Dropout(structure.dropout)
        self.integrate = nn.Linear(features + width, width)
        self.hooks = nn.ModuleDict({name: nn.Identity() for name in STATES})
        self.output = nn.Linear(width, outputs)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -structure.initial_range, structure.initial_range)

    def enter_stage(self, stage: int, sentences: Sequence[str] = ()) -> None:
        """Prepare a stage of training. Both stages have the sentence's meaning as their target.

        In stage 1, integration learns from the word vectors, which stand in for m. In stage 2 it is
        frozen, and retrieval learns to supply whatever m serves it best.
        """
        self._given_meanings = stage == 1
        for layer in (self.integrate, self.output):
            layer.requires_grad_(stage == 1)
        for layer in (self.retrieve, self.meaning):
            layer.requires_grad_(stage == 2)

    @property
    def top_state(self) -> str:
        return "integration"

    def activation(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self._structure.logistic_output else capped(logits)

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        words = torch.arange(len(self.word_vectors), device=tokens.device)
        forms = (tokens[..., None] == words).to(self.word_vectors)  # padding is all zeros
        h = forms.new_full((len(tokens), self.integrate.out_features), CONTEXT)
        history = []
        for x in forms.unbind(1):
            context = h if self._structure.context_gradient else h.detach()
            state = self._word_meaning(x, context)
            inputs = torch.cat([self.dropout(state["word_meaning"]), context], 1)
            h = state["integration"] = self.hooks["integration"](leaky(self.integrate(inputs)))
            history.append(state)
        return {name: torch.stack([past[name] for past in history], 1) for name in history[0]}

    def _word_meaning(self, x: Tensor, context: Tensor) -> States:
        if self._given_meanings:
            return {"word_meaning": x @ self.word_vectors}
        r = self.hooks["retrieval"](leaky(self.retrieve(torch.cat([x, context], 1))))
        return {"retrieval": r, "word_meaning": self.hooks["word_meaning"](capped(self.meaning(r)))}
