"""This job builds one space from the samples, unless the run's store has it."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.space.build import build_space
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world


def run(
    study: StudyDefinition,
    seed: int,
    samples: Path,
    space: Path,
    stamp: Stamp,
    sentences: Path | None = None,
) -> None:
    store = ArtifactStore(study.paths.store)
    if not store.find(stamp.identity, [space]):
        world, table = build_world(study.files), read_table(sentences) if sentences else None
        vectors, match = build_space(world, read_table(samples), table, study.settings.space, seed)
        with store.adding(stamp.identity) as folder:
            stamp.write_table(folder / space.name, vectors, fidelity=match)
    store.fetch(stamp.identity, [space])
