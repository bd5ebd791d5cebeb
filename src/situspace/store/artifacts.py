"""A run keeps every model and space that it has made in its store, by identity.

Snakemake deletes a rule's outputs before its job starts, so those are only copies from here.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from situspace.io.files import atomic_folder, copy_file
from situspace.store.stamps import Record, whole_result


@dataclass(frozen=True)
class ArtifactStore:
    folder: Path

    def find(self, identity: str, files: Sequence[Path]) -> Record:
        """Return the stamp of the result with these files' names, or {} if it is not here whole."""
        return whole_result([self.folder / identity / file.name for file in files], identity)

    @contextmanager
    def adding(self, identity: str) -> Iterator[Path]:
        """Yield a folder for the result. An earlier result of this identity is moved aside."""
        with atomic_folder(entry := self.folder / identity) as scratch:
            yield scratch
            if entry.exists():
                asides = (self.folder / f"{identity}.{number}" for number in count(1))
                entry.rename(next(aside for aside in asides if not aside.exists()))

    def keep(self, identity: str, files: Sequence[Path]) -> None:
        with self.adding(identity) as folder:
            for file in files:
                copy_file(file, folder / file.name)

    def adopt(self, identity: str, files: Sequence[Path]) -> None:
        """Keep these files, if they are a whole result of this identity that the store lacks."""
        if not self.find(identity, files) and whole_result(files, identity):
            self.keep(identity, files)

    def fetch(self, identity: str, files: Sequence[Path]) -> None:
        for file in files:
            copy_file(self.folder / identity / file.name, file)
