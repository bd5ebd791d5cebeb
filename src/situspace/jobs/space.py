"""Trains one competitive layer on the samples."""

import logging

import numpy as np
import pandas as pd

from situspace.digests import derive_seed
from situspace.space.competitive import entity_bits, fidelity, train_layer
from situspace.storage import read_table, write_table
from situspace.study.study import Study
from situspace.world.model import build_world

log = logging.getLogger(__name__)
MIN_FIDELITY = 0.95


def run(study: Study, name: str) -> None:
    signature, settings = build_world(study.files).signature, study.settings.space
    atoms, entities = signature.atoms, signature.entities
    samples = read_table(study.paths.table("samples"))[list(atoms)].to_numpy()
    rng = np.random.default_rng(derive_seed(study.settings.seed, name))
    chosen = samples[rng.choice(len(samples), settings.samples, len(samples) < settings.samples)]
    inputs = np.hstack([chosen, entity_bits(chosen, atoms, entities)])
    weights = train_layer(inputs, settings.units, settings.epochs, rng)
    match = fidelity(weights[:, : len(atoms)], samples)
    log.info("Correlations with the samples' probabilities: %s", match)
    if (worst := min((r for r in match.values() if r is not None), default=1)) < MIN_FIDELITY:
        log.warning(
            "The vectors match the samples poorly (r = %.2f). Raise space.epochs, which units "
            "need to be recruited, or space.units.",
            worst,
        )
    table = pd.DataFrame(weights, columns=[*atoms, *entities])
    write_table(study.paths.table(name), table, fidelity=match)
