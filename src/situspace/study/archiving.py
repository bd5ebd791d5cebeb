"""This adds to an archive those of a study's results that it lacks."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from situspace.analysis.learning import thinned
from situspace.errors import SituspaceError
from situspace.experiment.forms import FORM_COLUMNS
from situspace.experiment.measures import MEASURES
from situspace.experiment.world_scores import WORLD_COLUMNS
from situspace.io.files import read_table, write_json, write_table
from situspace.store.archive import Addition, Archive
from situspace.store.stamps import Record
from situspace.study.archives import open_archive, require_fit
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.progress import read_progress
from situspace.training.trial import MODEL_KEYS, ModelKey, Trial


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
    read: Callable[[str], pd.DataFrame],
    provenance: Record,
    spaces: dict[str, pd.DataFrame],
    versions: dict[str, str],
    fits: dict[str, Record],
) -> None:
    """Add what the archive lacks, and leave the rest as it is. `read` gives the run's tables."""
    identities, settings = Identities(study), study.settings
    archive = open_destination(study, identities)
    addition = Addition(identities.evaluation, {}, spaces=identities.spaces)
    addition.release_vectors = identities.release_vectors
    addition.world_edition = study.files.edition
    for model in _new_models(study, identities, archive, provenance, versions):
        addition.add_model(*model)
    tables = {}
    if addition.models:
        addition.world_files = {  # without this machine's paths
            name: [("/".join(Path(path).parts[-2:]), text) for path, text in files]
            for name, files in study.files.layers.items()
        }
        tables["scores"] = _measured(read("scores"), *MODEL_KEYS, "entities")
        if len(histories := read("histories")):
            tables["histories"] = thinned(histories, settings.archive_every)
        if study.items:
            derived = ["space", "exact_surprisal", "learnt"]
            tables["measures"] = read("measures").drop(columns=derived)
        added = pd.DataFrame(map(ModelKey.parse, addition.models))
        tables = {kind: table.merge(added) for kind, table in tables.items()}
    floors = read("floors") if settings.tested_splits else None
    if floors is not None and len(new := floors[~floors["identity"].isin(archive.baselines())]):
        tables["baselines"] = _measured(new, "identity", "interpreter")
    files = {f"{kind}.parquet": partial(write_table, frame=rows) for kind, rows in tables.items()}
    # The authors' vectors are theirs to distribute.
    for name, vectors in () if settings.release else _new_spaces(archive, spaces):
        identity = identities.spaces[name]
        files[f"{name}.parquet"] = partial(write_table, frame=vectors, identity=identity)
    known = archive.fits()
    if new_fits := {identity: fit for identity, fit in fits.items() if identity not in known}:
        files["fits.json"] = partial(write_json, content={"fits": new_fits})
    if files:
        archive.add(addition, files)


def _measured(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Leave out the columns that follow from the sentence, the space and the split."""
    measured = [c for measure in MEASURES.values() for c in measure.columns if c in scores]
    measured += [column for column in (*WORLD_COLUMNS, *FORM_COLUMNS) if column in scores]
    return scores[[*keys, "sentence", *measured]]


def _new_spaces(
    archive: Archive, spaces: dict[str, pd.DataFrame]
) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, vectors in spaces.items():
        if not (path := archive.space_file(name)):
            yield name, vectors
        elif not read_table(path).equals(vectors):
            raise SituspaceError(
                f"{archive.folder}: results cannot be mixed, because its {path.name} is not this "
                f"run's. To add to it, run with `--config archive={archive.folder}`."
            )


def _new_models(
    study: StudyDefinition,
    identities: Identities,
    archive: Archive,
    provenance: Record,
    versions: Record,
) -> Iterator[tuple[str, Record, Record]]:
    """Yield the name, facts and study of each model that the archive lacks, or has with less."""
    settings, items = study.settings, identities.items if study.items else None
    source = study.archive
    stored: Record = settings.model_dump() | dict.fromkeys(("archive", "release", "claims"))
    stored["networks"] = {name: stored["networks"][name] for name in settings.architectures}
    compared = ["measures", *["items"] * bool(items), *["code"] * settings.retrain]
    for name, trial in identities.trials.items():
        if source and source.models.get(name, {}).get("code") == provenance[name]["code"]:
            facts, made_by = source.models[name], source.study_of(name)
        else:
            facts = _facts(study, trial) | provenance[name]
            made_by = {"settings": stored, "versions": versions}
        facts = {key: value for key, value in facts.items() if key != "items"}
        facts |= {"items": items} if items else {}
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
