"""This module builds the vectors of a space from sampled situations."""

import json
import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from situspace.space.competitive import entity_bits, fidelity, train_layer
from situspace.space.design import Target
from situspace.space.selection import choose_situations
from situspace.space.settings import SpaceSettings
from situspace.world.formulas import Formula, from_smtlib
from situspace.world.model import World

log = logging.getLogger(__name__)
MIN_FIDELITY = 0.95


def build_space(
    world: World,
    samples: pd.DataFrame,
    sentences: pd.DataFrame | None,
    settings: SpaceSettings,
    seed: int,
    design: Sequence[Target] = (),
) -> tuple[pd.DataFrame, dict[str, float | None]]:
    """Return the space's vectors, and measures of how well they match the samples.

    The table has a row for each unit and a column for each atom and entity. Only a space of
    situations needs `sentences`, and it needs their `group` only with `witnesses: sentences`.
    """
    if settings.kind == "competitive":
        return competitive_space(world, samples, settings, seed)
    assert sentences is not None
    rows = samples[list(world.atoms)].to_numpy()
    witnessed: list[Formula] = [] if settings.witnesses == "none" else list(world.atoms)
    if settings.witnesses == "sentences":
        witnessed += map(from_smtlib, sentences.dropna(subset="group")["formula"].unique())
    meanings = list(map(from_smtlib, sentences.loc[sentences["consistent"], "formula"].unique()))
    # Each reading of an ambiguous sentence needs a situation of its own.
    for readings in sentences["readings"].dropna().unique() if "readings" in sentences else ():
        meanings += [from_smtlib(reading["formula"]) for reading in json.loads(readings)]
    rng = np.random.default_rng(seed)
    units = choose_situations(world, rows, settings.fixed_units, meanings, witnessed, rng, design)
    entities = world.signature.entities
    vectors = np.hstack([units, entity_bits(units, world.atoms, entities)]).astype(float)
    return pd.DataFrame(vectors, columns=[*world.atoms, *entities]), fidelity(units, rows)


def competitive_space(
    world: World, samples: pd.DataFrame, settings: SpaceSettings, seed: int
) -> tuple[pd.DataFrame, dict[str, float | None]]:
    """Train a competitive layer on the samples, and return its weights and their fidelity."""
    atoms, entities = world.atoms, world.signature.entities
    rows = samples[list(atoms)].to_numpy()
    rng = np.random.default_rng(seed)
    chosen = rows[rng.choice(len(rows), settings.samples, len(rows) < settings.samples)]
    inputs = np.hstack([chosen, entity_bits(chosen, atoms, entities)])
    weights = train_layer(inputs, settings.least_units, settings.epochs, rng)
    match = fidelity(weights[:, : len(atoms)], rows)
    log.info("Correlations with the samples' probabilities: %s", match)
    if (worst := min((r for r in match.values() if r is not None), default=1)) < MIN_FIDELITY:
        log.warning(
            "The vectors match the samples poorly (r = %.2f). Raise space.epochs, which units "
            "need to be recruited, or space.units.",
            worst,
        )
    return pd.DataFrame(weights, columns=[*atoms, *entities]), match
