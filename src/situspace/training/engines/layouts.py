"""Where each of a torch module's parameters lies in the compiled engine's one flat array.

A layout lists matrices, as inputs × outputs, in the order in which the kernels ask for them. Their
cells are positions in the module's flattened parameters, or PADDING.
"""

from collections.abc import Iterator

import numpy as np

from situspace.networks.spec import Structure
from situspace.training.engines.engine import Arrays

# In the order of kernels/engine.cpp.
FAMILIES = ("srn", "elman", "gru", "mgu", "lstm", "attention", "dual", "bag_of_words")
PADDING = -1
_GATES = {
    "gru": ("reset", "update", "candidate"),
    "mgu": ("forget", "candidate"),
    "lstm": ("gates",),
}


def pad(matrix: np.ndarray, lanes: int, fill: float = PADDING) -> np.ndarray:
    return np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % lanes)), constant_values=fill)


def layout(structure: Structure, places: Arrays, lanes: int) -> Iterator[np.ndarray]:
    yield places["embedding.weight"]
    for layer in range(structure.layers):
        if structure.attends:
            yield from _transformer_layer(structure, places, f"layers.{layer}")
        elif structure.family == "bag_of_words":
            yield places["bias"][None]
        elif structure.family in ("srn", "elman"):
            yield from _affine(places, f"cells.{layer}.recurrent")
        else:
            yield from _gated_cell(structure, places, f"cells.{layer}", lanes)
    if structure.attends:
        yield from _norm(places, "norm")
    yield from _affine(places, "output")


def _affine(places: Arrays, name: str) -> list[np.ndarray]:
    return [places[f"{name}.weight"].T, places[f"{name}.bias"][None]]


def _norm(places: Arrays, name: str) -> list[np.ndarray]:
    return [places[f"{name}.weight"][None], places[f"{name}.bias"][None]]


def _gated_cell(structure: Structure, places: Arrays, cell: str, lanes: int) -> list[np.ndarray]:
    """All the gates' input weights and biases side by side, then their recurrent weights."""
    width = structure.width or 0
    gates = np.hstack([np.vstack(_affine(places, f"{cell}.{g}")) for g in _GATES[structure.family]])
    blocks = np.hsplit(gates, gates.shape[1] // width)

    def joined(parts: list[np.ndarray]) -> np.ndarray:
        return np.hstack([*(pad(part, lanes) for part in parts[:-1]), parts[-1]])

    products = [blocks] if structure.family == "lstm" else [blocks[:-1], blocks[-1:]]
    return [joined(blocks)[:width], joined(blocks)[-1:], *(joined(p)[width:-1] for p in products)]


def _transformer_layer(structure: Structure, places: Arrays, layer: str) -> Iterator[np.ndarray]:
    def projection(name: str) -> np.ndarray:
        return places[f"{layer}.attention.{name}.weight"].T

    yield from _norm(places, f"{layer}.norm1")
    yield from map(projection, ("query", "key", "value"))
    merge, bias = _affine(places, f"{layer}.attention.merge")
    if structure.family == "dual":
        ordinary, relational = np.vsplit(merge, 2)
        yield from (ordinary, bias, projection("relation_query"), projection("relation_key"))
        for head, rows in enumerate(np.vsplit(relational, structure.heads // 2)):
            yield from (projection(f"relation_maps.{head}"), rows)
    else:
        yield from (merge, bias)
    yield from _norm(places, f"{layer}.norm2")
    yield from _affine(places, f"{layer}.expand")
    yield from _affine(places, f"{layer}.contract")
