"""This module enumerates the pool if it can, draws the samples and diagnoses the chains."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import derive_seed
from situspace.world.block_mcmc import block_chain
from situspace.world.diagnostics import diagnose, mixing_problems
from situspace.world.fitting import Sampler, fitted_world
from situspace.world.model import World
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.pool_mcmc import pool_chain
from situspace.world.sampling_settings import Sampling

log = logging.getLogger(__name__)
_SHORTER_ROUNDS = 8  # the early rounds of a fit take this fraction of the steps


@dataclass(frozen=True)
class Samples:
    method: str
    situations: pd.DataFrame  # no rows if there are too many to enumerate
    samples: pd.DataFrame
    diagnostics: pd.DataFrame


def draw_samples(
    world: World, sampling: Sampling, seed: int, imported: np.ndarray | None = None
) -> Samples:
    """Sample situations by MCMC and diagnose them. If `imported` is given, use those instead."""
    atoms = list(world.atoms)
    pool = enumerate_pool(world, sampling.pool_limit)
    if imported is None or pool is not None:
        world = fitted_world(world, pool, fitting_sampler(sampling, seed))
    if imported is None:
        method, draws = _draw(world, sampling, seed, pool)
    else:
        method, draws = "file", imported[None]
    rows = np.empty((0, len(atoms)), bool) if pool is None else pool
    probability = np.empty(0) if pool is None else exact_distribution(world, pool)
    diagnostics = diagnose(draws, world.atoms, None if pool is None else probability @ pool)
    log.info("%s\n%s", method, diagnostics.describe().loc[["min", "max"]].to_string())
    if imported is None and (problems := mixing_problems(diagnostics)):
        log.warning("The chains have not mixed: %s. Raise sampling.steps.", "; ".join(problems))
    chain, draw = np.indices(draws.shape[:2]).reshape(2, -1)
    samples = pd.DataFrame(draws.reshape(-1, len(atoms)), columns=atoms)
    return Samples(
        method,
        pd.concat(
            [pd.DataFrame(rows, columns=atoms), pd.Series(probability, name="probability")], axis=1
        ),
        pd.concat([pd.DataFrame({"chain": chain, "draw": draw}), samples], axis=1),
        diagnostics,
    )


def fitting_sampler(sampling: Sampling, seed: int) -> Sampler:
    """Return the sampler for a fit. Its last round is as long as the study's sampling."""

    def sample(world: World, number: int, last: bool) -> np.ndarray:
        rngs = np.random.default_rng(derive_seed(seed, "fit", number)).spawn(sampling.chains)
        shorter = 1 if last else _SHORTER_ROUNDS
        kept = range(sampling.burn_in // shorter, sampling.steps // shorter + 1, sampling.thin)
        return np.concatenate(block_chain(world, rngs, kept))

    return sample


def _draw(
    world: World, sampling: Sampling, seed: int, pool: np.ndarray | None
) -> tuple[str, np.ndarray]:
    """Choose the sampler, and return its name and its draws as chains × kept steps × atoms."""
    seeds = (derive_seed(seed, "samples", chain) for chain in range(sampling.chains))
    rngs = [np.random.default_rng(chain_seed) for chain_seed in seeds]
    kept = range(sampling.burn_in, sampling.steps, sampling.thin)
    if pool is not None and sampling.method != "blocks":
        fixed = sampling.fixed_atoms[0], sampling.fixed_atoms[-1]
        return "pool", pool_chain(pool, world.log_weights(pool), rngs, kept, fixed)
    if pool is None:
        cause = f"the world outgrows sampling.pool_limit ({sampling.pool_limit:,} situations)"
        if sampling.method == "pool":
            raise SituspaceError(f"sampling.method is 'pool', but {cause}; use 'auto'")
        log.warning(
            "Sampling is by block moves, and cannot be checked against exact probabilities: %s.",
            cause,
        )
    return "blocks", block_chain(world, rngs, kept)
