"""This finds what in a run's folder belongs to other settings than those in force."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

import yaml

from situspace.io.digests import file_checksum
from situspace.io.files import FORMAT_VERSION, copy_file, remove, write_json, write_text
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, read_stamp
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.version1 import migrate_files
from situspace.study.paths import Paths
from situspace.study.stored_run import StoredRun, open_stored_run


def begin_run(
    study: StudyDefinition, record: Record, stages: Collection[Path], batches: Collection[str]
) -> None:
    """Delete the results that the study would not give, and record it as the one in force."""
    paths = study.paths
    if last := open_stored_run(paths):
        if not last.has_stamps:
            migrate_files(last.study, last.record)
        _clear_copies(last, paths, record)
    for folder in [folder for folder in paths.stages.glob("*/*") if folder not in stages]:
        remove(folder)
    for folder in [it for it in paths.stages.glob("*/*/batches/[!.]*") if it.name not in batches]:
        remove(folder)
    settings = study.settings.model_dump() | {"format_version": FORMAT_VERSION}
    write_text(paths.config, yaml.safe_dump(settings, sort_keys=False, allow_unicode=True))
    write_json(paths.record, study.snapshot() | record)


def _clear_copies(last: StoredRun, paths: Paths, record: Record) -> None:
    """Delete the readable files of other settings. What took training to make goes to the store."""
    store = ArtifactStore(paths.store)
    wanted = {name: it["identity"] for it in record["results"].values() for name in it["files"]}
    results = last.record.get("results", {}).values()
    for result in (result for result in results if result["lasting"]):
        store.adopt(result["identity"], [paths.run / name for name in result["files"]])
    # Tables are kept too if their weights were deleted, or if an upgrade may be all that changed.
    weights = (
        paths.store / it / "checkpoint.pt" for it in last.record.get("to_train", {}).values()
    )
    keeps_tables = "plan" not in last.record or not all(path.exists() for path in weights)
    aside = paths.store / f"tables_{file_checksum(paths.record)[:16]}"
    for identity, name in ((it["identity"], name) for it in results for name in it["files"]):
        path = Path(os.path.normpath(paths.run / name))  # `..` must not follow a link
        # A model that the study only leaves out is still what its name says.
        left_out = identity if name.startswith("models/") else None
        if identity != wanted.get(name, left_out) and path.exists() and _is_own(path, paths):
            if keeps_tables and not name.startswith(("..", "models/", "page/")):
                copy_file(path, aside / name)
            path.unlink()


def _is_own(path: Path, paths: Paths) -> bool:
    """Tell a study's own file from one in the report of the study that its run was copied from."""
    folder = path.parent.resolve()
    return any(folder.is_relative_to(own.resolve()) for own in (paths.run, paths.report))


def leftovers(paths: Paths, record: Record) -> Iterator[tuple[Path, str]]:
    """Yield each path that the study in force has no use for, with what it is."""
    trials, results = record["trials"], record["results"].values()
    identities = {entry["identity"] for entry in [*trials.values(), *results]}
    for entry in sorted(paths.store.glob("*")):
        if entry.name not in identities and entry.name != "fits":
            kind = "model" if (entry / "checkpoint.pt").exists() else "result"
            kind = "space" if any(entry.glob("space*")) else kind
            kind = "table of embeddings" if any(entry.glob(f"{entry.stem}.parquet")) else kind
            yield entry, f"a {kind} of other settings or code"
    named = {Path(name).parent for result in results for name in result["files"]}
    for folder in sorted(paths.run.glob("models/*")):
        identity = read_stamp(folder / "history.parquet").get("identity")
        if folder.relative_to(paths.run) not in named and identity not in identities:
            yield folder, "a model that the study does not have"
    states = tuple(f"{name}.{trial['lineage']}." for name, trial in trials.items())
    for path in sorted(paths.state.glob("*")):
        if not (path.name.startswith(states) or path.name.removesuffix(".json") in trials):
            yield path, "saved state of other settings"
    for name in ("snapshots", "benchmarks"):
        yield from ((path, "unused since an earlier release") for path in paths.run.glob(name))
