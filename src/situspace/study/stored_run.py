"""A stored run is a study's folder, with the run.json that says what its files should be."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError, suggestion
from situspace.io.files import read_json, read_table, reading
from situspace.store.stamps import Record, read_stamp, whole_result
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.version1 import migrate_record
from situspace.study.paths import RUNS, Paths
from situspace.training.trial import with_objective


class StoredRun:
    """The record of an older format is migrated in memory, so opening a run writes nothing."""

    def __init__(self, paths: Paths, record: Record) -> None:
        with reading(paths.record):
            study = StudyDefinition.from_snapshot(record)
        self.paths = Paths(paths.run, study.paths.report)
        self.study = replace(study, paths=self.paths)
        self.has_stamps = record["format_version"] > 1
        self.record = record = record if self.has_stamps else migrate_record(self.study, record)
        self.unstamped: set[Path] = record.get("unstamped", set())
        self.identities = {
            paths.trained(name)[0]: trial["identity"]  # archived models too
            for name, trial in record.get("trials", {}).items()
        } | {
            paths.run / name: result["identity"]
            for result in record.get("results", {}).values()
            for name in result["files"]
        }

    def is_current(self, path: Path) -> bool:
        """Tell whether a file was made with the settings of run.json."""
        return path in self.unstamped or bool(whole_result([path], self.identities.get(path, "")))

    def read(self, path: Path) -> pd.DataFrame:
        if not path.exists():
            raise SituspaceError(f"{path}: not computed yet; run the study's target `scores`")
        table = read_table(path)
        if not self.is_current(path):
            raise SituspaceError(
                f"{path}: not made with the settings in {self.paths.config}; run the study's "
                "target `scores` again"
            )
        return table if self.has_stamps else with_objective(table)


def open_stored_run(paths: Paths) -> StoredRun | None:
    """Open the run in a folder, whatever its format, or return None if none has been started."""
    return StoredRun(paths, read_json(paths.record)) if paths.record.is_file() else None


def require_own_folder(study: StudyDefinition, last: StoredRun | None) -> None:
    """Refuse a study that has the name of another only because their files' names are alike."""
    theirs = [Path(name) for name in last.study.named_after] if last and study.named_after else []
    ours = [Path(name) for name in study.named_after]
    if not (theirs and all(path.is_file() for path in theirs)):
        return
    if [p.read_bytes() for p in theirs] != [p.read_bytes() for p in ours if p.is_file()]:
        raise SituspaceError(
            f"{ours[-1]}: the name '{study.settings.study}' is taken: {study.paths.run} has the "
            f"results of {' and '.join(map(str, theirs))}. Give this study a name of its own with "
            "`study`, or give it that name to replace them."
        )


def started_studies() -> list[str]:
    records = sorted(RUNS.glob("*/run.json"), key=lambda path: path.stat().st_mtime)
    return [path.parent.name for path in records]


def last_run(name: str | Path) -> StoredRun:
    """Open a study as it was last run. `name` may also be the run's folder."""
    for folder in (RUNS / name, Path(name)):
        if run := open_stored_run(Paths(folder, Path())):
            return run
    raise SituspaceError(
        f"no study '{name}' has been run under {RUNS}/{suggestion(str(name), started_studies())}"
    )


def run_warnings(study: StudyDefinition, results: Iterable[Path]) -> list[str]:
    """Return the warnings about the study's files, and those in the stamps of these results."""
    stamped = (warning for path in results for warning in read_stamp(path).get("warnings", []))
    return list(dict.fromkeys([*study.notes, *stamped]))
