"""A stamp says what made a result, and is written into the result's own file.

Parquet, JSON and SMT-LIB files hold their stamp. A file that cannot, such as a CSV, is *attached*
to one that does, by its checksum.
"""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.digests import file_checksum
from situspace.io.files import (
    NewerFormatError,
    read_json,
    read_metadata,
    reading,
    write_json,
    write_table,
    write_text,
)

Record = dict[str, Any]
_SMT_COMMENT = "; stamp "


@dataclass(frozen=True)
class Stamp:
    identity: str  # a digest of the settings, the inputs' identities and the components' versions
    code: str  # a digest of the source that ran
    inputs: tuple[Path, ...] = ()
    warnings: list[str] = field(default_factory=list)  # those that the job has given so far

    def _record(self, path: Path, attached: Iterable[Path]) -> Record:
        def checksums(files: Iterable[Path]) -> dict[str, str]:
            return {os.path.relpath(file, path.parent): file_checksum(file) for file in files}

        files = {"inputs": checksums(self.inputs), "attached": checksums(attached)}
        warnings = {"warnings": list(dict.fromkeys(self.warnings))} if self.warnings else {}
        return {"identity": self.identity, "code": self.code, **files, **warnings}

    def write_table(
        self, path: Path, frame: pd.DataFrame, attached: Iterable[Path] = (), **metadata: Any
    ) -> None:
        write_table(path, frame, **self._record(path, attached), **metadata)

    def write_json(self, path: Path, content: Record, attached: Iterable[Path] = ()) -> None:
        write_json(path, self._record(path, attached) | content)

    def write_smtlib(self, path: Path, text: str) -> None:
        write_text(path, f"{text}{_SMT_COMMENT}{json.dumps(self._record(path, ()))}\n")


def holds_stamp(path: Path) -> bool:
    return path.suffix in (".parquet", ".json", ".smt2")


def read_stamp(path: Path) -> Record:
    """Return a file's stamp, or {} if the file is missing, damaged or unstamped."""
    try:
        if path.suffix == ".smt2":
            with reading(path):
                record = json.loads(path.read_text(encoding="utf-8").rpartition(_SMT_COMMENT)[2])
        else:
            record = (read_json if path.suffix == ".json" else read_metadata)(path)
    except NewerFormatError:
        raise
    except SituspaceError:
        return {}
    return record if "identity" in record else {}


def named_files(path: Path, record: Record, kind: str) -> dict[Path, str]:
    """Return the stamp's `inputs` or `attached` files, each with the checksum that it had."""
    return {Path(os.path.normpath(path.parent / name)): sha for name, sha in record[kind].items()}


def whole_result(files: Sequence[Path], identity: str) -> Record:
    """Return the first file's stamp, if these files are one undamaged result of this identity."""
    records = {path: read_stamp(path) for path in files if holds_stamp(path)}
    if any(record.get("identity") != identity for record in records.values()):
        return {}
    for path, record in records.items():
        for file, checksum in named_files(path, record, "attached").items():
            if not file.is_file() or file_checksum(file) != checksum:
                return {}
    return next(iter(records.values()))
