"""A stack trains many models of one shape as one computation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from situspace.experiment.examples import Examples
from situspace.networks.network import Network
from situspace.networks.spec import Structure
from situspace.training.engines.cuda_graphs import Stream
from situspace.training.engines.engine import Arrays, Optimisation
from situspace.training.engines.stacked_network import WINDOWS, StackedNetwork
from situspace.training.engines.torch_engine import EVALUATION_BATCH, find_device, output_errors

_BETAS, _EPSILON = (0.9, 0.999), 1e-8  # AdamW's, as in torch
_FACTORS = 7  # the numbers that `_factors` gives for a step; all are 0 for a model that sits it out
_BLANK = -1  # the row of a sentence without weight, which fills short batches
_MOMENTS = ("first_moments", "second_moments")

Requests = Mapping[int, tuple[Any, ...]]  # the arguments of each member, by its number


@dataclass(frozen=True)
class Member:
    """A member is one model of a stack, with its initial weights and its training data."""

    network: Network
    structure: Structure
    examples: Examples
    optimisation: Optimisation
    seed: int
    device: str

    @property
    def shape(self) -> tuple[object, ...]:
        """Return what the members of a stack must have in common."""
        examples, structure = self.examples, self.structure.model_dump_json()
        sizes = examples.padding, examples.tokens.shape[1], examples.targets.shape[1]
        return structure, *sizes, examples.units, self.optimisation, self.device

    @cached_property
    def data(self) -> bytes:
        """Return a digest of the examples, so that the device holds equal ones only once."""
        e = self.examples
        return sha256(
            b"".join(a.tobytes() for a in (e.tokens, e.meanings, e.targets, e.weights))
        ).digest()


class Stack:
    """Every step computes all the members, even idle ones, because a CUDA graph has one shape."""

    def __init__(self, members: Sequence[Member]) -> None:
        first = members[0]
        self._device = find_device(first.device)
        self._optimisation, self._units = first.optimisation, first.examples.units
        self._seeds = [member.seed for member in members]
        self._network = StackedNetwork(first.network, first.optimisation.every_word)
        self._stream = Stream(self._device)
        with self._stream.active():
            self._load_examples(members)
            rows = [parameters_to_vector(m.network.parameters()) for m in members]
            self._parameters = torch.stack(rows).detach().to(self._device)
            self._averages = {name: torch.zeros_like(self._parameters) for name in _MOMENTS}
            batch, chunk = (
                torch.full((len(members), size), _BLANK, device=self._device)
                for size in (first.optimisation.batch_size, EVALUATION_BATCH)
            )
            idle = self._parameters.new_zeros(len(members), _FACTORS)
            self._training_step = self._stream.recorded(self._train_batch, batch, idle)
            self._evaluation_step = self._stream.recorded(self._evaluate_batch, chunk)

    def _load_examples(self, members: Sequence[Member]) -> None:
        """Join the members' examples on the device, and add the blank sentence."""
        distinct = {member.data: member.examples for member in members}
        parts = list(distinct.values())
        starts = np.cumsum([0, *(len(part.tokens) for part in parts)])
        self._starts = [starts[list(distinct).index(member.data)] for member in members]
        forms = np.cumsum([0, *(len(part.targets) for part in parts)])
        columns: tuple[list[Any], ...] = (
            [*(part.tokens for part in parts), parts[0].tokens[:1]],
            [*(part.lengths for part in parts), [1]],
            [*(part.meanings + first for part, first in zip(parts, forms, strict=False)), [0]],
            [*(part.weights for part in parts), np.zeros(1, np.float32)],
            [part.targets for part in parts],
        )
        self._tokens, self._lengths, self._meanings, self._loss_weights, self._targets = (
            self._to_device(np.concatenate(column)) for column in columns
        )

    def _to_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _sums(self, weights: Tensor, rows: Tensor, windows: Tensor) -> Tensor:
        """Return each row's loss, Σ a·z and Σ z, as models × rows × 3."""
        lengths, targets = self._lengths[rows], self._targets[self._meanings[rows]]
        logits = self._network.logits(weights, self._tokens[rows], lengths, windows)
        outputs = self._network.network.activation(logits)  # models × rows × words × outputs
        spread = targets[:, :, None].expand_as(outputs)
        errors = output_errors(self._optimisation, outputs, logits, spread).mean(-1)
        z = outputs.detach()[..., : self._units]
        if self._optimisation.every_word:
            errors = errors * (torch.arange(z.shape[2], device=z.device) < lengths[..., None])
            z = z.take_along_dim(lengths[..., None, None] - 1, 2)
        a, z = targets[..., : self._units], z[:, :, 0]
        losses = self._loss_weights[rows] * errors.sum(-1)
        return torch.stack([losses, (a * z).sum(-1), z.sum(-1)], -1)

    def _factors(self, member: int, count: int, rates: np.ndarray, steps_done: int) -> np.ndarray:
        """Return the numbers in which a model's steps on `count` rows differ from other models'."""
        size, steps = self._optimisation.batch_size, np.arange(len(rates))
        first, second = (1 - beta ** (steps_done + steps + 1) for beta in _BETAS)
        # Philox gives four numbers for each value of its counter.
        draws = np.random.Philox(key=self._seeds[member], counter=steps_done).random_raw(
            (len(rates), 4)
        )
        factors = (
            1 / np.minimum(count - size * steps, size),
            draws[:, 0] % WINDOWS,
            *(np.full(len(rates), 1 - beta) for beta in _BETAS),
            rates * self._optimisation.weight_decay,
            rates / first,
            second**-0.5,
        )
        return np.stack(factors, 1)

    def _train_batch(self, rows: Tensor, factors: Tensor) -> Tensor:
        """Clip each model's gradient by its own norm, and take AdamW's step at its own rate."""
        share, windows, new_first, new_second, decay, stride, correction = factors.split(1, 1)
        weights = self._parameters.detach().requires_grad_()
        self._network.train()
        sums = self._sums(weights, rows, windows[:, 0].long())
        (gradient,) = torch.autograd.grad((share * sums[..., 0]).sum(), weights)
        norm = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
        gradient *= (self._optimisation.clip_norm / (norm + 1e-6)).clamp(max=1)
        first, second = self._averages.values()
        first.lerp_(gradient, new_first)
        second.lerp_(gradient.square_(), new_second)
        scale = second.sqrt().mul_(correction).add_(_EPSILON)
        self._parameters.mul_(1 - decay).addcdiv_(stride * first, scale, value=-1)
        return sums.detach()

    def _evaluate_batch(self, rows: Tensor) -> Tensor:
        self._network.eval()
        return self._sums(self._parameters, rows, rows[:, 0])

    def _batches(self, requests: Requests, size: int) -> Tensor:
        """Return the members' rows as steps × models × size."""
        steps = -(-max(len(rows) for rows, *_ in requests.values()) // size)
        table = np.full((len(self._seeds), steps * size), _BLANK)
        for member, (own, *_) in requests.items():
            table[member, : len(own)] = own + self._starts[member]
        return self._to_device(table).view(len(table), steps, size).transpose(0, 1)

    def _by_member(self, sums: list[Tensor], requests: Requests) -> dict[int, np.ndarray]:
        joined = self._stream.to_host(torch.cat(sums, 1)).numpy()
        return {member: joined[member, : len(own)] for member, (own, *_) in requests.items()}

    def answer(self, method: str, requests: Requests) -> dict[int, Any]:
        """Do what a method of `Engine` does, or `start`, for each member with its own arguments."""
        with self._stream.active():
            if method in ("train", "evaluate"):
                return self._train(requests) if method == "train" else self._evaluate(requests)
            one = getattr(self, f"_{method}")
            return {member: one(member, *arguments) for member, arguments in requests.items()}

    def _train(self, requests: Requests) -> dict[int, np.ndarray]:
        batches = self._batches(requests, self._optimisation.batch_size)
        factors = np.zeros((*batches.shape[:2], _FACTORS), np.float32)
        for member, (rows, rates, steps_done) in requests.items():
            factors[: len(rates), member] = self._factors(member, len(rows), rates, steps_done)
        steps = zip(batches, self._to_device(factors), strict=True)
        return self._by_member([self._training_step(*step) for step in steps], requests)

    def _evaluate(self, requests: Requests) -> dict[int, np.ndarray]:
        batches = self._batches(requests, EVALUATION_BATCH)
        return self._by_member([self._evaluation_step(batch) for batch in batches], requests)

    def _start(self, member: int, model: Member) -> None:
        self._parameters[member] = parameters_to_vector(model.network.parameters()).detach()
        for rows in self._averages.values():
            rows[member] = 0

    def _fetch(self, row: Tensor) -> Arrays:
        return {name: part.numpy().copy() for name, part in self._network.split(row.cpu()).items()}

    def _weights(self, member: int) -> Arrays:
        return self._fetch(self._parameters[member])

    def _moments(self, member: int) -> Arrays:
        return {
            f"{kind}.{name}": values
            for kind, rows in self._averages.items()
            for name, values in self._fetch(rows[member]).items()
        }

    def _restore(self, member: int, weights: Arrays, moments: Arrays) -> None:
        stored = [(self._parameters, weights, "")]
        stored += [(rows, moments, f"{kind}.") for kind, rows in self._averages.items()]
        for rows, arrays, prefix in stored:
            parts = [arrays[prefix + name].ravel() for name in self._network.shapes]
            rows[member] = self._to_device(np.concatenate(parts))
