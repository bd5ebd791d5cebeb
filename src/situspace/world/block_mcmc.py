"""Sampling without a pool: Gibbs steps on blocks of related atoms, from starts that Z3 finds.

A step picks a block, lists every way to set it that the other atoms allow, and draws one by
weight. Blocks are chosen without looking at the situation, so each step leaves the exact
distribution unchanged. Blocks of many sizes connect situations that single flips cannot.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from situspace.world.formulas import Formula, atoms_in, split_atom, threshold
from situspace.world.model import World
from situspace.world.solver import Solver

MAX_BLOCK = 48
SEARCH_LIMIT = 400  # assignments tried for one block


class Circuit(NamedTuple):
    """All constraints as threshold gates. The first nodes are the atoms."""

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


def affinities(world: World) -> np.ndarray:
    """Atoms belong together when they share small constraints, or an argument."""
    size, index = len(world.atoms), world.signature.index
    groups = [list({index[a] for a in atoms_in(f)}) for f in world.clauses]
    groups += [list({index[a] for a in atoms_in(f)}) for f, _ in world.soft]
    for entity in world.signature.entities:
        groups.append([i for atom, i in index.items() if entity in split_atom(atom)[1]])
    affinity = np.full((size, size), 1e-3 / size)
    for group in filter(None, groups):
        affinity[np.ix_(group, group)] += 1 / len(group)
    return affinity


def block_chain(world: World, rngs: list[np.random.Generator], kept_steps: range) -> np.ndarray:
    """Draws as chains × kept steps × atoms."""
    circuit, affinity, solver = build_circuit(world), affinities(world), Solver(world)
    draws = np.empty((len(rngs), len(kept_steps), len(world.atoms)), bool)
    for rng, own in zip(rngs, draws, strict=True):
        start = solver.random_situation(rng)
        _run(circuit, affinity, start, rng, kept_steps.start, kept_steps.step, own)
    return draws


@njit(cache=True)
def _assign(
    circuit: Circuit, counts: np.ndarray, stack: np.ndarray, atom: int, value: int, change: int
) -> float:
    """Decides an atom (change 1) or reopens it (−1). Returns the log weight that this settles."""
    stack[0], top, gained = 2 * atom + value, 1, 0.0
    while top:
        top -= 1
        node, value = stack[top] >> 1, stack[top] & 1
        gained += circuit.gain[node, value]
        for edge in range(circuit.first_edge[node], circuit.first_edge[node + 1]):
            gate, seen = circuit.gate[edge], value ^ circuit.negated[edge]
            counts[gate, seen] += change
            if counts[gate, seen] + (change < 0) == circuit.needed[gate, seen]:
                stack[top] = 2 * gate + seen
                top += 1
    return gained


@njit(cache=True)
def _grow_block(affinity: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    block, pull = np.empty(size, np.int64), np.zeros(len(affinity))
    free = np.ones(len(affinity))
    block[0] = int(rng.random() * len(affinity))
    for place in range(1, size):
        newest, total = block[place - 1], 0.0
        free[newest] = 0
        for atom in range(len(pull)):
            pull[atom] = (pull[atom] + affinity[newest, atom]) * free[atom]
            total += pull[atom] ** 2
        left = rng.random() * total
        for atom in range(len(pull)):
            if free[atom]:
                block[place] = atom
                left -= pull[atom] ** 2
                if left <= 0:
                    break
    return block


@njit(cache=True)
def _resample(
    circuit: Circuit,
    counts: np.ndarray,
    stack: np.ndarray,
    block: np.ndarray,
    state: np.ndarray,
    rng: np.random.Generator,
) -> bool:
    """Depth-first search of the open block. Whether it exceeds the limit does not depend on the
    block's old values, so giving up then keeps the balance."""
    values, chosen = np.full(len(block), -1), state[block]
    weights = np.zeros(len(block) + 1)
    depth, tried, best = 0, 0, -np.inf
    while depth >= 0:
        if values[depth] >= 0:
            _assign(circuit, counts, stack, block[depth], values[depth], -1)
        if values[depth] == 1 or tried > SEARCH_LIMIT:
            values[depth] = -1
            depth -= 1
            continue
        values[depth] += 1
        tried += 1
        weight = weights[depth] + _assign(circuit, counts, stack, block[depth], values[depth], 1)
        if weight == -np.inf:
            continue
        if depth + 1 < len(block):
            depth += 1
            weights[depth] = weight
        elif (key := weight - np.log(rng.exponential())) > best:  # Gumbel's trick
            best, chosen[:] = key, values
    if tried <= SEARCH_LIMIT:
        state[block] = chosen
    return tried <= SEARCH_LIMIT


@njit(cache=True)
def _run(
    circuit: Circuit,
    affinity: np.ndarray,
    start: np.ndarray,
    rng: np.random.Generator,
    burn_in: int,
    thin: int,
    draws: np.ndarray,
) -> None:
    state = start.astype(np.int64)
    counts, stack = np.zeros_like(circuit.needed), np.empty(len(circuit.needed), np.int64)
    for atom in range(len(state)):
        _assign(circuit, counts, stack, atom, state[atom], 1)
    for step in range(burn_in + thin * len(draws)):
        size = 1 + int(rng.random() * min(MAX_BLOCK, len(state)))
        block = _grow_block(affinity, size, rng)
        for atom in block:
            _assign(circuit, counts, stack, atom, state[atom], -1)
        _resample(circuit, counts, stack, block, state, rng)
        for atom in block:
            _assign(circuit, counts, stack, atom, state[atom], 1)
        if step >= burn_in and (step - burn_in) % thin == 0:
            draws[(step - burn_in) // thin] = state
