"""An archive: a study's settings, spaces, scores and histories, compact and without checkpoints."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.digests import file_checksum
from situspace.errors import SituspaceError, raise_all
from situspace.storage import read_json, read_table, reading
from situspace.study.recipes import Recipes
from situspace.study.release import Release
from situspace.study.settings import Model
from situspace.study.study import Study

MANIFEST = "manifest.json"
MODEL_KEYS = list(Model._fields)


class Archive:
    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder).expanduser()
        self.folder = folder / "archive" if (folder / "archive" / MANIFEST).is_file() else folder
        manifest = self.folder / MANIFEST
        if not manifest.is_file():
            raise SituspaceError(
                f"{self.folder}: not an archive, for it has no {MANIFEST}. The target `archive` "
                "writes one."
            )
        self.study = Study.from_snapshot(manifest)
        record = read_json(manifest)
        with reading(manifest):
            self.checksums: dict[str, str] = record["checksums"]
            self.vectors: str | None = record.get("release_vectors")
            self.models: dict[Model, dict[str, Any]] = {
                Model.parse(name): facts for name, facts in record["models"].items()
            }

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.checksums.get(name):
            raise SituspaceError(f"{path}: missing, or not as {MANIFEST} records it; restore it")
        return path

    def rows(self, kind: str, models: list[Model]) -> pd.DataFrame:
        """These models' `scores` or `histories`."""
        parts = [name for name in self.checksums if name.startswith(f"{kind}_")]
        table = pd.concat(read_table(self.path(name)) for name in parts)
        return table.merge(pd.DataFrame(models), on=MODEL_KEYS)

    def require_fit(self, study: Study) -> None:
        for name in self.checksums:
            self.path(name)
        raise_all(
            f"{self.folder}: results cannot be mixed, because {difference}"
            for difference in self._differences(study)
        )

    def _differences(self, study: Study) -> Iterator[str]:
        old, new = self.study.settings, study.settings
        theirs, ours = Recipes(self.study), Recipes(study)
        if theirs.competitors != ours.competitors:
            yield "it was made with another world, grammar or tests.yaml"
        elif theirs.space != ours.space:
            yield "its space comes from other soft constraints, `seed`, `sampling` or `space`"
        if any(old.space_of(model) != new.space_of(model) for model in self.models):
            yield f"`spaces` is {old.spaces} there and {new.spaces} here"
        for model in (model for model in new.models if model in self.models):
            if theirs.entity_targets(model) != ours.entity_targets(model):
                there_rule, here_rule = old.entity_rule_of(model), new.entity_rule_of(model)
                yield (
                    "its world has other `pooled_roles`"
                    if there_rule == here_rule
                    else f"`entity_targets` is {there_rule} there and {here_rule} here"
                )
        if self.vectors != (Release(new).vectors_checksum if new.release else None):
            yield "its vectors and this study's are not both from the same `release`"
        archived = {model.architecture for model in self.models}
        for name in (name for name in new.networks if name in archived):
            there, here = old.training_of(name), new.training_of(name)
            for key in (key for key in here if here[key] != there[key]):
                owner = f"networks.{name}." if key in type(new.networks[name]).model_fields else ""
                yield f"`{owner}{key}` is {there[key]} there and {here[key]} here"
