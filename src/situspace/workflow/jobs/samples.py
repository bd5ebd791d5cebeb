"""This job samples the world's situations."""

from pathlib import Path

from situspace.space.imported import imported_samples
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world
from situspace.world.sampling import draw_samples


def run(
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
