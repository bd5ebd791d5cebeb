"""Users read copies of the results, under names that stay the same whatever the settings."""

import filecmp
import os
import time
from collections.abc import Mapping
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.io.digests import digest
from situspace.io.files import copy_file
from situspace.workflow.plan import Plan

OWN_FOLDER = Path(".snakemake/situspace")  # a dry run leaves the run's own folder alone
MODEL_FILES = {"checkpoint.pt": "train", "history.parquet": "train", "scores.parquet": "score"}


def readable_name(plan: Plan, file: Path) -> Path:
    """A stage's folder is laid out like the run's, and its `report/` like the report's."""
    paths = plan.study.paths
    first, *rest = file.parts[len(paths.stages.parts) + 2 :]
    return paths.report.joinpath(*rest) if first == "report" else paths.run.joinpath(first, *rest)


def model_results(plan: Plan, model: str) -> dict[Path, Path]:
    """Return where a model's files are made: in its batch if that is done, and else by itself."""
    if not (batch := plan.batch_of.get(model)):
        return {}
    folders = {name: plan.folders[stage] / "batches" for name, stage in MODEL_FILES.items()}
    if plan.trials[model].structure.outputs:
        folders = {"scores.parquet": folders["scores.parquet"]}
    elif not all((folder / batch).exists() for folder in folders.values()):
        batch = plan.alone(model)
    copies = plan.study.paths.model(model)
    return {copies / name: folder / batch / model / name for name, folder in folders.items()}


def made_results(plan: Plan) -> dict[Path, Path]:
    """Return all the results that have been made, by their readable names."""
    return {copy: file for copy, file in plan.results.items() if file.exists()} | {
        plan.study.paths.model(file.parent.name) / name: file
        for name, stage in MODEL_FILES.items()
        for file in plan.folders[stage].glob(f"batches/[!.]*/*/{name}")
    }


def differing(results: Mapping[Path, Path]) -> list[Path]:
    """Return the readable names that do not hold their results."""
    return [copy for copy, file in results.items() if not _is_copy(copy, file)]


def _is_copy(copy: Path, file: Path) -> bool:
    try:
        return filecmp.cmp(copy, file)
    except FileNotFoundError:
        return False


def copy_results(results: Mapping[Path, Path]) -> None:
    for copy in differing(results):
        try:
            copy_file(results[copy], copy)
        except SituspaceError:
            if results[copy].exists():  # Otherwise Snakemake has just begun to make it again.
                raise


def notice(output: Path, outdated: bool) -> Path:
    """Return an input that is newer than this output exactly if that is out of date.

    A readable name holds no identity, and Snakemake makes no missing input for an output that
    exists. Without its own records, it would therefore keep the copy of an earlier result.
    """
    path = OWN_FOLDER / "notices" / digest(str(output))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(time.time_ns()), encoding="ascii")  # Snakemake compares the contents too.
    written = path.stat().st_mtime
    if not outdated:
        os.utime(path, (1, 1))
    elif output.exists() and output.stat().st_mtime >= written:  # as after another clock wrote it
        os.utime(output, (written - 2, written - 2))
    return path
