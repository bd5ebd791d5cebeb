"""Samples the world's situations."""

from pathlib import Path

from situspace.space.imported import imported_samples
from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles
from situspace.world.model import build_world
from situspace.world.sampling import draw_samples
from situspace.world.sampling_settings import Sampling


def run(
    world: WorldFiles,
    sampling: Sampling,
    seed: int,
    situations: Path,
    samples: Path,
    diagnostics: Path,
    stamp: Stamp,
) -> None:
    built = build_world(world)
    drawn = draw_samples(built, sampling, seed, imported_samples(built, sampling))
    stamp.write_table(situations, drawn.situations, enumerated=not drawn.situations.empty)
    stamp.write_table(samples, drawn.samples, method=drawn.method)
    stamp.write_table(diagnostics, drawn.diagnostics, method=drawn.method)
