"""Training by autograd: any module, on any device."""

import os

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from situspace.errors import SituspaceError
from situspace.experiment.examples import Examples
from situspace.io.digests import derive_seed
from situspace.networks.network import Network
from situspace.training.engines.engine import Arrays, Optimisation

EVALUATION_BATCH = 256


def find_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise SituspaceError(
                f"training.device is '{name}', but torch finds no GPU: use a machine with one and "
                "pytorch-gpu in envs/environment.yaml, or set training.device to cpu"
            )
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    return device


class TorchEngine:
    name = "torch"

    def __init__(
        self,
        network: nn.Module,
        examples: Examples,
        optimisation: Optimisation,
        seed: int,
        device: str = "cpu",
    ) -> None:
        self._device = find_device(device)
        self._network = network.to(self._device)
        self._examples, self._optimisation, self._seed = examples, optimisation, seed
        self._targets = torch.from_numpy(examples.targets).to(self._device)
        self._optimiser = torch.optim.AdamW(
            network.parameters(), weight_decay=optimisation.weight_decay, foreach=True
        )

    def _forward(self, rows: np.ndarray) -> Tensor:
        examples = self._examples
        lengths = examples.lengths[rows]
        tokens, counts, meanings = (
            torch.from_numpy(array).to(self._device, torch.long)
            for array in (examples.tokens[rows, : lengths.max()], lengths, examples.meanings[rows])
        )
        places = torch.arange(tokens.shape[1], device=self._device)
        ends = (
            places < counts[:, None]
            if self._optimisation.every_word
            else places == counts[:, None] - 1
        )
        sentence, place = ends.nonzero().unbind(1)  # of each word with a target
        outputs, logits = self._outputs(tokens, counts, sentence, place)
        targets = self._targets[meanings[sentence]]
        errors = self._errors(outputs, logits, targets).mean(1)
        losses = errors.new_zeros(ends.shape).masked_scatter(ends, errors).sum(1)
        last = place == counts[sentence] - 1
        z, a = outputs.detach()[last, : examples.units], targets[last, : examples.units]
        weights = torch.from_numpy(examples.weights[rows]).to(self._device)
        return torch.stack([weights * losses, (a * z).sum(1), z.sum(1)], 1)

    def _outputs(
        self, tokens: Tensor, counts: Tensor, sentence: Tensor, place: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """At these words; with their logits, if the network is ours."""
        if isinstance(self._network, Network):
            logits = self._network.logits(self._network.states(tokens, counts)[sentence, place])
            return logits.sigmoid(), logits
        # A user's module reads each prefix by itself, so it cannot look ahead.
        later = torch.arange(tokens.shape[1], device=self._device) > place[:, None]
        return self._network(
            tokens[sentence].masked_fill(later, self._examples.padding), place + 1
        ), None

    def _errors(self, outputs: Tensor, logits: Tensor | None, targets: Tensor) -> Tensor:
        if not self._optimisation.cross_entropy:
            errors = (outputs - targets).square()
        elif logits is None:
            errors = functional.binary_cross_entropy(outputs, targets, reduction="none")
        else:  # exact also where the sigmoid rounds to 1
            errors = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        radius = self._optimisation.radius
        return errors * ((outputs - targets).abs() >= radius) if radius else errors

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        torch.manual_seed(derive_seed(self._seed, steps_done))
        self._network.train()
        size, sums = self._optimisation.batch_size, []
        for start, rate in zip(range(0, len(rows), size), rates, strict=True):
            own = self._forward(rows[start : start + size])
            self._optimiser.zero_grad()
            own[:, 0].mean().backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), self._optimisation.clip_norm)
            self._optimiser.param_groups[0]["lr"] = float(rate)
            self._optimiser.step()
            sums.append(own.detach())
        return torch.cat(sums).cpu().numpy()

    @torch.no_grad()
    def evaluate(self, rows: np.ndarray) -> np.ndarray:
        self._network.eval()
        starts = range(0, len(rows), EVALUATION_BATCH)
        sums = [self._forward(rows[start : start + EVALUATION_BATCH]) for start in starts]
        return torch.cat(sums).cpu().numpy()

    def weights(self) -> Arrays:
        return {name: t.cpu().numpy().copy() for name, t in self._network.state_dict().items()}

    def moments(self) -> Arrays:
        return {
            f"{index}.{name}": value.cpu().numpy().copy()
            for index, own in self._optimiser.state_dict()["state"].items()
            for name, value in own.items()
        }

    def restore(self, weights: Arrays, moments: Arrays) -> None:
        self._network.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in moments.items():
            index, name = key.split(".")
            state.setdefault(int(index), {})[name] = torch.tensor(value)
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
