"""These jobs build or import a space, and say how faithful it is to the world."""

import logging
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.files import read_metadata, read_table
from situspace.space.build import build_space
from situspace.space.design import read_distribution, statement_table, statement_warnings
from situspace.space.fidelity import fidelity_table, table_warnings
from situspace.space.imported import imported_vectors
from situspace.space.vectors import Space
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.stages import design_of
from situspace.world.model import build_world

log = logging.getLogger(__name__)


def build(
    study: StudyDefinition,
    seed: int,
    samples: Path,
    space: Path,
    stamp: Stamp,
    sentences: Path | None = None,
    situations: Path | None = None,
) -> None:
    store = ArtifactStore(study.paths.store)
    if not store.find(stamp.identity, [space]):
        if unmixed := read_metadata(samples).get("unmixed"):
            raise SituspaceError(unmixed)
        world, table = build_world(study.files), read_table(sentences) if sentences else None
        design = (
            design_of(study, world, read_distribution(world, situations, samples), table)
            if situations
            else []
        )
        settings = study.settings.space
        vectors, match = build_space(world, read_table(samples), table, settings, seed, design)
        with store.adding(stamp.identity) as folder:
            stamp.write_table(folder / space.name, vectors, fidelity=match)
    store.fetch(stamp.identity, [space])


def import_space(
    study: StudyDefinition, archived: Path | None, released: list[Path], space: Path, stamp: Stamp
) -> None:
    if archived:
        stamp.write_table(space, read_table(archived))
    else:
        world = build_world(study.files)
        stamp.write_table(space, imported_vectors(world, study.settings.space, released))


def compare(
    study: StudyDefinition,
    situations: Path,
    samples: Path,
    sentences: Path,
    spaces: list[Path],
    fidelity: Path,
    stamp: Stamp,
    probabilities: Path | None = None,
) -> None:
    world, table = build_world(study.files), read_table(sentences)
    known = read_distribution(world, situations, samples)
    opened = [Space(read_table(path)) for path in spaces]
    found = fidelity_table(world, table, opened, known.situations, known.weights)
    for warning in table_warnings(found, opened, table):
        log.warning("%s", warning)
    if probabilities:
        for warning in statement_warnings(stated := statement_table(world, known, opened)):
            log.warning("%s", warning)
        stamp.write_table(probabilities, stated)
    stamp.write_table(fidelity, found)
