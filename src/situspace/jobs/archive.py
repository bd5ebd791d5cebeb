"""Adds the study's models to its archive."""

from pathlib import Path
from typing import Any

import pandas as pd

from situspace.digests import file_checksum
from situspace.errors import SituspaceError
from situspace.storage import atomic, read_json, read_table, write_json, write_table
from situspace.study.archive import MANIFEST, MODEL_KEYS, Archive
from situspace.study.progress import read_progress
from situspace.study.release import Release
from situspace.study.settings import Model
from situspace.study.study import Study


def run(study: Study) -> None:
    settings, paths, folder = study.settings, study.paths, study.paths.archive
    if settings.uses_released_models:
        raise SituspaceError("a study of the authors' release has no results of its own to archive")
    old = Archive(folder) if (folder / MANIFEST).exists() else None
    # The authors' vectors are theirs to distribute.
    spaces = [] if settings.release else [paths.space(index) for index in settings.used_spaces]
    if old:
        _require_same_study(old, study, spaces)
    known = old.models if old else {}
    added = [model for model in settings.models if model not in known]
    checksums = dict(old.checksums) if old else {}
    for path in (path for path in spaces if path.name not in checksums):
        with atomic(folder / path.name) as scratch:
            scratch.write_bytes(path.read_bytes())
        checksums[path.name] = file_checksum(path)

    # Each addition is a new file, so the archive stays whole until the manifest is replaced.
    part = 1 + sum(name.startswith("scores_") for name in checksums)
    for kind in ("scores", "histories") if added else ():
        table = read_table(paths.table(kind)).merge(pd.DataFrame(added), on=MODEL_KEYS)
        columns = [*MODEL_KEYS, "sentence", "described", "competing"]
        path = folder / f"{kind}_{part}.parquet"
        write_table(path, table[columns] if kind == "scores" else table)
        checksums[path.name] = file_checksum(path)
    models = known | {model: _facts(study, model) for model in added}
    manifest = _snapshot(study, old) | {
        "versions": read_json(paths.run / "run.json")["versions"],
        "checksums": checksums,
        "release_vectors": Release(settings).vectors_checksum if settings.release else None,
        "models": {str(model): facts for model, facts in sorted(models.items())},
    }
    write_json(folder / MANIFEST, manifest)


def _require_same_study(old: Archive, study: Study, spaces: list[Path]) -> None:
    old.require_fit(study)
    for path in spaces:
        if old.checksums.get(path.name, file_checksum(path)) != file_checksum(path):
            raise SituspaceError(
                f"{old.folder}: results cannot be mixed, because its {path.name} is not this "
                f"run's. To add to it, run with `--config archive={old.folder}`."
            )


def _facts(study: Study, model: Model) -> dict[str, Any]:
    source = Archive(study.settings.archive).models if study.settings.archive else {}
    progress = read_progress(study.paths, model)
    return source.get(model) or {
        "engine": progress.get("engine"),
        "cpu_seconds": round(progress.get("seconds", 0), 1),
    }


def _snapshot(study: Study, old: Archive | None) -> dict[str, Any]:
    """Without this machine's paths, and with the networks that only earlier parts had."""
    settings = study.settings.model_dump() | {"archive": None, "release": None}
    if old:
        settings["networks"] = old.study.settings.model_dump()["networks"] | settings["networks"]
    layers = {
        name: [("/".join(Path(path).parts[-2:]), text) for path, text in own]
        for name, own in study.files.layers.items()
    }
    return {"settings": settings, "world_files": layers}
