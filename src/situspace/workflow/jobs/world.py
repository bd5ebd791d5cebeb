"""These jobs ground a world's constraints, and sample its situations."""

from pathlib import Path

from situspace.space.imported import imported_samples
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world
from situspace.world.sampling import draw_samples
from situspace.world.solver import Solver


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
    drawn = draw_samples(world, sampling, study.settings.seed, imported_samples(world, sampling))
    stamp.write_table(situations, drawn.situations, enumerated=not drawn.situations.empty)
    stamp.write_table(samples, drawn.samples, method=drawn.method)
    stamp.write_table(diagnostics, drawn.diagnostics, method=drawn.method)
