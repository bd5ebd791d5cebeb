"""This job takes a space from an archive, the authors' release or a text matrix."""

from pathlib import Path

from situspace.io.files import read_table
from situspace.space.imported import imported_vectors
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world


def run(
    study: StudyDefinition, archived: Path | None, released: list[Path], space: Path, stamp: Stamp
) -> None:
    if archived:
        stamp.write_table(space, read_table(archived))
    else:
        world = build_world(study.files)
        stamp.write_table(space, imported_vectors(world, study.settings.space, released))
