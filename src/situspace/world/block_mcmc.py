"""Block MCMC samples without a pool, by Metropolis–Hastings moves that change many atoms.

Each chain starts from a situation that Z3 finds. A *swap* exchanges two entities of one sort in
every atom. A *regrowth* unassigns a block of atoms and assigns them again one by one, as far as the
constraints allow. The choice of a move does not depend on the current situation, and both
acceptance rules leave the exact distribution invariant.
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
ATOMS_PER_REGROWTH = 32  # a step makes one swap and 1 + atoms // ATOMS_PER_REGROWTH regrowths


def block_chain(
    world: World,
    rngs: list[np.random.Generator],
    kept_steps: range,
    starts: list[np.ndarray] | None = None,
) -> np.ndarray:
    """Run a chain for each generator, and return the draws as chains × kept steps × atoms."""
    circuit = build_circuit(world)
    solver = Solver(world)
    moves = *_blocks(world, rngs[0]), _swaps(world, rngs[0])
    draws = np.empty((len(rngs), len(kept_steps), len(world.atoms)), bool)
    starts = starts or [solver.random_situation(rng) for rng in rngs]
    for rng, start, chain_draws in zip(rngs, starts, draws, strict=True):
        _run_chain(circuit, *moves, start, rng, kept_steps.start, kept_steps.step, chain_draws)
    return draws


def _blocks(world: World, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw the blocks, and return their concatenated atoms and the offset of each block.

    A block consists of all atoms about a few entities, or of a few predicates, or in a few
    constraints that share atoms. An occasional block holds every atom, so that the chain can reach
    any situation.
    """
    index = world.signature.index
    size = len(world.atoms)
    parts = [split_atom(atom) for atom in world.atoms]
    by_predicate = [
        {i for i in range(size) if parts[i][0] == p} for p in world.signature.predicates
    ]
    by_entity = {e: {i for i in range(size) if e in parts[i][1]} for e in world.signature.entities}
    sorts = [[by_entity[entity] for entity in members] for members in world.file.sorts.values()]
    shares = np.array([sum(map(len, groups)) ** 2 + 1 for groups in sorts], float)
    conditions = [*world.clauses, *(condition for condition, _ in world.soft), *world.atoms]
    touching: list[list[set[int]]] = [[] for _ in range(size)]
    for group in ({index[atom] for atom in atoms_in(formula)} for formula in conditions):
        for atom in group:
            touching[atom].append(group)

    def union_of_a_few(groups: list[set[int]]) -> set[int]:
        return set().union(*(groups[i] for i in rng.permutation(len(groups))[: rng.integers(1, 4)]))

    blocks = []
    # A block is made from entities (0), predicates (1), constraints (2) or the whole world (3).
    for kind in rng.choice(4, BLOCKS, p=[0.6, 0.1, 0.28, 0.02]):
        atoms = {int(rng.integers(size))}
        if kind == 0:
            atoms |= union_of_a_few(sorts[rng.choice(len(sorts), p=shares / shares.sum())])
        elif kind == 1:
            atoms |= union_of_a_few(by_predicate)
        elif kind == 3:
            atoms = set(range(size))
        for _ in range(rng.integers(6 if kind == 2 else 2)):
            atoms |= union_of_a_few(touching[rng.choice(sorted(atoms))])
        # A predicate is usually declared before those that it constrains, so assigning atoms in
        # the order of declaration avoids dead ends.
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
    """Return the permutation of atoms for each swap of two entities. Row 0 is the identity."""
    index = world.signature.index
    rows = [list(range(len(world.atoms)))]
    pairs = [pair for members in world.file.sorts.values() for pair in combinations(members, 2)]
    parts = [split_atom(atom) for atom in world.atoms]
    for a, b in (pairs[i] for i in rng.permutation(len(pairs))[:MAX_SWAPS]):
        images = (
            atom_name(p, ({a: b, b: a}.get(e, e) for e in arguments)) for p, arguments in parts
        )
        rows.append([index.get(image, place) for place, image in enumerate(images)])
    return np.array(rows)


@njit(cache=True, inline="always")
def _assign(
    circuit: Circuit, counts: np.ndarray, stack: np.ndarray, atom: int, value: int, change: int
) -> float:
    """Assign an atom (`change` is 1) or unassign it (−1), and propagate that through the gates.

    Return the total log weight of the nodes that the assignment decides.
    """
    stack[0] = 2 * atom + value
    top = 1
    gained = 0.0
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
    """Permute the state by `image`, and undo that if the Metropolis test rejects it."""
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
    adapting: bool,
    rng: np.random.Generator,
) -> None:
    """Propose new values for a block of atoms, and accept or reject them together.

    The acceptance ratio is w(new)/q(new) over w(old)/q(old), where w is the weight and q the
    proposal probability. Where the constraints allow both values of an atom, each is proposed in
    proportion to its entry in `tallies`, which adapt only during the burn-in.
    """
    for atom in block:
        _assign(circuit, counts, stack, atom, state[atom], -1)
    new = np.empty(len(block), np.int64)
    ratio = 0.0
    decided = 0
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
    if ratio == 0 and (adapting or (new != state[block]).any()):
        ratio = _log_importance(circuit, counts, stack, block, new, tallies, False)
        ratio -= _log_importance(circuit, counts, stack, block, state[block], tallies, adapting)
        if np.log(rng.random()) < ratio:
            state[block] = new
    for atom in block:
        _assign(circuit, counts, stack, atom, state[atom], 1)


@njit(cache=True)
def _log_importance(
    circuit: Circuit,
    counts: np.ndarray,
    stack: np.ndarray,
    block: np.ndarray,
    values: np.ndarray,
    tallies: np.ndarray,
    adapting: bool,
) -> float:
    """Return ln(weight / proposal probability) for these values of the block.

    The block's atoms are unassigned both before and after the call.
    """
    total = 0.0
    for place in range(len(block)):
        atom, value = block[place], values[place]
        free = _assign(circuit, counts, stack, atom, 1 - value, 1) > -np.inf
        _assign(circuit, counts, stack, atom, 1 - value, -1)
        total += _assign(circuit, counts, stack, atom, value, 1)
        if free:
            total -= np.log(tallies[atom, value] / (tallies[atom, 0] + tallies[atom, 1]))
            if adapting:
                tallies[atom, value] += 0.8
                tallies[atom, 1 - value] += 0.2  # so that no value becomes too rare to propose
    for place in range(len(block)):
        _assign(circuit, counts, stack, block[place], values[place], -1)
    return total


@njit(cache=True)
def _run_chain(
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
    """Run one chain from `start`, and write its kept states into `draws`."""
    state = start.astype(np.int64)
    tallies = np.full((len(start), 2), 20.0)
    counts = np.zeros_like(circuit.needed)
    stack = np.empty(len(circuit.needed), np.int64)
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
