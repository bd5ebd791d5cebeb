"""A layout says where each parameter of a torch module lies in the compiled engine's flat array.

It lists matrices, as inputs × outputs, in the order in which the kernels ask for them. Each entry
is an index into the module's flattened parameters, or PADDING.
"""

from collections.abc import Iterator

import numpy as np

from situspace.networks.spec import Structure
from situspace.training.engines.engine import Arrays

# The order must match the enum Family in kernels/engine.cpp.
FAMILIES = ("srn", "elman", "gru", "mgu", "lstm", "attention", "dual", "bag_of_words")
PADDING = -1
_GATES = {
    "gru": ("reset", "update", "candidate"),
    "mgu": ("forget", "candidate"),
    "lstm": ("gates",),
}


def pad(matrix: np.ndarray, lanes: int, fill: float = PADDING) -> np.ndarray:
    """Extend each row to a whole number of SIMD vectors of `lanes` entries."""
    return np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % lanes)), constant_values=fill)


def layout(structure: Structure, indices: Arrays, lanes: int) -> Iterator[np.ndarray]:
    """Yield the network's matrices. `indices` holds the flat indices of each named parameter."""
    yield indices["embedding.weight"]
    for layer in range(structure.layers):
        if structure.attends:
            yield from _transformer_layer(structure, indices, f"layers.{layer}")
        elif structure.family == "bag_of_words":
            yield indices["bias"][None]
        elif structure.family in ("srn", "elman"):
            yield from _affine(indices, f"cells.{layer}.recurrent")
        else:
            yield from _gated_cell(structure, indices, f"cells.{layer}", lanes)
    if structure.attends:
        yield from _norm(indices, "norm")
    yield from _affine(indices, "output")


def _affine(indices: Arrays, name: str) -> list[np.ndarray]:
    return [indices[f"{name}.weight"].T, indices[f"{name}.bias"][None]]


def _norm(indices: Arrays, name: str) -> list[np.ndarray]:
    return [indices[f"{name}.weight"][None], indices[f"{name}.bias"][None]]


def _gated_cell(structure: Structure, indices: Arrays, cell: str, lanes: int) -> list[np.ndarray]:
    """Return all gates' input weights side by side, then their biases and recurrent weights."""
    width = structure.width or 0
    gates = np.hstack(
        [np.vstack(_affine(indices, f"{cell}.{g}")) for g in _GATES[structure.family]]
    )
    blocks = np.hsplit(gates, gates.shape[1] // width)

    def joined(parts: list[np.ndarray]) -> np.ndarray:
        return np.hstack([*(pad(part, lanes) for part in parts[:-1]), parts[-1]])

    products = [blocks] if structure.family == "lstm" else [blocks[:-1], blocks[-1:]]
    return [joined(blocks)[:width], joined(blocks)[-1:], *(joined(p)[width:-1] for p in products)]


def _transformer_layer(structure: Structure, indices: Arrays, layer: str) -> Iterator[np.ndarray]:
    def projection(name: str) -> np.ndarray:
        return indices[f"{layer}.attention.{name}.weight"].T

    yield from _norm(indices, f"{layer}.norm1")
    yield from map(projection, ("query", "key", "value"))
    merge, bias = _affine(indices, f"{layer}.attention.merge")
    if structure.family == "dual":
        ordinary, relational = np.vsplit(merge, 2)
        yield from (ordinary, bias, projection("relation_query"), projection("relation_key"))
        for head, rows in enumerate(np.vsplit(relational, structure.heads // 2)):
            yield from (projection(f"relation_maps.{head}"), rows)
    else:
        yield from (merge, bias)
    yield from _norm(indices, f"{layer}.norm2")
    yield from _affine(indices, f"{layer}.expand")
    yield from _affine(indices, f"{layer}.contract")
