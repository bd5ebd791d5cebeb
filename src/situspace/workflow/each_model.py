"""A batch's job goes through its models, and skips those whose result has been kept.

Training, and any code of the user's, has a fork of the job's process for each model. It therefore
starts from the same state whatever ran before it, and even a crash ends that model alone.
"""

import logging
import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from situspace.io.files import atomic_folder
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, Stamp
from situspace.training.trial import Trial
from situspace.workflow.job import Job, lock, log, logged
from situspace.workflow.server import end_with


class Work(NamedTuple):
    """This is what a stage does for one model."""

    facts: Record  # which the stamp of a kept result must have
    write: Callable[[Path, Stamp], None]  # makes the result in a folder
    # With this, the work has a fork. It fills a cache beforehand, for the later models too.
    before_fork: Callable[[], object] | None = None


def for_each_model(
    job: Job, stage: str, store: ArtifactStore, names: list[str], work: Callable[[Trial], Work]
) -> None:
    """Fill the job's output with a folder of these files for each model of its batch."""
    failed = []
    with atomic_folder(job.outputs[0]) as output:
        for trial in job.plan.batch(job.outputs[0].name):
            identity, wanted = job.plan.model_identity(stage, str(trial)), work(trial)
            files = [output / str(trial) / name for name in names]
            with lock(identity):  # A model that is wanted by name is also in a batch of its own.
                kept = store.find(identity, files)
                is_done = kept and wanted.facts.items() <= kept.items()
                if is_done or _make(job, f"{stage} {trial}", store, identity, wanted):
                    store.fetch(identity, files)
                else:
                    failed.append(trial)
        if failed[1:]:
            log.error("In all, %d models of this job failed, first %s.", len(failed), failed[0])
        if failed:
            sys.exit(1)


def _make(job: Job, name: str, store: ArtifactStore, identity: str, work: Work) -> bool:
    """Add one model's result to the store, and tell whether that succeeded."""

    def write() -> None:
        with store.adding(identity) as folder:
            job.warnings = []
            work.write(folder, Stamp(identity, job.warnings))

    def run() -> None:
        end_with()
        for handler in log.handlers:  # the rest goes to the model's own log
            handler.setLevel(logging.WARNING)
        with logged(job.study.paths.log(name), name):
            write()

    if not work.before_fork:
        write()
        return True
    work.before_fork()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    if process.exitcode not in (0, 1):  # with 1, it has logged its error
        log.error("Error in %s: its process was killed; out of memory?", name)
    return not process.exitcode
