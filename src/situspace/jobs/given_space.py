"""Takes a space from an archive, the authors' release or a text matrix."""

from pathlib import Path

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.space.matrices import read_matrix
from situspace.storage import atomic, reading, write_table
from situspace.study.archive import Archive
from situspace.study.release import Release
from situspace.study.study import Study
from situspace.world.formulas import split_atom
from situspace.world.model import build_world
from situspace.world.signature import Signature


def run(study: Study, name: str) -> None:
    settings, path = study.settings, study.paths.table(name)
    if settings.archive and not settings.release:
        with atomic(path) as scratch:
            scratch.write_bytes(Archive(settings.archive).path(path.name).read_bytes())
        return
    signature = build_world(study.files).signature
    if settings.release:
        write_table(path, _released(Release(settings), signature))
    else:
        write_table(path, _from_matrix(Path(settings.space.source or ""), signature))


def _released(release: Release, signature: Signature) -> pd.DataFrame:
    with reading(release.atom_vectors), np.load(release.atom_vectors, allow_pickle=False) as file:
        weights = file["weights"]
    with (
        reading(release.entity_vectors),
        np.load(release.entity_vectors, allow_pickle=False) as file,
    ):
        names, vectors = file["entity_names"].tolist(), file["entity_vectors"]
    if weights.shape[1] != len(signature.atoms) or set(names) != set(signature.entities):
        raise SituspaceError(f"{release.atom_vectors}: these are the vectors of another world")
    entities = pd.DataFrame(vectors, columns=names)[list(signature.entities)]
    return pd.DataFrame(weights, columns=signature.atoms).join(entities).astype(float)


def _from_matrix(path: Path, signature: Signature) -> pd.DataFrame:
    table = read_matrix(path, signature.atoms, optional=signature.entities)
    # An entity without a column is present where some atom about it holds.
    derived = {
        entity: 1
        - (1 - table[[a for a in signature.atoms if entity in split_atom(a)[1]]]).prod(axis=1)
        for entity in signature.entities
        if entity not in table
    }
    return table.join(pd.DataFrame(derived))[[*signature.atoms, *signature.entities]]
