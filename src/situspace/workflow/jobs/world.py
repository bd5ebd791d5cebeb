"""These jobs ground a world's constraints, and sample its situations."""

import logging
from pathlib import Path

from situspace.space.imported import imported_samples
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.paths import space_name
from situspace.world.model import build_world
from situspace.world.sampling import UnmixedError, draw_samples
from situspace.world.solver import Solver

log = logging.getLogger(__name__)


def ground(study: StudyDefinition, constraints: Path, stamp: Stamp) -> None:
    world = build_world(study.files)
    Solver(world).require_consistent()
    stamp.write_smtlib(constraints, world.to_smtlib())


def sample(
    study: StudyDefinition,
    situations: Path,
    samples: Path,
    diagnostics: Path,
    stamp: Stamp,
) -> None:
    world, sampling = build_world(study.files), study.settings.sampling
    imported, unmixed = imported_samples(world, sampling), None
    try:
        drawn = draw_samples(world, sampling, study.settings.seed, imported)
    except UnmixedError as error:
        # Stored results still open, but `spaces.build` makes no new space from these samples.
        if not _has_all_spaces(study):
            raise
        drawn, unmixed = error.samples, str(error)
        log.warning("The stored spaces may not have the world's probabilities. %s", error)
    stamp.write_table(situations, drawn.situations, enumerated=not drawn.situations.empty)
    stamp.write_table(samples, drawn.samples, method=drawn.method, unmixed=unmixed)
    stamp.write_table(diagnostics, drawn.diagnostics, method=drawn.method)


def _has_all_spaces(study: StudyDefinition) -> bool:
    """Tell whether each of the study's spaces is in its archive, or in the store of its run."""
    archive, store = open_source_archive(study), ArtifactStore(study.paths.store)
    identities = Identities(study)
    return all(
        (archive and archive.space_file(space_name(index)))
        or store.find(identities.space(index), [study.paths.space(index)])
        for index in study.settings.used_spaces
    )
