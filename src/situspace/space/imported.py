"""Samples and vectors that come from elsewhere: a text matrix, or the authors' release."""

from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.files import reading
from situspace.space.matrices import read_matrix
from situspace.space.settings import SpaceSettings
from situspace.world.formulas import conjunction, evaluate, split_atom
from situspace.world.model import World
from situspace.world.sampling_settings import Sampling
from situspace.world.solver import Solver


def imported_samples(world: World, sampling: Sampling) -> np.ndarray | None:
    if not sampling.source:
        return None
    path, never = Path(sampling.source), _impossible(world)
    table = read_matrix(path, world.atoms, binary=True, impossible=never, names=sampling.names)
    samples = table.to_numpy(bool)
    columns = world.columns(samples)
    for name, clauses in world.hard.items():
        if not (holds := evaluate(conjunction(clauses), columns)).all():
            place = f"{sampling.source}:{table.index[holds.argmin()]}"
            raise SituspaceError(f"{place}: this situation breaks the constraint '{name}'")
    return samples


def imported_vectors(world: World, settings: SpaceSettings, released: list[Path]) -> pd.DataFrame:
    """From the release's two files if they are given, and else from `space.source`."""
    return _released(world, *released) if released else _matrix(world, settings)


def _impossible(world: World) -> set[str]:
    solver = Solver(world)
    return {atom for atom in world.atoms if not solver.satisfiable(atom)}


def _matrix(world: World, settings: SpaceSettings) -> pd.DataFrame:
    """An entity without a column is present where some atom about it holds."""
    atoms, entities = world.atoms, world.signature.entities
    path, never = Path(settings.source or ""), _impossible(world)
    table = read_matrix(path, atoms, optional=entities, impossible=never, names=settings.names)
    derived = {
        entity: 1 - (1 - table[[a for a in atoms if entity in split_atom(a)[1]]]).prod(axis=1)
        for entity in entities
        if entity not in table
    }
    return table.join(pd.DataFrame(derived))[[*atoms, *entities]].reset_index(drop=True)


def _released(world: World, atom_file: Path, entity_file: Path) -> pd.DataFrame:
    with reading(atom_file), np.load(atom_file, allow_pickle=False) as file:
        weights = file["weights"]
    with reading(entity_file), np.load(entity_file, allow_pickle=False) as file:
        names, vectors = file["entity_names"].tolist(), file["entity_vectors"]
    if weights.shape[1] != len(world.atoms) or set(names) != set(world.signature.entities):
        raise SituspaceError(f"{atom_file}: these are the vectors of another world")
    entities = pd.DataFrame(vectors, columns=names)[list(world.signature.entities)]
    return pd.DataFrame(weights, columns=world.atoms).join(entities).astype(float)
