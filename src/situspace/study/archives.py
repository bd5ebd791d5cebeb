"""A study and an archive: opening one of any format version, and adding to it."""

from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.measures import MEASURES
from situspace.storage import read_json, reading
from situspace.store.archive import MANIFEST, Archive
from situspace.store.stamps import Record
from situspace.study.identities import Identities
from situspace.study.progress import read_progress
from situspace.study.study import Study
from situspace.study.version1 import migrate_archive
from situspace.training.trial import MODEL_KEYS, Trial


def find_manifest(folder: str | Path) -> Path:
    folder = Path(folder).expanduser()
    for path in (folder / "archive" / MANIFEST, folder / MANIFEST):
        if path.is_file():
            return path
    raise SituspaceError(
        f"{folder}: not an archive, for it has no {MANIFEST}. The target `archive` writes one."
    )


def open_archive(folder: str | Path) -> Archive:
    path = find_manifest(folder)
    manifest = read_json(path)
    with reading(path):
        if manifest.pop("format_version") == 1:
            return migrate_archive(path.parent, manifest)
        return Archive(path.parent, **manifest)


def entity_rule(folder: str | Path) -> str | None:
    """The rule of the archive's models with entities, if it has any."""
    path = find_manifest(folder)
    with reading(path):
        models = read_json(path)["models"]
        own = [facts for name, facts in models.items() if name.rsplit("_", 3)[1] == "entities"]
        return own[0].get("trial", {}).get("objective", "atoms") if own else None


def require_fit(archive: Archive, identities: Identities) -> None:
    trials = {name: trial.describe() for name, trial in identities.trials.items()}
    archive.require_fit(identities.evaluation, identities.spaces, trials)


def add_to_archive(
    study: Study,
    scores: pd.DataFrame,
    histories: pd.DataFrame,
    measures: pd.DataFrame | None,
    provenance: Record,
    spaces: dict[str, pd.DataFrame],
    versions: dict[str, str],
    fits: dict[str, Record],
) -> None:
    """A model that is there stays as it is, unless `retrain` has replaced it."""
    settings, folder, identities = study.settings, study.paths.archive, Identities(study)
    if settings.uses_released_models:
        raise SituspaceError("a study of the authors' models has no results of its own to archive")
    if (folder / MANIFEST).exists():
        require_fit(archive := open_archive(folder), identities)
    else:
        layers = {  # without this machine's paths
            name: [("/".join(Path(path).parts[-2:]), text) for path, text in own]
            for name, own in study.files.layers.items()
        }
        archive = Archive(folder, identities.evaluation, layers)
    if settings.release:  # the authors' vectors are theirs to distribute
        archive.release_vectors, archive.spaces = identities.release_vectors, identities.spaces
    else:
        for name, vectors in spaces.items():
            archive.add_space(name, identities.spaces[name], vectors)

    source = open_archive(settings.archive) if settings.archive else None
    stored: Record = settings.model_dump() | {"archive": None, "release": None}
    stored["networks"] = {name: stored["networks"][name] for name in settings.architectures}
    added, made_by = {}, {}
    for name, trial in identities.trials.items():
        code = provenance[name]["code"]
        if name in archive.models and not (
            settings.retrain and archive.models[name]["code"] != code
        ):
            continue
        if source and (theirs := source.models.get(name)) and theirs["code"] == code:
            added[name], made_by[name] = theirs, source.studies[theirs["study"]]
        else:
            added[name] = _facts(study, trial) | provenance[name]
            made_by[name] = {"settings": stored, "versions": versions}
        if measures is not None:
            added[name] = added[name] | {"items": identities.items}
    if added:
        measured = [c for measure in MEASURES.values() for c in measure.columns if c in scores]
        scores = scores[[*MODEL_KEYS, "entities", "sentence", *measured]]
        tables = {"scores": scores, "histories": histories}
        tables |= {} if measures is None else {"measures": measures.drop(columns="space")}
        archive.add_models(added, made_by, **tables)
    archive.save()
    if fits.keys() - archive.fits().keys():
        archive.replace_fits(fits)


def _facts(study: Study, trial: Trial) -> Record:
    progress = read_progress(study.paths, trial.key)
    timed = progress.get("identity") == trial.identity
    return {
        "identity": trial.identity,
        "trial": trial.describe(),
        "measures": {name: measure.version for name, measure in MEASURES.items()},
        "cpu_seconds": round(progress["seconds"], 1) if timed else None,
    }
