"""An export replaces only the files that an earlier one wrote, and that nobody has changed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import file_checksum
from situspace.io.files import read_json, write_json


def _checksums(paths: Collection[Path]) -> dict[Path, str]:
    return {path: file_checksum(path) for path in paths if path.is_file()}


@contextmanager
def exporting(folder: Path, kind: str, paths: Collection[Path]) -> Iterator[None]:
    """Guard the writing of these files into a folder, where a hidden file records their checksums.

    The other files of the last export of this kind stay, unless one that they go with has changed.
    """
    record = folder / f".{kind}.json"
    listed = read_json(record).get("checksums", {}) if record.is_file() else {}
    found = _checksums([folder / name for name in listed if _is_inside(Path(name))])
    ours = {p: sha for p, sha in found.items() if listed[p.relative_to(folder).as_posix()] == sha}
    dropped = {path.parent for path in found} - {path.parent for path in paths} - {folder}
    for path in [*paths, *(path for part in sorted(dropped) for path in part.iterdir())]:
        if path.exists() and path not in ours:
            raise SituspaceError(
                f"{path}: is in the export's way, and may be your own work, so nothing was "
                "written. Move it away, or export to a new folder."
            )
    try:
        yield
        if _checksums(ours) != ours:
            for path in ours.keys() - paths:
                path.unlink()
            for part in dropped:
                part.rmdir()
    finally:  # an export that broke off must not block the next
        if written := _checksums({*ours, *paths}):
            names = {path.relative_to(folder).as_posix(): written[path] for path in sorted(written)}
            write_json(record, {"checksums": names})


def _is_inside(name: Path) -> bool:
    return not name.is_absolute() and ".." not in name.parts
