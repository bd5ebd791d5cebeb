"""Takes a space from an archive, the authors' release or a text matrix."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.space.imported import imported_vectors
from situspace.space.settings import SpaceSettings
from situspace.store.stamps import Stamp
from situspace.world.files import WorldFiles
from situspace.world.model import build_world


def run(
    world: WorldFiles,
    settings: SpaceSettings,
    archived: Path | None,
    released: list[Path],
    space: Path,
    stamp: Stamp,
) -> None:
    if archived:
        stamp.write_table(space, read_table(archived))
    else:
        stamp.write_table(space, imported_vectors(build_world(world), settings, released))
