"""Tables about a world that take seconds to make are kept in the user's cache folder."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import digest, file_checksum
from situspace.io.files import read_table, write_table
from situspace.io.locations import PACKAGE, cache_folder
from situspace.world.files import WorldFiles

_PACKAGES = ("io", "world", "language", "space", "experiment", "study", "api")


@cache
def _source_checksums() -> list[str]:
    """Identify the source by checksums, which take a tenth of the time of a fingerprint."""
    files = (path for name in _PACKAGES for path in sorted((PACKAGE / name).glob("*.py")))
    return [file_checksum(path) for path in files]


def cached_table(
    name: str, files: WorldFiles, settings: object, make: Callable[[], pd.DataFrame]
) -> pd.DataFrame:
    """Read the table of this world and these settings from the cache, or make it and add it."""
    texts = [[text for _, text in layers] for layers in files.layers.values()]
    identity = digest(texts, files.edition, settings, _source_checksums())
    path = cache_folder() / "worlds" / identity / f"{name}.parquet"
    with suppress(SituspaceError):
        return read_table(path)
    table = make()
    # If the cache cannot be written, the table is still good.
    with suppress(SituspaceError, OSError):
        write_table(path, table)
    return table
