"""A run keeps every model and space that it has made in its store, by identity.

Snakemake deletes a rule's outputs before its job starts, so those are only copies from here.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from situspace.io.files import atomic
from situspace.store.stamps import Record, whole_result


@dataclass(frozen=True)
class ArtifactStore:
    folder: Path

    def find(self, identity: str, files: Sequence[Path]) -> Record:
        """Return the stamp of the result with these files' names, or {} if it is not here whole."""
        return whole_result([self.folder / identity / file.name for file in files], identity)

    @contextmanager
    def adding(self, identity: str) -> Iterator[Path]:
        """Yield a folder to write the result into.

        The result appears whole or not at all, and an earlier one of this identity is moved aside.
        """
        scratch, entry = self.folder / f".{identity}.{os.getpid()}.partial", self.folder / identity
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if entry.exists():
                asides = (self.folder / f"{identity}.{number}" for number in count(1))
                entry.rename(next(aside for aside in asides if not aside.exists()))
            scratch.rename(entry)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def keep(self, identity: str, files: Sequence[Path]) -> None:
        with self.adding(identity) as folder:
            for file in files:
                _copy(file, folder / file.name)

    def fetch(self, identity: str, files: Sequence[Path]) -> None:
        for file in files:
            _copy(self.folder / identity / file.name, file)


def _copy(source: Path, target: Path) -> None:
    with atomic(target) as scratch:
        shutil.copyfile(source, scratch)
