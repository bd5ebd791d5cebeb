"""This opens an archive of any format version for a study, and adds the study's results to it."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from situspace.analysis.learning import thinned
from situspace.errors import SituspaceError
from situspace.experiment.measures import MEASURES
from situspace.io.files import check_version, read_table, reading, write_json, write_table
from situspace.io.fingerprints import fingerprint
from situspace.store.archive import ADDITIONS, MANIFEST, Addition, Archive
from situspace.store.stamps import Record
from situspace.study.config_merge import NEW_DEFAULTS_SINCE
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.version1 import migrate_archive
from situspace.study.progress import read_progress
from situspace.study.settings import Settings, asks_for_draws
from situspace.training.trial import MODEL_KEYS, ModelKey, Trial

_CONFLICT_MARKS = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


def find_manifest(folder: str | Path) -> Path:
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
    manifest = find_manifest(folder)
    paths = [manifest, *sorted(manifest.parent.glob(ADDITIONS))]
    additions = {path.name: addition for path in paths if (addition := _read_addition(path))}
    return Archive(manifest.parent, additions, items)


def open_source_archive(study: StudyDefinition) -> Archive | None:
    return study.archive


def archived_fit(study: StudyDefinition, identity: str) -> Record | None:
    return study.archive.fits().get(identity) if study.archive else None


def archived_models(study: StudyDefinition) -> list[str]:
    """Return the names of the models that the study takes from its archive."""
    known, code = study.archive.models if study.archive else {}, fingerprint("training.fit")
    names = (name for name in map(str, study.settings.models) if name in known)
    return [name for name in names if not study.settings.retrain or known[name]["code"] == code]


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


def entity_rule(folder: str | Path) -> str | None:
    """Return the rule of the archive's models with entities, if it has any."""
    models = open_archive(folder).models
    taught = (name for name in models if ModelKey.parse(name).objective == "entities")
    return next((models[name]["trial"]["objective"] for name in taught), None)


def archived_headline(settings: Settings) -> str:
    """Return the best score of a binary space that all the study's archived models have."""
    models = open_archive(settings.archive).models if settings.archive else {}
    taken = [models[str(m)]["measures"] for m in settings.models if str(m) in models]
    for measure, score in (("correlation", "mcc"), ("truth_values", "all_right")):
        if settings.retrain or all(measure in measures for measures in taken):
            return score
    return "advantage"


def earlier_settings(archive: Archive) -> list[Record]:
    """Return the settings of the archive's models from before the present defaults."""
    stored = (made["settings"] for part in archive.additions.values() for made in part.studies)
    return [one for one in stored if one.get("format_version", 1) < NEW_DEFAULTS_SINCE]


def require_fit(archive: Archive, identities: Identities) -> None:
    trials = {name: trial.describe() for name, trial in identities.trials.items()}
    archive.require_fit(identities.evaluation, identities.spaces, trials)


def open_destination(study: StudyDefinition, identities: Identities) -> Archive:
    """Open the archive that the study would add to, and refuse one that does not fit it."""
    if study.settings.uses_released_models:
        raise SituspaceError("a study of the authors' models has no results of its own to archive")
    folder = study.paths.archive
    if not any(folder.glob("manifest*.json")) and not any(folder.glob("*.parquet")):
        return Archive(folder, {})
    require_fit(archive := open_archive(folder, identities.items), identities)
    return archive


def add_to_archive(
    study: StudyDefinition,
    scores: pd.DataFrame,
    histories: pd.DataFrame,
    measures: pd.DataFrame | None,
    provenance: Record,
    spaces: dict[str, pd.DataFrame],
    versions: dict[str, str],
    fits: dict[str, Record],
    floors: pd.DataFrame | None,
) -> None:
    """Add what the study's archive lacks. Whatever is there stays as it is."""
    identities, settings = Identities(study), study.settings
    archive = open_destination(study, identities)
    number = 1 + max((earlier.number for earlier in archive.additions.values()), default=0)
    addition = Addition(identities.evaluation, {}, spaces=identities.spaces, number=number)
    addition.release_vectors = identities.release_vectors
    addition.world_edition = study.files.edition
    for model in _new_models(study, identities, archive, provenance, versions):
        addition.add_model(*model)
    # The authors' vectors are theirs to distribute.
    new_spaces = {} if settings.release else _new_spaces(archive, spaces)
    known_fits, folder = archive.fits(), archive.folder
    fits = {identity: fit for identity, fit in fits.items() if identity not in known_fits}
    floors = pd.DataFrame(columns=["identity"]) if floors is None else floors
    floors = floors[~floors["identity"].isin(archive.baselines())]
    if not (addition.models or new_spaces or fits or len(floors)):
        return
    if not (folder / MANIFEST).exists():
        write_json(folder / MANIFEST, {})
    for name, vectors in new_spaces.items():
        write = partial(write_table, frame=vectors, identity=identities.spaces[name])
        addition.add_file(folder, f"{name}.parquet", write)
    if addition.models:
        addition.world_files = {  # without this machine's paths
            name: [("/".join(Path(path).parts[-2:]), text) for path, text in files]
            for name, files in study.files.layers.items()
        }
        addition.add_table(folder, "scores", _measured(scores, *MODEL_KEYS, "entities"))
        if len(histories):
            addition.add_table(folder, "histories", thinned(histories, settings.archive_every))
        if measures is not None:
            addition.add_table(
                folder, "measures", measures.drop(columns=["space", "exact_surprisal", "learnt"])
            )
    if len(floors):
        rows = _measured(floors, "identity", "interpreter")
        addition.add_file(folder, "baselines.parquet", partial(write_table, frame=rows))
    if fits:
        addition.add_file(folder, "fits.json", partial(write_json, content={"fits": fits}))
    addition.save(folder)


def _measured(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Leave out the columns that follow from the sentence, the space and the split."""
    measured = [c for measure in MEASURES.values() for c in measure.columns if c in scores]
    return scores[[*keys, "sentence", *measured]]


def _new_spaces(archive: Archive, spaces: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    for name, vectors in spaces.items():
        if (path := archive.space_file(name)) and not read_table(path).equals(vectors):
            raise SituspaceError(
                f"{archive.folder}: results cannot be mixed, because its {path.name} is not this "
                f"run's. To add to it, run with `--config archive={archive.folder}`."
            )
    return {name: vectors for name, vectors in spaces.items() if not archive.space_file(name)}


def _new_models(
    study: StudyDefinition,
    identities: Identities,
    archive: Archive,
    provenance: Record,
    versions: Record,
) -> Iterator[tuple[str, Record, Record]]:
    """Yield the name, facts and study of each model that the archive lacks, or has with less."""
    settings, items = study.settings, identities.items if study.items else None
    source = open_source_archive(study)
    stored: Record = settings.model_dump() | dict.fromkeys(("archive", "release", "claims"))
    stored["networks"] = {name: stored["networks"][name] for name in settings.architectures}
    for name, trial in identities.trials.items():
        if source and source.models.get(name, {}).get("code") == provenance[name]["code"]:
            facts, made_by = source.models[name], source.study_of(name)
        else:
            facts = _facts(study, trial) | provenance[name]
            made_by = {"settings": stored, "versions": versions}
        facts = {key: value for key, value in facts.items() if key != "items"}
        facts |= {"items": items} if items else {}
        compared = [
            "measures",
            *(["items"] if items else []),
            *(["code"] if settings.retrain else []),
        ]
        if any(archive.models.get(name, {}).get(key) != facts[key] for key in compared):
            yield name, facts, made_by


def _facts(study: StudyDefinition, trial: Trial) -> Record:
    progress = read_progress(study.paths, trial.key)
    timed = progress.get("identity") == trial.identity
    return {
        "identity": trial.identity,
        "trial": trial.describe(),
        "measures": {
            name: measure.version
            for name, measure in MEASURES.items()
            if name != "correlation" or study.headline == "mcc"
        },
        "cpu_seconds": round(progress["seconds"], 1) if timed else None,
    }
