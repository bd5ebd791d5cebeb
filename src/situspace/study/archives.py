"""This opens an archive of any format version, and says what a study takes from it."""

import json
import re
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.files import check_version, reading
from situspace.io.fingerprints import fingerprint
from situspace.store.archive import ADDITIONS, MANIFEST, Addition, Archive
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.version1 import migrate_archive
from situspace.study.settings import asks_for_draws
from situspace.training.trial import ModelKey

_CONFLICT_MARKS = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


def _find_manifest(folder: str | Path) -> Path:
    folder = Path(folder).expanduser()
    for path in (folder / "archive" / MANIFEST, folder / MANIFEST):
        if path.is_file():
            return path
    if any(folder.glob("scores[_.]*.parquet")):
        raise SituspaceError(f"{folder}: holds archived results, but no {MANIFEST}; restore it")
    raise SituspaceError(
        f"{folder}: not an archive, for it has no {MANIFEST}. The target `archive` writes one."
    )


def open_archive(folder: str | Path, items: str | None = None) -> Archive:
    """Open an archive of any format version. `items` is as for `Archive`."""
    manifest = _find_manifest(folder)
    paths = [manifest, *sorted(manifest.parent.glob(ADDITIONS))]
    additions = {path.name: addition for path in paths if (addition := _read_addition(path))}
    return Archive(manifest.parent, additions, items)


def archived_models(study: StudyDefinition, identities: Identities) -> set[str]:
    """Return the models that the study takes from its archive, which must fit the study."""
    if not (archive := study.archive):
        return set()
    require_fit(archive, identities)
    names = archive.models.keys() & identities.trials.keys()
    if study.settings.retrain:
        code = fingerprint("training.fit")
        names = {name for name in names if archive.models[name]["code"] == code}
    if study.items and any(archive.models[name].get("items") != identities.items for name in names):
        raise SituspaceError(
            f"{archive.folder}: its models were not measured on these `items`, and an archive has "
            "no checkpoints. Train the models here, with `--config archive=null`."
        )
    return names


def _read_addition(path: Path) -> Addition | None:
    """Return None for a manifest.json that only states the format version."""
    if _CONFLICT_MARKS.search(path.read_bytes()):
        raise SituspaceError(
            f"{path}: holds the marks of a git conflict. Delete nothing: each side may have the "
            "only copy of its models. Run `git merge --abort`, and copy the other side's archive "
            "to a folder of its own. Then add its models to yours, by running its study's target "
            "`archive` with `--config archive=THAT_FOLDER`."
        )
    with reading(path, advice="Restore it, and do not delete it: the archive's files need it."):
        record = check_version(path, json.loads(path.read_text(encoding="utf-8")))
        version = record.pop("format_version")
        if version == 1:
            return migrate_archive(record)
        return Addition(**record) if record or version == 2 else None


def archived_study(folder: str | Path) -> StudyDefinition:
    """Return a study with the world, the seeds and the splits of an archive's models."""
    archive = open_archive(folder)
    if not (models := [ModelKey.parse(name) for name in archive.models]):
        raise SituspaceError(f"{archive.folder}: has no models")
    settings = dict(archive.study_of(str(models[-1]))["settings"])
    if settings.get("frequencies"):
        raise SituspaceError(f"{archive.folder}: does not hold `frequencies`; use the study's file")
    settings["seeds"] = 1 + max(model.seed for model in models)
    if not asks_for_draws(settings["splits"]):
        settings["splits"] = sorted({model.split for model in models})
    latest = [addition for addition in archive.additions.values() if addition.models][-1]
    world = {"world_files": latest.world_files, "world_edition": latest.world_edition}
    return StudyDefinition.from_snapshot({"settings": settings, **world})


def require_fit(archive: Archive, identities: Identities) -> None:
    trials = {name: trial.describe() for name, trial in identities.trials.items()}
    archive.require_fit(identities.evaluation, identities.spaces, trials)
