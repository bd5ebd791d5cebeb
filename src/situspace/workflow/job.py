"""A job calls one function of jobs/, with the files that its rule names.

Its command is `python -m situspace.workflow.jobs PLAN LOG FUNCTION … --input … --output …`.
"""

import fcntl
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from tempfile import gettempdir
from typing import Any

import pandas as pd

from situspace.errors import SituspaceError
from situspace.experiment.situations import Situations
from situspace.io.digests import digest
from situspace.io.files import read_json, read_table
from situspace.io.fingerprints import contents
from situspace.space.design import Distribution, read_distribution
from situspace.space.vectors import Space
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Stamp
from situspace.study.cleanup import begin_run
from situspace.training.trial import Trial
from situspace.workflow.copies import MODEL_FILES
from situspace.workflow.plan import Plan
from situspace.world.model import World, build_world

log = logging.getLogger("situspace")


class Job(logging.Handler):
    """This finds a rule's files by their names, and puts the job's warnings into its stamps."""

    def __init__(self, plan: Plan, inputs: list[Path], outputs: list[Path]) -> None:
        super().__init__(logging.WARNING)
        self.plan, self.study, self.settings = plan, plan.study, plan.study.settings
        self.inputs, self.outputs = inputs, outputs
        self.files = {path.name: path for path in [*inputs, *outputs]}
        self.store = ArtifactStore(plan.study.paths.store)
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.warnings.append(record.getMessage())

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.plan.identity_of(self.outputs[0]), self.warnings)

    def table(self, name: str) -> Path:
        return self.files[f"{name}.parquet"]

    def read(self, name: str) -> pd.DataFrame:
        return read_table(self.table(name))

    def write(self, name: str, table: pd.DataFrame, **metadata: Any) -> None:
        self.stamp.write_table(self.table(name), table, **metadata)

    def of_models(self, name: str) -> dict[str, Path]:
        """Return each model's file of this name, from the batches among the inputs."""
        stage = self.plan.folders[MODEL_FILES.get(name, "measure")]
        batches = (path for path in self.inputs if stage in path.parents)
        files = {model.name: model / name for batch in batches for model in batch.glob("[!.]*")}
        for file in (file for file in files.values() if not file.exists()):
            raise SituspaceError(f"{file}: is missing; delete {stage}, and repeat the command")
        return files

    @cached_property
    def world(self) -> World:
        return build_world(self.study.files)

    @cached_property
    def distribution(self) -> Distribution:
        return read_distribution(self.world, self.table("situations"), self.table("samples"))

    def situations(self, trial: Trial) -> Situations | None:
        """Return the world's situations if the trial's network reads them."""
        return Situations(self.world, self.distribution) if trial.situations else None

    @cached_property
    def vectors(self) -> list[pd.DataFrame]:
        return [read_table(self.files[path.name]) for path in self.plan.spaces]

    @cached_property
    def spaces(self) -> list[Space]:
        return [Space(vectors) for vectors in self.vectors]


@cache
def read_plan(path: Path) -> Plan:
    return Plan.model_validate_json(path.read_bytes())


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Hold a lock among this machine's jobs, since a cluster's shared disk may have no locks."""
    with (Path(gettempdir()) / f"situspace-{digest(str(Path.cwd()))}.lock").open("a") as file:
        fcntl.lockf(file, fcntl.LOCK_EX, 1, int(digest(name)[:12], 16))  # one byte for each name
        yield


def put_in_force(file: Path) -> None:
    """Bring the run's folder to the plan in this file, unless that has been done."""
    paths = (plan := read_plan(file.absolute())).study.paths
    with lock(str(paths.run)):
        record = read_json(paths.record) if paths.record.exists() else {}
        last = file.with_stem(record.get("plan", "none"))
        if last.exists() and last.stat().st_mtime > file.stat().st_mtime:
            raise SituspaceError("this job belongs to a run that a later one has replaced")
        if last != file or not paths.config.exists():
            batches = {*plan.batches, *map(plan.alone, plan.models)}
            folders = {*plan.folders.values(), *(space.parent for space in plan.spaces)}
            folders |= {table.parents[1] for table in plan.embeddings.values()}
            begin_run(plan.study, plan.record | {"plan": file.stem}, folders, batches)


def preload(words: list[str]) -> None:
    """Load what a job will need, once for all its forks. The job itself reports any failure."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        plan = read_plan(Path(words[0]).absolute())
        module = import_module(f"situspace.workflow.jobs.{words[2].partition('.')[0]}")
        if hasattr(module, "preload"):
            module.preload(plan)


@contextmanager
def logged(log_file: Path, name: str) -> Iterator[None]:
    """Keep the log of some work. If the work fails, log the cause and end the process."""
    log_file.parent.mkdir(parents=True, exist_ok=True)
    log.addHandler(handler := logging.FileHandler(log_file, "w", encoding="utf-8"))
    try:
        yield
    except (SituspaceError, OSError) as error:
        log.error("Error in %s: %s", name, error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception:
        log.exception("A fault in situspace itself; please report it with this log.")
        sys.exit(1)
    finally:
        log.removeHandler(handler)
        handler.close()


def run_job(words: list[str]) -> None:
    first, second = words.index("--input"), words.index("--output")
    plan_file, log_file, function, *arguments = words[:first]
    inputs, outputs = [*map(Path, words[first + 1 : second])], [*map(Path, words[second + 1 :])]
    with logged(Path(log_file), " ".join([function.partition(".")[2], *arguments])):
        plan = read_plan(Path(plan_file).absolute())
        digests = {Path(p): it for files in plan.user_files.values() for p, it in files.items()}
        for path in (path for path in inputs if path in digests):
            if contents(path) != digests[path]:
                raise SituspaceError(f"{path}: changed since the run began; repeat the command")
        put_in_force(Path(plan_file))
        log.addHandler(job := Job(plan, inputs, outputs))
        try:
            resolve_name(f"situspace.workflow.jobs.{function}")(job, *arguments)
        finally:
            log.removeHandler(job)


def main(words: list[str], quiet: bool) -> None:
    """Run a job as a process's only work. If it is `quiet`, the workflow shows its warnings."""
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.addHandler(logging.NullHandler() if quiet else console)
    warnings.showwarning = lambda message, *_, **__: log.info("A library warned: %s", message)
    run_job(words)
