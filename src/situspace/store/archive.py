"""An archive: spaces, scores and histories without checkpoints, and what made each model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.digests import digest, file_checksum
from situspace.errors import SituspaceError, raise_all
from situspace.experiment.measures import MEASURES
from situspace.storage import read_json, read_table, write_json, write_table
from situspace.store.stamps import Record
from situspace.training.trial import MODEL_KEYS, PAPER_CONDITIONS, ModelKey

MANIFEST = "manifest.json"
_OTHER_LANGUAGE = "it was made with another world, grammar or tests.yaml"
_OTHER_SPACE = (
    "its space comes from other soft constraints, `seed`, `sampling`, `space` or `release`"
)
# Engines differ only as two seeds do, so one study may span machines.
_FREE = ("engine", "device")


@dataclass
class Archive:
    folder: Path
    evaluation: str  # the identity of the evaluated sentences and their competitors
    world_files: Record
    studies: list[Record] = field(default_factory=list)  # settings and versions; see `add_models`
    spaces: dict[str, str] = field(default_factory=dict)  # the identity of each, by name
    release_vectors: list[str] = field(default_factory=list)  # SHA-256, in place of the space
    checksums: dict[str, str] = field(default_factory=dict)
    models: dict[str, Record] = field(default_factory=dict)

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.checksums.get(name):
            raise SituspaceError(f"{path}: missing, or not as {MANIFEST} records it; restore it")
        return path

    def has_space(self, name: str) -> bool:
        return f"{name}.parquet" in self.checksums

    @property
    def tables(self) -> dict[str, str]:
        return {name: own for name, own in self.checksums.items() if name.endswith(".parquet")}

    def fits(self) -> dict[str, Record]:
        """The fitted mixed models, each under the identity of its data and options."""
        names = self.checksums.keys() - self.tables.keys()
        return {
            key: fit for name in names for key, fit in read_json(self.path(name))["fits"].items()
        }

    def replace_fits(self, fits: dict[str, Record]) -> None:
        """Those of the latest statistics take the place of any that were made from fewer models."""
        old, name = self.checksums.keys() - self.tables.keys(), f"fits_{digest(sorted(fits))}.json"
        write_json(self.folder / name, {"fits": fits})
        self.checksums = self.tables | {name: file_checksum(self.folder / name)}
        self.save()
        for superseded in old - {name}:
            (self.folder / superseded).unlink(missing_ok=True)

    def rows(self, kind: str, models: list[ModelKey]) -> dict[ModelKey, pd.DataFrame]:
        """These models' `scores`, `histories` or `measures`. Later parts override earlier ones."""
        found = {}
        for name in (name for name in self.checksums if name.startswith(f"{kind}_")):
            table = read_table(self.path(name))
            if "objective" not in table:  # format version 1
                table["objective"] = table["entities"].map(PAPER_CONDITIONS)
            for key, rows in table.groupby(MODEL_KEYS):
                own = rows.drop(columns=[*MODEL_KEYS, "entities"])
                if kind == "histories":  # whose columns go by split
                    own = own.dropna(axis=1, how="all")
                found[ModelKey(*key)] = own.reset_index(drop=True)
        return {m: found[m].drop(columns=self._superseded(m), errors="ignore") for m in models}

    def _superseded(self, model: ModelKey) -> list[str]:
        """Without checkpoints, a measure that has changed since cannot be taken again."""
        taken = self.models[str(model)]["measures"]
        return [
            c for name, m in MEASURES.items() if taken.get(name) != m.version for c in m.columns
        ]

    def require_fit(
        self, evaluation: str, spaces: Mapping[str, str], trials: Mapping[str, Record]
    ) -> None:
        for name in self.checksums:
            self.path(name)
        differences = [_OTHER_LANGUAGE] * (evaluation != self.evaluation)
        differences += [_OTHER_SPACE for n, own in spaces.items() if self.spaces.get(n, own) != own]
        for name in (name for name in trials if name in self.models):
            differences += self._differences(name, trials[name], spaces)
        raise_all(f"{self.folder}: results cannot be mixed, because {d}" for d in differences)

    def require_items(self, models: Iterable[str], items: str) -> None:
        if any(self.models[name].get("items") != items for name in models):
            raise SituspaceError(
                f"{self.folder}: its models were not measured on these `items`, and an archive has "
                "no checkpoints. Train the models here, with `--config archive=null`."
            )

    def _differences(self, name: str, here: Record, spaces: Mapping[str, str]) -> Iterator[str]:
        there, network = self.models[name]["trial"], ModelKey.parse(name).architecture
        for key in sorted((there | here).keys() - _FREE):
            old, new = there.get(key, "the default"), here.get(key, "the default")
            if old == new or old is None:  # format version 1 did not record a module's contents
                continue
            if key == "space":
                ours = all(self.spaces.get(n, own) == own for n, own in spaces.items())
                yield (
                    "it shares its spaces among the seeds by another `spaces`"
                    if ours
                    else _OTHER_SPACE
                )
            elif key == "task":
                yield _OTHER_LANGUAGE
            elif key == "module_files":
                yield f"the module of {network}, or a file that it uses, has changed"
            else:
                setting = "entity_targets" if key == "objective" else key
                yield f"`{setting}` is {old} there and {new} here, for {network}"

    def add_space(self, name: str, identity: str, vectors: pd.DataFrame) -> None:
        file = f"{name}.parquet"
        if not self.has_space(name):
            write_table(self.folder / file, vectors, identity=identity)
            self.checksums[file], self.spaces[name] = file_checksum(self.folder / file), identity
        elif not read_table(self.path(file)).equals(vectors):
            raise SituspaceError(
                f"{self.folder}: results cannot be mixed, because its {file} is not this run's. "
                f"To add to it, run with `--config archive={self.folder}`."
            )

    def add_models(
        self, models: Mapping[str, Record], made_by: Mapping[str, Record], **tables: pd.DataFrame
    ) -> None:
        """`made_by` has the settings and versions of the study that trained each model.

        Each addition is a new file, so the archive stays whole until `save`.
        """
        numbers = (name.removesuffix(".parquet").rpartition("_")[2] for name in self.tables)
        part = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
        for kind, table in tables.items():
            path = self.folder / f"{kind}_{part}.parquet"
            write_table(path, table.merge(pd.DataFrame(map(ModelKey.parse, models))))
            self.checksums[path.name] = file_checksum(path)
        for name, own in models.items():
            if made_by[name] not in self.studies:
                self.studies.append(made_by[name])
            self.models[name] = own | {"study": self.studies.index(made_by[name])}

    def save(self) -> None:
        manifest: dict[str, Any] = {k: v for k, v in vars(self).items() if k != "folder"}
        write_json(self.folder / MANIFEST, manifest | {"models": dict(sorted(self.models.items()))})
