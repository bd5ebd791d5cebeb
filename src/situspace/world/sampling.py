"""This module enumerates the pool if it can, draws the samples and checks that they are sound."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import derive_seed
from situspace.world.block_mcmc import block_chain
from situspace.world.diagnostics import MAX_ERROR, diagnose, mixing_problems
from situspace.world.fitting import Sampler, fitted_world
from situspace.world.model import World
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.pool_mcmc import pool_chain
from situspace.world.sampling_settings import Sampling
from situspace.world.scouts import missed_regions

log = logging.getLogger(__name__)
_SHORTER_ROUNDS = 8  # the early rounds of a fit take this fraction of the steps
_LONGER = "raise `sampling.steps` and `sampling.burn_in`"


@dataclass(frozen=True)
class Samples:
    method: str
    situations: pd.DataFrame  # no rows if there are too many to enumerate
    samples: pd.DataFrame
    diagnostics: pd.DataFrame


class UnmixedError(SituspaceError):
    """The chains have not mixed. The error carries their samples, which nothing new may rest on."""

    def __init__(self, message: str, samples: Samples) -> None:
        super().__init__(message)
        self.samples = samples


def draw_samples(
    world: World, sampling: Sampling, seed: int, imported: np.ndarray | None = None
) -> Samples:
    """Sample situations, and refuse chains that have not mixed. `imported` ones are just taken."""
    atoms, fitted = list(world.atoms), world
    pool = enumerate_pool(world, sampling.pool_limit)
    problems: list[str] = []
    if imported is None or pool is not None:
        fitted = fitted_world(world, pool, _fitting_sampler(sampling, seed, problems))
    if imported is None:
        method, draws = _draw(fitted, sampling, seed, pool)
    else:
        method, draws = "file", imported[None]
    rows = np.empty((0, len(atoms)), bool) if pool is None else pool
    probability = np.empty(0) if pool is None else exact_distribution(fitted, pool)
    diagnostics = diagnose(draws, world.atoms, None if pool is None else probability @ pool)
    log.info("%s\n%s", method, diagnostics.drop(columns="atom").agg(["min", "max"]))
    chain, draw = np.indices(draws.shape[:2]).reshape(2, -1)
    samples = pd.DataFrame(draws.reshape(-1, len(atoms)), columns=atoms)
    drawn = Samples(
        method,
        pd.concat(
            [pd.DataFrame(rows, columns=atoms), pd.Series(probability, name="probability")], axis=1
        ),
        pd.concat([pd.DataFrame({"chain": chain, "draw": draw}), samples], axis=1),
        diagnostics,
    )
    if method in ("exact", "file"):
        return drawn
    problems = mixing_problems(diagnostics) or problems
    if pool is None and not problems:
        rng = np.random.default_rng(derive_seed(seed, "scouts"))
        size = diagnostics["effective_size"].min()
        problems = missed_regions(fitted, draws, size, sampling.kept_steps, rng)
        problems = problems or list(_missed_statements(world, samples.to_numpy()))[:1]
    if problems:
        message = (
            f"the chains have not mixed, or are too short: {'; '.join(problems)}. {_remedy(pool)}"
        )
        raise UnmixedError(f"{world.document.name}: {message}", drawn)
    return drawn


def _remedy(pool: np.ndarray | None) -> str:
    if pool is not None:
        return (
            "This world can be drawn without chains: set `sampling: {exact: true, method: auto}`. "
            f"To keep the chains, {_LONGER}."
        )
    return (
        f"In the study, {_LONGER}, or raise `sampling.pool_limit` until the world is enumerated. "
        "If neither helps, unlikely situations cut the likely ones off from each other: bring the "
        "soft factors nearer to 1, or use fewer entities."
    )


def _missed_statements(world: World, samples: np.ndarray) -> Iterator[str]:
    """Describe each stated probability that the samples of a fitted world do not have."""
    columns, weights = world.columns(samples), np.ones(len(samples))
    for statement in world.statements:
        measured = statement.measured(columns, weights)
        # A rare event could otherwise be missing altogether.
        rarity = min(statement.value, 1 - statement.value)
        tolerance = min(MAX_ERROR, rarity / 2) if rarity > 0 else MAX_ERROR
        if not statement.error(measured) <= tolerance:
            yield f"they give {measured:.3g} for {statement.text}"


def _fitting_sampler(sampling: Sampling, seed: int, problems: list[str]) -> Sampler:
    """Return the sampler for a fit. Its last round has the full length, and adds its `problems`."""

    def sample(world: World, number: int, last: bool) -> np.ndarray:
        rngs = np.random.default_rng(derive_seed(seed, "fit", number)).spawn(sampling.chains)
        shorter = 1 if last else _SHORTER_ROUNDS
        kept = range(sampling.burn_in // shorter, sampling.steps // shorter + 1, sampling.thin)
        draws = block_chain(world, rngs, kept)
        if last:
            found = mixing_problems(diagnose(draws, world.atoms, None))
            problems.extend(f"in the fit of the probabilities, {problem}" for problem in found)
        return np.concatenate(draws)

    return sample


def _draw(
    world: World, sampling: Sampling, seed: int, pool: np.ndarray | None
) -> tuple[str, np.ndarray]:
    """Choose the sampler, and return its name and its draws as chains × kept steps × atoms."""
    seeds = (derive_seed(seed, "samples", chain) for chain in range(sampling.chains))
    rngs, kept = [np.random.default_rng(chain_seed) for chain_seed in seeds], sampling.kept_steps
    if pool is None and sampling.method == "pool":
        raise SituspaceError(
            "sampling.method is 'pool', but the world outgrows sampling.pool_limit "
            f"({sampling.pool_limit:,} situations); use 'auto'"
        )
    if pool is None or sampling.method == "blocks":
        return "blocks", block_chain(world, rngs, kept)
    if sampling.exact and sampling.method == "auto":
        weights = exact_distribution(world, pool)
        return "exact", np.stack([rng.choice(pool, len(kept), p=weights) for rng in rngs])
    fixed = sampling.fixed_atoms[0], sampling.fixed_atoms[-1]
    return "pool", pool_chain(pool, world.log_weights(pool), rngs, kept, fixed)
