"""Enumerates the pool where that is possible, draws the samples and diagnoses the chains."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.digests import derive_seed
from situspace.errors import SituspaceError
from situspace.space.matrices import read_matrix
from situspace.storage import write_table
from situspace.study.study import Study
from situspace.world.block_mcmc import block_chain
from situspace.world.diagnostics import diagnose, mixing_problems
from situspace.world.formulas import conjunction, evaluate
from situspace.world.model import World, build_world
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.pool_mcmc import pool_chain

log = logging.getLogger(__name__)


def run(study: Study) -> None:
    world, sampling = build_world(study.files), study.settings.sampling
    atoms = list(world.atoms)
    pool = enumerate_pool(world, sampling.pool_limit)
    method, draws = _draw(study, world, pool)

    situations = pd.DataFrame(
        np.empty((0, len(atoms)), bool) if pool is None else pool, columns=atoms
    )
    probability = np.empty(0) if pool is None else exact_distribution(world, pool)
    situations = pd.concat([situations, pd.Series(probability, name="probability")], axis=1)
    write_table(study.paths.table("situations"), situations, enumerated=pool is not None)

    chain, draw = np.indices(draws.shape[:2]).reshape(2, -1)
    samples = pd.DataFrame(draws.reshape(-1, len(atoms)), columns=atoms)
    samples = pd.concat([pd.DataFrame({"chain": chain, "draw": draw}), samples], axis=1)
    write_table(study.paths.table("samples"), samples, method=method)

    table = diagnose(draws, world.atoms, None if pool is None else probability @ pool)
    write_table(study.paths.table("diagnostics"), table, method=method)
    log.info("%s\n%s", method, table.describe().loc[["min", "max"]].to_string())
    if method != "file" and (problems := mixing_problems(table)):
        log.warning("The chains have not mixed: %s. Raise sampling.steps.", "; ".join(problems))


def _draw(study: Study, world: World, pool: np.ndarray | None) -> tuple[str, np.ndarray]:
    sampling = study.settings.sampling
    if sampling.source:
        return "file", _read_samples(Path(sampling.source), world)[None]
    seeds = (derive_seed(study.settings.seed, "samples", chain) for chain in range(sampling.chains))
    rngs = [np.random.default_rng(seed) for seed in seeds]
    kept = range(sampling.burn_in, sampling.steps, sampling.thin)
    if pool is not None and sampling.method != "blocks":
        fixed = sampling.fixed_atoms[0], sampling.fixed_atoms[-1]
        return "pool", pool_chain(pool, world.log_weights(pool), rngs, kept, fixed)
    if pool is None:
        cause = f"the world outgrows sampling.pool_limit ({sampling.pool_limit:,} situations)"
        if sampling.method == "pool":
            raise SituspaceError(f"sampling.method is 'pool', but {cause}; use 'auto'")
        log.warning("Sampling by block moves without a pool: %s.", cause)
    return "blocks", block_chain(world, rngs, kept)


def _read_samples(path: Path, world: World) -> np.ndarray:
    table = read_matrix(path, world.atoms, binary=True)
    samples = table.to_numpy(bool)
    columns = world.columns(samples)
    for name, clauses in world.hard.items():
        if not (holds := evaluate(conjunction(clauses), columns)).all():
            line = table.index[holds.argmin()]
            raise SituspaceError(f"{path}:{line}: this situation breaks the constraint '{name}'")
    return samples
