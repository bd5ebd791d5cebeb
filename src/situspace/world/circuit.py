"""A world's constraints as threshold gates, which follow as atoms are decided and reopened."""

from typing import NamedTuple

import numpy as np

from situspace.world.formulas import Formula, threshold
from situspace.world.model import World


class Circuit(NamedTuple):
    """The first nodes are the atoms."""

    first_edge: np.ndarray  # of each node, to the gates that it feeds
    gate: np.ndarray  # of each edge
    negated: np.ndarray  # of each edge
    needed: np.ndarray  # nodes × 2: how many false inputs make it false, and true ones true
    gain: np.ndarray  # nodes × 2: the log weight of its being false, and true; −inf is forbidden


def build_circuit(world: World) -> Circuit:
    nodes: dict[Formula, int] = {atom: index for index, atom in enumerate(world.atoms)}
    edges: list[tuple[int, int, int]] = []
    needed, gain = [[1, 1] for _ in nodes], [[0.0, 0.0] for _ in nodes]

    def literal(formula: Formula) -> tuple[int, int]:
        if not isinstance(formula, str) and formula.operator == "not":
            node, negated = literal(formula.parts[0])
            return node, 1 - negated
        if formula not in nodes and not isinstance(formula, str):
            inputs = [literal(part) for part in formula.parts]
            nodes[formula] = len(needed)
            edges.extend((node, len(needed), negated) for node, negated in inputs)
            needed.append([len(inputs) - threshold(formula) + 1, threshold(formula)])
            gain.append([0.0, 0.0])
        return nodes[formula], 0

    for node, negated in map(literal, world.clauses):
        gain[node][negated] = -np.inf
    for condition, factor in world.soft:
        node, negated = literal(condition)
        gain[node][1 - negated] += np.log(factor)
    source, gate, negations = np.array(sorted(edges), np.int64).reshape(-1, 3).T.copy()
    first_edge = np.searchsorted(source, np.arange(len(needed) + 1))
    return Circuit(first_edge, gate, negations, np.array(needed), np.array(gain))
