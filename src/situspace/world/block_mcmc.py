"""Sampling without a pool: Metropolis–Hastings moves of many atoms, from starts that Z3 finds.

A *swap* exchanges the parts that two entities of one sort play. A *regrowth* reopens a block of
atoms and decides them again one by one, as far as the constraints allow. Neither move is chosen
by looking at the situation, and both are accepted so as to keep the exact distribution.
"""

from itertools import combinations

import numpy as np
from numba import njit

from situspace.world.circuit import Circuit, build_circuit
from situspace.world.formulas import atom_name, atoms_in, split_atom
from situspace.world.model import World
from situspace.world.solver import Solver

BLOCKS = 3000
MAX_SWAPS = 2000
ATOMS_PER_REGROWTH = 32  # a step has one swap, and a regrowth for every so many atoms


def block_chain(world: World, rngs: list[np.random.Generator], kept_steps: range) -> np.ndarray:
    """Draws as chains × kept steps × atoms."""
    circuit, solver = build_circuit(world), Solver(world)
    moves = *_blocks(world, rngs[0]), _swaps(world, rngs[0])
    draws = np.empty((len(rngs), len(kept_steps), len(world.atoms)), bool)
    for rng, own in zip(rngs, draws, strict=True):
        start = solver.random_situation(rng)
        _run(circuit, *moves, start, rng, kept_steps.start, kept_steps.step, own)
    return draws


def _blocks(world: World, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The blocks' atoms end to end, and where each starts.

    A block is all that is said of a few entities, or by a few predicates, or in a few
    constraints that touch. Now and then it is the whole world, so that any situation can follow.
    """
    index, size = world.signature.index, len(world.atoms)
    parts = [split_atom(atom) for atom in world.atoms]
    by_predicate = [
        {i for i in range(size) if parts[i][0] == p} for p in world.signature.predicates
    ]
    by_entity = {e: {i for i in range(size) if e in parts[i][1]} for e in world.signature.entities}
    sorts = [[by_entity[entity] for entity in own] for own in world.file.sorts.values()]
    shares = np.array([sum(map(len, own)) ** 2 + 1 for own in sorts], float)
    conditions = [*world.clauses, *(condition for condition, _ in world.soft), *world.atoms]
    touching: list[list[set[int]]] = [[] for _ in range(size)]
    for group in ({index[atom] for atom in atoms_in(formula)} for formula in conditions):
        for atom in group:
            touching[atom].append(group)

    def some(groups: list[set[int]]) -> set[int]:
        return set().union(*(groups[i] for i in rng.permutation(len(groups))[: rng.integers(1, 4)]))

    blocks = []
    for kind in rng.choice(4, BLOCKS, p=[0.6, 0.1, 0.28, 0.02]):
        atoms = {int(rng.integers(size))}
        if kind == 0:
            atoms |= some(sorts[rng.choice(len(sorts), p=shares / shares.sum())])
        elif kind == 1:
            atoms |= some(by_predicate)
        elif kind == 3:
            atoms = set(range(size))
        for _ in range(rng.integers(6 if kind == 2 else 2)):
            atoms |= some(touching[rng.choice(sorted(atoms))])
        # Predicates are mostly declared before those that they constrain, which avoids dead ends.
        ranks = (
            np.arange(len(by_predicate))
            if rng.random() < 0.7
            else rng.permutation(len(by_predicate))
        )
        blocks.append(
            np.concatenate([rng.permutation(sorted(atoms & by_predicate[r])) for r in ranks])
        )
    return np.concatenate(blocks).astype(np.int64), np.cumsum([0, *map(len, blocks)])


def _swaps(world: World, rng: np.random.Generator) -> np.ndarray:
    """For pairs of entities, where each atom goes. The first row moves nothing."""
    index, rows = world.signature.index, [list(range(len(world.atoms)))]
    pairs = [pair for own in world.file.sorts.values() for pair in combinations(own, 2)]
    parts = [split_atom(atom) for atom in world.atoms]
    for a, b in (pairs[i] for i in rng.permutation(len(pairs))[:MAX_SWAPS]):
        images = (atom_name(p, ({a: b, b: a}.get(e, e) for e in own)) for p, own in parts)
        rows.append([index.get(image, place) for place, image in enumerate(images)])
    return np.array(rows)


@njit(cache=True, inline="always")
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
def _swap(
    circuit: Circuit,
    counts: np.ndarray,
    stack: np.ndarray,
    state: np.ndarray,
    image: np.ndarray,
    rng: np.random.Generator,
) -> None:
    changed = np.flatnonzero(state != state[image])
    for undoing in (False, True):
        gained = 0.0
        for atom in changed:
            gained -= _assign(circuit, counts, stack, atom, state[atom], -1)
        for atom in changed:
            state[atom] = 1 - state[atom]
            gained += _assign(circuit, counts, stack, atom, state[atom], 1)
        if undoing or np.log(rng.random()) < gained:
            return


@njit(cache=True)
def _regrow(
    circuit: Circuit,
    counts: np.ndarray,
    stack: np.ndarray,
    state: np.ndarray,
    block: np.ndarray,
    tallies: np.ndarray,
    learning: bool,
    rng: np.random.Generator,
) -> None:
    """Accepts by the ratio of weight to chance of being proposed, new to old. Where both values
    are allowed, an atom's chances follow its `tallies`, which change only during the burn-in."""
    for atom in block:
        _assign(circuit, counts, stack, atom, state[atom], -1)
    new, ratio, decided = np.empty(len(block), np.int64), 0.0, 0
    for atom in block:
        chance = tallies[atom, 1] / (tallies[atom, 0] + tallies[atom, 1])
        value = 1 if rng.random() < chance else 0
        gained = _assign(circuit, counts, stack, atom, value, 1)
        if gained == -np.inf:
            _assign(circuit, counts, stack, atom, value, -1)
            value = 1 - value
            gained = _assign(circuit, counts, stack, atom, value, 1)
        new[decided] = value
        decided += 1
        if gained == -np.inf:
            ratio = -np.inf
            break
    for place in range(decided):
        _assign(circuit, counts, stack, block[place], new[place], -1)
    if ratio == 0 and (learning or (new != state[block]).any()):
        ratio = _importance(circuit, counts, stack, block, new, tallies, False)
        ratio -= _importance(circuit, counts, stack, block, state[block], tallies, learning)
        if np.log(rng.random()) < ratio:
            state[block] = new
    for atom in block:
        _assign(circuit, counts, stack, atom, state[atom], 1)


@njit(cache=True)
def _importance(
    circuit: Circuit,
    counts: np.ndarray,
    stack: np.ndarray,
    block: np.ndarray,
    values: np.ndarray,
    tallies: np.ndarray,
    learning: bool,
) -> float:
    """ln(weight / chance of being proposed) of these values. The block is open before and after."""
    total = 0.0
    for place in range(len(block)):
        atom, value = block[place], values[place]
        free = _assign(circuit, counts, stack, atom, 1 - value, 1) > -np.inf
        _assign(circuit, counts, stack, atom, 1 - value, -1)
        total += _assign(circuit, counts, stack, atom, value, 1)
        if free:
            total -= np.log(tallies[atom, value] / (tallies[atom, 0] + tallies[atom, 1]))
            if learning:
                tallies[atom, value] += 0.8
                tallies[atom, 1 - value] += 0.2  # so that no value becomes too rare to propose
    for place in range(len(block)):
        _assign(circuit, counts, stack, block[place], values[place], -1)
    return total


@njit(cache=True)
def _run(
    circuit: Circuit,
    blocks: np.ndarray,
    starts: np.ndarray,
    swaps: np.ndarray,
    start: np.ndarray,
    rng: np.random.Generator,
    burn_in: int,
    thin: int,
    draws: np.ndarray,
) -> None:
    state, tallies = start.astype(np.int64), np.full((len(start), 2), 20.0)
    counts, stack = np.zeros_like(circuit.needed), np.empty(len(circuit.needed), np.int64)
    for atom in range(len(state)):
        _assign(circuit, counts, stack, atom, state[atom], 1)
    for step in range(burn_in + thin * len(draws)):
        _swap(circuit, counts, stack, state, swaps[int(rng.random() * len(swaps))], rng)
        for _ in range(1 + len(state) // ATOMS_PER_REGROWTH):
            chosen = int(rng.random() * (len(starts) - 1))
            block = blocks[starts[chosen] : starts[chosen + 1]]
            _regrow(circuit, counts, stack, state, block, tallies, step < burn_in, rng)
        if step >= burn_in and (step - burn_in) % thin == 0:
            draws[(step - burn_in) // thin] = state
