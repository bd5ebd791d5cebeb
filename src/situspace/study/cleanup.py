"""What in a run's folder belongs to other settings than those in force."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from situspace.io.files import read_json
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, read_stamp, whole_result
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.version1 import Version1Run
from situspace.study.paths import Paths


def _files(paths: Paths, result: Record) -> list[Path]:
    return [paths.run / name for name in result["files"]]


def clear_for(study: StudyDefinition, record: Record) -> None:
    """Deletes the results that the study would not give. Models and spaces stay on the shelf."""
    paths = study.paths
    if not (paths.run / "run.json").is_file():
        return
    last = read_json(paths.run / "run.json")
    if last["format_version"] == 1:
        _clear_version_1(study, Version1Run(paths, last), record)
        return
    wanted = {own["files"][0]: own["identity"] for own in record["results"].values()}
    shelf = ArtifactStore(paths.store)
    for result in last["results"].values():
        files, identity = _files(paths, result), result["identity"]
        if result["lasting"] and whole_result(files, identity) and not shelf.find(identity, files):
            shelf.keep(identity, files)
        # A model that the study only leaves out is still what its name says.
        left_out = identity if files[0].is_relative_to(paths.run / "models") else None
        found = read_stamp(files[0]).get("identity")
        if found and found != wanted.get(result["files"][0], left_out):
            for path in files:
                path.unlink(missing_ok=True)


def _clear_version_1(study: StudyDefinition, old: Version1Run, record: Record) -> None:
    old.migrate()
    paths, before, now = study.paths, old.study.settings, study.settings
    same = {name: trial.identity for name, trial in old.models.items()} == record["to_train"]
    unread = {"format_version", "networks", "entity_targets"}
    if same and before.model_dump(exclude=unread) == now.model_dump(exclude=unread):
        return
    patterns = ("scores.parquet", "histories.parquet", "floors.parquet", "statistics", "page")
    for path in [paths.run / name for name in patterns]:
        remove(path)
    for name in ("tables", "figures"):
        for path in paths.report.glob(f"{name}/{name[:-1]}_*"):
            remove(path)
    remove(paths.report / "index.html")


def leftovers(paths: Paths, record: Record) -> Iterator[tuple[Path, str]]:
    """What the study in force has no use for, and what each thing is."""
    trials = record["trials"]
    identities = {own["identity"] for own in [*trials.values(), *record["results"].values()]}
    for entry in sorted(paths.store.glob("*")):
        if entry.name not in identities:
            kind = "model" if (entry / "checkpoint.pt").exists() else "space"
            yield entry, f"a {kind} of other settings or code"
    converted = {Path(name).parent for own in record["results"].values() for name in own["files"]}
    for folder in sorted(paths.run.glob("models/*")):
        identity = read_stamp(folder / "history.parquet").get("identity")
        if folder.relative_to(paths.run) not in converted and identity not in identities:
            yield folder, "a model that the study does not have"
    states = tuple(f"{name}.{own['lineage']}." for name, own in trials.items())
    for path in sorted(paths.state.glob("*")):
        if not (path.name.startswith(states) or path.name.removesuffix(".json") in trials):
            yield path, "saved state of other settings"
    yield from ((path, "unused since format version 1") for path in paths.run.glob("snapshots"))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
