"""A world's constraints compile to threshold gates, which are updated as atoms are assigned."""

from typing import NamedTuple

import numpy as np

from situspace.world.formulas import Formula, join_in_halves, threshold
from situspace.world.model import World

_Literal = tuple[int, int]  # a node, and 1 if it is negated


class Circuit(NamedTuple):
    """A circuit is a graph whose first nodes are the atoms and whose other nodes are gates."""

    first_edge: np.ndarray  # where each node's outgoing edges begin
    gate: np.ndarray  # the gate that each edge leads to
    negated: np.ndarray  # 1 for each edge that negates its input
    needed: np.ndarray  # nodes × 2: the false inputs that make it false, the true ones for true
    gain: np.ndarray  # nodes × 2: the log weight if it is false or true; −inf forbids the value


def build_circuit(world: World) -> Circuit:
    literals: dict[Formula, _Literal] = {atom: (n, 0) for n, atom in enumerate(world.atoms)}
    edges: list[tuple[int, int, int]] = []
    needed = [[1, 1] for _ in literals]
    gain = [[0.0, 0.0] for _ in literals]

    def add_gate(inputs: list[_Literal], least: int) -> _Literal:
        edges.extend((node, len(needed), negated) for node, negated in inputs)
        needed.append([len(inputs) - least + 1, least])
        gain.append([0.0, 0.0])
        return len(needed) - 1, 0

    def add_xor(first: _Literal, second: _Literal) -> _Literal:
        both, _ = add_gate([first, second], 2)
        return add_gate([add_gate([first, second], 1), (both, 1)], 2)

    def literal(formula: Formula) -> _Literal:
        if not isinstance(formula, str) and formula.operator == "not":
            node, negated = literal(formula.parts[0])
            return node, 1 - negated
        if formula not in literals and not isinstance(formula, str):
            inputs = [literal(part) for part in formula.parts]
            if formula.operator == "xor":
                literals[formula] = join_in_halves(add_xor, inputs)
            else:
                literals[formula] = add_gate(inputs, threshold(formula))
        return literals[formula]

    for node, negated in map(literal, world.clauses):
        gain[node][negated] = -np.inf
    for condition, factor in world.soft:
        node, negated = literal(condition)
        gain[node][1 - negated] += np.log(factor)
    source, gate, negations = np.array(sorted(edges), np.int64).reshape(-1, 3).T.copy()
    first_edge = np.searchsorted(source, np.arange(len(needed) + 1))
    return Circuit(first_edge, gate, negations, np.array(needed), np.array(gain))
