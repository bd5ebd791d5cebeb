"""Builds one space from the samples, unless the shelf has it."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.space.build import build_space
from situspace.space.settings import SpaceSettings
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles
from situspace.world.model import build_world


def run(
    world: WorldFiles,
    settings: SpaceSettings,
    seed: int,
    samples: Path,
    sentences: list[Path],
    space: Path,
    shelf: Path,
    stamp: Stamp,
) -> None:
    if not ArtifactStore(shelf).find(stamp.identity, [space]):
        table = read_table(sentences[0]) if sentences else None
        vectors, match = build_space(build_world(world), read_table(samples), table, settings, seed)
        with ArtifactStore(shelf).adding(stamp.identity) as folder:
            stamp.write_table(folder / space.name, vectors, fidelity=match)
    ArtifactStore(shelf).fetch(stamp.identity, [space])
