"""What a world's `reference/` folder says about the paper that used it."""

from pathlib import Path

from situspace.errors import SituspaceError
from situspace.study.study import Study
from situspace.world.files import find_world


def reference_file(study: Study, name: str) -> Path | None:
    try:
        path = find_world(study.settings.world) / "reference" / name
    except SituspaceError:
        return None
    return path if path.is_file() else None
