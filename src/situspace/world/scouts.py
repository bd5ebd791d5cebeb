"""Scouts are further chains, which look for likely situations that a sample's chains never reached.

Chains from random starts may all settle in one region, and then agree on a wrong answer. Scouts
start as far from there as they can. Their draws are compared with the sample, and then dropped.
"""

import numpy as np

from situspace.world.block_mcmc import block_chain
from situspace.world.diagnostics import convergence
from situspace.world.formulas import Formula, negation
from situspace.world.limits import MAX_ATOMS
from situspace.world.model import World
from situspace.world.solver import Solver

_LEAST_RANDOM_STARTS = 8  # those of the sample's own chains count
_EFFECTIVE_SIZE = 200  # of each scout
_MAX_R_HAT = 1.1  # it rests on two chains, and so is noisier than that of the whole sample


def missed_regions(
    world: World, draws: np.ndarray, size: float, kept_steps: range, rng: np.random.Generator
) -> list[str]:
    """Describe how a scout disagrees with draws of this effective size, or return [] if none does.

    Scouts run for an eighth of the steps, unless the chains are so slow that they need more.
    """
    share = np.clip(np.nan_to_num(_EFFECTIVE_SIZE * len(draws) / size), 1 / 8, 1)
    steps = range(int(kept_steps.start * share), int(kept_steps.stop * share) + 1, kept_steps.step)
    solver = Solver(world)
    strongest = sorted(world.soft, key=lambda soft: -abs(np.log(soft[1])))[:MAX_ATOMS]
    wishes: list[list[Formula]] = [
        [*world.atoms],
        [*map(negation, world.atoms)],
        [condition if factor > 1 else negation(condition) for condition, factor in strongest],
    ]
    starts = [solver.granting(wanted) for wanted in wishes]
    starts += [solver.random_situation(rng) for _ in range(_LEAST_RANDOM_STARTS - len(draws))]
    for scout in block_chain(world, rng.spawn(len(starts)), steps, starts):
        for atom, own, other in zip(world.atoms, draws[0].T, scout.T, strict=True):
            if convergence(np.stack([own[-len(other) :], other[-len(own) :]]))[0] > _MAX_R_HAT:
                return [
                    f"{atom} has the frequency {own.mean():.2f} in one, but {other.mean():.2f} in "
                    "a chain that started elsewhere"
                ]
    return []
