"""From samples to the vectors of a space."""

import logging

import numpy as np
import pandas as pd

from situspace.space.competitive import entity_bits, fidelity, train_layer
from situspace.space.settings import SpaceSettings
from situspace.world.model import World

log = logging.getLogger(__name__)
MIN_FIDELITY = 0.95


def competitive_space(
    world: World, samples: pd.DataFrame, settings: SpaceSettings, seed: int
) -> tuple[pd.DataFrame, dict[str, float | None]]:
    """A row for each unit and a column for each atom and entity, and their match to the samples."""
    atoms, entities = world.atoms, world.signature.entities
    rows, rng = samples[list(atoms)].to_numpy(), np.random.default_rng(seed)
    chosen = rows[rng.choice(len(rows), settings.samples, len(rows) < settings.samples)]
    inputs = np.hstack([chosen, entity_bits(chosen, atoms, entities)])
    weights = train_layer(inputs, settings.units, settings.epochs, rng)
    match = fidelity(weights[:, : len(atoms)], rows)
    log.info("Correlations with the samples' probabilities: %s", match)
    if (worst := min((r for r in match.values() if r is not None), default=1)) < MIN_FIDELITY:
        log.warning(
            "The vectors match the samples poorly (r = %.2f). Raise space.epochs, which units "
            "need to be recruited, or space.units.",
            worst,
        )
    return pd.DataFrame(weights, columns=[*atoms, *entities]), match
