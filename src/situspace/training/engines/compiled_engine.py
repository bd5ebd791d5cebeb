"""The compiled engine trains with the C++ code in kernels/, up to a whole epoch in one call."""

import ctypes

import numpy as np
from torch import nn

from situspace.experiment.examples import Examples
from situspace.networks.attention import waves
from situspace.networks.dual import REACH
from situspace.networks.spec import Structure
from situspace.training.engines.compiler import load_kernels
from situspace.training.engines.engine import Arrays, Optimisation
from situspace.training.engines.layouts import FAMILIES, PADDING, layout, pad

_EVALUATE, _GRADIENT, _TRAIN = range(3)
_INTEGERS = (
    *("family", "width", "layers", "heads", "rotary", "causal", "reach", "outputs", "units"),
    *("longest", "cross_entropy", "every_word"),
)
_FLOATS = ("dropout", "clip_norm", "weight_decay", "radius")
_ARRAYS = (
    *("shapes", "tokens", "lengths", "meanings", "targets", "loss_weights", "waves"),
    *("weights", "gradients", "first_moments", "second_moments"),
)


class _Settings(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in _INTEGERS),
        *((name, ctypes.c_float) for name in _FLOATS),
    )


class _Job(ctypes.Structure):
    _fields_ = (
        ("settings", _Settings),
        *((name, ctypes.c_void_p) for name in _ARRAYS),
        ("size", ctypes.c_int64),
    )


def aligned(values: np.ndarray) -> np.ndarray:
    """Return a float32 copy that starts on a 64-byte boundary, as SIMD vectors require."""
    buffer = np.zeros(values.size + 16, np.float32)
    copy = buffer[-buffer.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[...] = values
    return copy


class CompiledEngine:
    """This engine owns the flat arrays of weights, gradients and moments for the kernels."""

    name = "compiled"

    def __init__(
        self,
        network: nn.Module,
        structure: Structure,
        examples: Examples,
        optimisation: Optimisation,
        seed: int,
    ) -> None:
        self._kernels = load_kernels()
        self._batch_size = min(optimisation.batch_size, 2**30)  # it must fit a C int
        self._seed = seed
        lanes = self._kernels.lanes()
        width = structure.width or 0
        initial = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        shapes, size = self._assign_positions(structure, initial, lanes)
        rotary = structure.positions == "rotary"
        longest = examples.tokens.shape[1]
        features = width // structure.heads if rotary and structure.attends else width
        integers = (shapes, examples.tokens, examples.lengths, examples.meanings)
        arrays = (
            *(np.ascontiguousarray(array, np.int32) for array in integers),
            aligned(pad(examples.targets, lanes, 0)),
            aligned(examples.weights),
            aligned(pad(waves(longest, features).numpy(), lanes, 0)),
            *(aligned(np.zeros(size)) for _ in range(4)),
        )
        self._arrays = dict(zip(_ARRAYS, arrays, strict=True))
        settings = _Settings(
            *(FAMILIES.index(structure.family), width, structure.layers, structure.heads, rotary),
            *(structure.causal, REACH, examples.targets.shape[1], examples.units, longest),
            *(optimisation.cross_entropy, optimisation.every_word, structure.dropout),
            *(optimisation.clip_norm, optimisation.weight_decay, optimisation.radius),
        )
        self._job = _Job(settings, *(array.ctypes.data for array in arrays), size)
        self._store("weights", initial)

    def _assign_positions(
        self, structure: Structure, weights: Arrays, lanes: int
    ) -> tuple[np.ndarray, int]:
        """Record each parameter's position in the flat arrays.

        Return the shapes of the kernels' matrices and the length of a flat array.
        """
        indices = {}
        count = 0
        for name, array in weights.items():
            indices[name] = np.arange(count, count + array.size).reshape(array.shape)
            count += array.size
        matrices = list(layout(structure, indices, lanes))
        source = np.concatenate([pad(matrix, lanes).ravel() for matrix in matrices])
        position = np.argsort(source)[np.count_nonzero(source == PADDING) :]
        assert len(position) == count, "the layout must hold each parameter once"
        self._positions = {name: position[index] for name, index in indices.items()}
        return np.array([matrix.shape for matrix in matrices]), len(source)

    def _fetch(self, array: str) -> Arrays:
        return {name: self._arrays[array][positions] for name, positions in self._positions.items()}

    def _store(self, array: str, values: Arrays) -> None:
        for name, positions in self._positions.items():
            self._arrays[array][positions] = values[name]

    def _run(self, mode: int, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        rows = np.ascontiguousarray(rows, np.int32)
        rates = np.ascontiguousarray(rates, float)
        assert mode != _TRAIN or len(rates) == -(-len(rows) // self._batch_size)
        sums = np.empty((len(rows), 3), np.float32)
        self._kernels.run(
            *(ctypes.byref(self._job), mode, rows.ctypes, len(rows), self._batch_size),
            *(rates.ctypes, ctypes.c_int64(steps_done), ctypes.c_uint64(self._seed), sums.ctypes),
        )
        return sums

    def train(self, rows: np.ndarray, rates: np.ndarray, steps_done: int) -> np.ndarray:
        return self._run(_TRAIN, rows, rates, steps_done)

    def evaluate(self, rows: np.ndarray) -> np.ndarray:
        return self._run(_EVALUATE, rows, np.empty(0), 0)

    def gradient(self, batch: np.ndarray) -> tuple[float, Arrays]:
        """Return one batch's loss and gradient, without taking a step."""
        loss = self._run(_GRADIENT, batch, np.empty(0), 0)[:, 0].mean(dtype=float)
        gradients = self._fetch("gradients")
        self._arrays["gradients"][:] = 0
        return float(loss), gradients

    def weights(self) -> Arrays:
        return self._fetch("weights")

    def moments(self) -> Arrays:
        return {
            f"{array}.{name}": values
            for array in ("first_moments", "second_moments")
            for name, values in self._fetch(array).items()
        }

    def restore(self, weights: Arrays, moments: Arrays) -> None:
        self._store("weights", weights)
        for array in ("first_moments", "second_moments"):
            self._store(array, {name: moments[f"{array}.{name}"] for name in self._positions})
