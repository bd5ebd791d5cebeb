"""The trained part of a pretrained network maps a frozen model's embeddings to outputs."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from situspace.errors import SituspaceError
from situspace.networks.language_model import PROBE, Embeddings
from situspace.networks.network import Network, States, hook_points, uniform_linear
from situspace.networks.spec import Structure

_RIDGE = 1e-4  # of the mean variance; it keeps directions without variance from being blown up


class Pretrained(Network):
    """The state is h = relu(W x + b), or x itself without a hidden layer.

    x is the text's embedding, after the preprocessing that `enter_stage` has set. The
    language model is no part of this module, and so no part of its checkpoint.
    """

    probe: Tensor
    centre: Tensor
    scale: Tensor  # a factor for each dimension, or a matrix that whitens

    def __init__(
        self, structure: Structure, vocabulary: Sequence[str], outputs: int, embeddings: Embeddings
    ) -> None:
        super().__init__()
        self._structure, self._vocabulary, self._embeddings = structure, vocabulary, embeddings
        self.register_buffer("probe", embeddings.of([PROBE])[0])
        inputs, whitens = len(self.probe), structure.preprocessing == "whiten"
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.eye(inputs) if whitens else torch.ones(inputs))
        self.dropout = nn.Dropout(structure.dropout)
        width = (structure.width or 0) if structure.layers else inputs
        hidden = [nn.Linear(inputs, width), nn.ReLU()] if structure.layers else []
        self.hidden = nn.Sequential(*hidden)
        self.hooks = hook_points(1)
        self.output = uniform_linear(width, outputs)
        self.register_load_state_dict_post_hook(Pretrained._require_same_model)

    def enter_stage(self, stage: int, sentences: Sequence[str] = ()) -> None:
        """Standardise or whiten by the statistics of these sentences, the training ones alone."""
        if self._structure.preprocessing == "none":
            return
        x = self._embeddings.of(sentences).double()
        self.centre.copy_(x.mean(0))
        x = x - x.mean(0)
        variances = x.square().mean(0)
        ridge = _RIDGE * float(variances.mean()) or 1
        if self._structure.preprocessing == "whiten":
            variances, directions = torch.linalg.eigh(x.T @ x / len(x))
            self.scale.copy_(directions * (variances + ridge).rsqrt() @ directions.T)
        else:
            self.scale.copy_((variances + ridge).rsqrt())

    def _require_same_model(self, _: object) -> None:
        """Refuse embeddings that are not those on which the loaded weights were trained."""
        probe = self._embeddings.of([PROBE])[0].to(self.probe)
        if (probe - self.probe).norm() > 1e-3 * self.probe.norm():
            raise SituspaceError(
                f"{self._structure.model} gives other embeddings than the readout was trained on; "
                "has the version of transformers or torch changed? Use `--forcerun embed train`."
            )

    def states_at(
        self, tokens: Tensor, lengths: Tensor, sentence: Tensor, position: Tensor
    ) -> Tensor:
        rows, words = tokens.tolist(), self._vocabulary
        texts = [
            " ".join(words[token] for token in rows[row][: last + 1])
            for row, last in zip(sentence.tolist(), position.tolist(), strict=True)
        ]
        x = self._embeddings.of(texts).to(self.centre) - self.centre
        x = x @ self.scale if self.scale.ndim == 2 else x * self.scale
        return self.hooks[self.top_state](self.hidden(self.dropout(x)))

    def named_states(self, tokens: Tensor, lengths: Tensor) -> States:
        """Return the state for each prefix, which the language model reads by itself."""
        count, words = tokens.shape
        sentence = torch.arange(count).repeat_interleave(words)
        position = torch.minimum(torch.arange(words).repeat(count), lengths.cpu()[sentence] - 1)
        states = self.states_at(tokens, lengths, sentence, position)
        return {self.top_state: states.view(count, words, -1)}
