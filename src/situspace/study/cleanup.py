"""This finds what in a run's folder belongs to other settings than those in force."""

from collections.abc import Iterator
from pathlib import Path

from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, read_stamp, whole_result
from situspace.study.definition import StudyDefinition
from situspace.study.paths import Paths
from situspace.study.stored_run import open_stored_run


def clear_for(study: StudyDefinition, record: Record) -> None:
    """Delete the results that the study would not give. Models and spaces stay in the store."""
    paths, store = study.paths, ArtifactStore(study.paths.store)
    if not (last := open_stored_run(paths)):
        return
    last.migrate(study, record)
    for marker in paths.state.glob(paths.marker("*", "*").name):  # left by a run that failed
        marker.unlink()
    wanted = {result["files"][0]: result["identity"] for result in record["results"].values()}
    for result in last.record.get("results", {}).values():
        files, identity = [paths.run / name for name in result["files"]], result["identity"]
        if result["lasting"] and whole_result(files, identity) and not store.find(identity, files):
            store.keep(identity, files)
        # A model that the study only leaves out is still what its name says.
        left_out = identity if files[0].is_relative_to(paths.run / "models") else None
        found = read_stamp(files[0]).get("identity")
        if found and found != wanted.get(result["files"][0], left_out):
            for path in (path for path in files if _is_own(path, paths)):
                path.unlink(missing_ok=True)


def _is_own(path: Path, paths: Paths) -> bool:
    """Tell a study's own file from one in the report of the study that its run was copied from."""
    folder = path.parent.resolve()
    return any(folder.is_relative_to(own.resolve()) for own in (paths.run, paths.report))


def leftovers(paths: Paths, record: Record) -> Iterator[tuple[Path, str]]:
    """Yield each path that the study in force has no use for, with what it is."""
    trials, results = record["trials"], record["results"].values()
    identities = {entry["identity"] for entry in [*trials.values(), *results]}
    for entry in sorted(paths.store.glob("*")):
        if entry.name not in identities:
            kind = "model" if (entry / "checkpoint.pt").exists() else "space"
            kind = "table of embeddings" if any(entry.glob(f"{entry.stem}.parquet")) else kind
            yield entry, f"a {kind} of other settings or code"
    converted = {Path(name).parent for result in results for name in result["files"]}
    for folder in sorted(paths.run.glob("models/*")):
        identity = read_stamp(folder / "history.parquet").get("identity")
        if folder.relative_to(paths.run) not in converted and identity not in identities:
            yield folder, "a model that the study does not have"
    states = tuple(f"{name}.{trial['lineage']}." for name, trial in trials.items())
    for path in sorted(paths.state.glob("*")):
        if not (path.name.startswith(states) or path.name.removesuffix(".json") in trials):
            yield path, "saved state of other settings"
    yield from ((path, "unused since format version 1") for path in paths.run.glob("snapshots"))
