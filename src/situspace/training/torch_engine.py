"""Training by autograd: any module, on any device."""

import os

import numpy as np
import torch
from torch import Tensor, nn

from situspace.digests import derive_seed
from situspace.errors import SituspaceError
from situspace.experiment.examples import Examples
from situspace.training.engine import Arrays, Optimisation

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
        outputs, targets = self._network(tokens, counts), self._targets[meanings]
        z, a = outputs.detach()[:, : examples.units], targets[:, : examples.units]
        return torch.stack([(outputs - targets).square().mean(1), (a * z).sum(1), z.sum(1)], 1)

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
