"""Samples and vectors can be imported from a text matrix or from the authors' release."""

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
    """Read the samples in `sampling.source`, if set, and check them against the constraints."""
    if not sampling.source:
        return None
    path = Path(sampling.source)
    impossible_atoms = _unsatisfiable_atoms(world)
    table = read_matrix(
        path, world.atoms, binary=True, impossible=impossible_atoms, names=sampling.names
    )
    samples = table.to_numpy(bool)
    columns = world.columns(samples)
    for name, clauses in world.constraints.items():
        if not (holds := evaluate(conjunction(clauses), columns)).all():
            place = f"{sampling.source}:{table.index[holds.argmin()]}"
            raise SituspaceError(f"{place}: this situation breaks the constraint '{name}'")
    return samples


def imported_vectors(world: World, settings: SpaceSettings, released: list[Path]) -> pd.DataFrame:
    """Read vectors from the release's two files if they are given, or else from `space.source`."""
    return (
        _read_released_vectors(world, *released)
        if released
        else _read_text_vectors(world, settings)
    )


def _unsatisfiable_atoms(world: World) -> set[str]:
    solver = Solver(world)
    return {atom for atom in world.atoms if not solver.satisfiable(atom)}


def _read_text_vectors(world: World, settings: SpaceSettings) -> pd.DataFrame:
    """Read vectors from a text matrix.

    An entity without a column gets the disjunction of the atoms about it.
    """
    atoms, entities = world.atoms, world.signature.entities
    path = Path(settings.source or "")
    impossible_atoms = _unsatisfiable_atoms(world)
    table = read_matrix(
        path, atoms, optional=entities, impossible=impossible_atoms, names=settings.names
    )
    derived = {
        entity: 1 - (1 - table[[a for a in atoms if entity in split_atom(a)[1]]]).prod(axis=1)
        for entity in entities
        if entity not in table
    }
    return table.join(pd.DataFrame(derived))[[*atoms, *entities]].reset_index(drop=True)


def _read_released_vectors(world: World, atom_file: Path, entity_file: Path) -> pd.DataFrame:
    """Read vectors from the release's two NumPy files, one for atoms and one for entities."""
    with reading(atom_file), np.load(atom_file, allow_pickle=False) as file:
        weights = file["weights"]
    with reading(entity_file), np.load(entity_file, allow_pickle=False) as file:
        names, vectors = file["entity_names"].tolist(), file["entity_vectors"]
    if weights.shape[1] != len(world.atoms) or set(names) != set(world.signature.entities):
        raise SituspaceError(f"{atom_file}: these are the vectors of another world")
    entities = pd.DataFrame(vectors, columns=names)[list(world.signature.entities)]
    return pd.DataFrame(weights, columns=world.atoms).join(entities).astype(float)
