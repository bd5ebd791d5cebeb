"""A stamp says what made a result, and is written into the result's own file.

Parquet and JSON files hold their stamp. A checkpoint is *attached* to its history, by its checksum.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import file_checksum
from situspace.io.files import NewerFormatError, read_json, read_metadata, write_json, write_table

Record = dict[str, Any]


@dataclass(frozen=True)
class Stamp:
    identity: str  # a digest of the settings, the inputs' identities and the components' versions
    warnings: list[str] = field(default_factory=list)  # those that the job has given so far

    def _record(self, attached: Iterable[Path] = ()) -> Record:
        checksums = {file.name: file_checksum(file) for file in attached}
        warnings = list(dict.fromkeys(self.warnings))
        return {"identity": self.identity, "attached": checksums, "warnings": warnings}

    def write_table(
        self, path: Path, frame: pd.DataFrame, attached: Iterable[Path] = (), **metadata: Any
    ) -> None:
        write_table(path, frame, **self._record(attached), **metadata)

    def write_json(self, path: Path, content: Record) -> None:
        write_json(path, self._record() | content)


def read_stamp(path: Path) -> Record:
    """Return a file's stamp, or {} if the file is missing, damaged or unstamped."""
    try:
        record = (read_json if path.suffix == ".json" else read_metadata)(path)
    except NewerFormatError:
        raise
    except SituspaceError:
        return {}
    return record if "identity" in record else {}


def whole_result(files: Sequence[Path], identity: str) -> Record:
    """Return the first file's stamp, if these files are one undamaged result of this identity."""
    if (stamp := read_stamp(files[0])).get("identity") != identity:
        return {}
    attached = {files[0].parent / name: checksum for name, checksum in stamp["attached"].items()}
    whole = all(file.is_file() and file_checksum(file) == it for file, it in attached.items())
    return stamp if whole else {}
