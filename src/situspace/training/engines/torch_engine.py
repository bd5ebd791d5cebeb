"""The torch engine trains with autograd, so it works for any module on any device."""

import os
from typing import Any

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
    """Return the named device. For a GPU, also ask torch for deterministic algorithms."""
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise SituspaceError(
                f"training.device is '{name}', but torch finds no GPU: use a machine with one and "
                "pytorch-gpu in envs/environment.yaml, or set training.device to cpu"
            )
        if (device.index or 0) >= (count := torch.cuda.device_count()):
            raise SituspaceError(
                f"training.device is '{name}', but the last GPU here is cuda:{count - 1}"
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
        self._examples = examples
        self._optimisation = optimisation
        self._seed = seed
        # Repeated sentences, and those that begin alike, need their outputs computed only once. A
        # user's module sees every copy, since it may keep statistics of its batches.
        self._shares_outputs = optimisation.every_word and isinstance(network, Network)
        self._targets = torch.from_numpy(examples.targets).to(self._device)
        self._optimiser = torch.optim.AdamW(
            network.parameters(), weight_decay=optimisation.weight_decay, foreach=True
        )

    def _forward(self, rows: np.ndarray) -> Tensor:
        """Return each row's loss, Σ a·z and Σ z, as rows × 3."""
        if not self._shares_outputs:
            return self._sums(rows)
        distinct, copies = np.unique(rows, return_inverse=True)
        return self._sums(distinct)[self._on_device(copies)]

    def _sums(self, rows: np.ndarray, lesson: Tensor | None = None) -> Tensor:
        """Do as `_forward`. A `lesson` has targets for further outputs, which alone have a loss."""
        # The indices are found on the host, because finding them on a GPU would wait for it.
        examples = self._examples
        lengths = examples.lengths[rows]
        positions = np.arange(lengths.max())
        is_last = positions == lengths[:, None] - 1
        has_target = positions < lengths[:, None] if self._optimisation.every_word else is_last
        sentences, places = np.nonzero(has_target)
        prefixes = np.arange(len(places))
        if self._shares_outputs:
            prefixes = examples.prefixes[rows[sentences], places]
        _, firsts, copies = np.unique(prefixes, return_index=True, return_inverse=True)
        tokens, counts, meanings, sentence, position, last, first, copy = (
            self._on_device(array.astype(np.int64))
            for array in (
                *(examples.tokens[rows, : len(positions)], lengths),
                *(examples.meanings[rows][sentences], sentences, places),
                *(np.flatnonzero(is_last[has_target]), firsts, copies),
            )
        )
        outputs, logits = self._outputs(tokens, counts, sentence[first], position[first])
        outputs = outputs.index_select(0, copy)
        logits = logits[copy] if logits is not None and self._optimisation.cross_entropy else None
        targets, taught = self._targets[meanings], 0
        if lesson is not None:
            targets, taught = torch.cat([targets, lesson[sentence]], 1), examples.units
        errors = self._errors(outputs, logits, targets)[:, taught:].mean(1)
        losses = errors.new_zeros(has_target.shape).index_put((sentence, position), errors).sum(1)
        z = outputs.detach()[last, : examples.units].clamp(0, 1)
        a = targets[last, : examples.units]
        weights = self._on_device(examples.weights[rows])
        return torch.stack([weights * losses, (a * z).sum(1), z.sum(1)], 1)

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device, non_blocking=True)

    def _outputs(
        self, tokens: Tensor, counts: Tensor, sentence: Tensor, position: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Return the outputs at these words, and their logits if the network is a `Network`."""
        if isinstance(self._network, Network):
            logits = self._network.logits(
                self._network.states_at(tokens, counts, sentence, position)
            )
            return self._network.activation(logits), logits
        # A user's module reads each prefix by itself, so it cannot look ahead.
        later = torch.arange(tokens.shape[1], device=self._device) > position[:, None]
        prefixes = tokens[sentence].masked_fill(later, self._examples.padding)
        return self._network(prefixes, position + 1), None

    def _errors(self, outputs: Tensor, logits: Tensor | None, targets: Tensor) -> Tensor:
        radius = self._optimisation.radius
        if not self._optimisation.cross_entropy:
            differences = outputs - targets
            return (functional.hardshrink(differences, radius) if radius else differences).square()
        if logits is None:
            errors = functional.binary_cross_entropy(outputs, targets, reduction="none")
        else:  # The logits keep the loss exact where the sigmoid rounds to 1.
            errors = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return errors * ((outputs - targets).abs() >= radius) if radius else errors

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        # Seeding every kind of device takes longer than a small network's whole epoch.
        generators: Any = torch.default_generator if self._device.type == "cpu" else torch
        generators.manual_seed(derive_seed(self._seed, steps_done))
        self._network.train()
        size = self._optimisation.batch_size
        sums = []
        for start, rate in zip(range(0, len(rows), size), rates, strict=True):
            batch_sums = self._forward(rows[start : start + size])
            self._optimiser.zero_grad()
            batch_sums[:, 0].mean().backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), self._optimisation.clip_norm)
            self._optimiser.param_groups[0]["lr"] = float(rate)
            self._optimiser.step()
            sums.append(batch_sums.detach())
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
            for index, parameter_state in self._optimiser.state_dict()["state"].items()
            for name, value in parameter_state.items()
        }

    def restore(self, weights: Arrays, moments: Arrays) -> None:
        self._network.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in moments.items():
            index, name = key.split(".")
            state.setdefault(int(index), {})[name] = torch.tensor(value)
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
