"""This job runs a batch of models, one after another.

Each model has a fork of this process. It therefore starts from the same state whatever ran before
it, and even a crash ends that model alone.
"""

import logging
import multiprocessing
import os
import sys
import threading
from importlib import import_module
from pathlib import Path

from situspace.io.files import write_text
from situspace.workflow.job_specs import JobSpecs
from situspace.workflow.runner import log, logged, run_step


def preload(*_: object) -> None:
    for name in ("train", "models"):
        import_module(f"situspace.workflow.jobs.{name}")
    for name in ("psutil", "pyarrow.pandas_compat"):  # which each fork would import on first use
        import_module(name)


def run(specs: JobSpecs, models: dict[str, list[str]], marker: Path) -> None:
    preload()
    failed = [model for model, steps in models.items() if not _run_apart(specs, steps)]
    if len(failed) > 1:
        log.error("In all, %d models of this job failed. The first was %s.", len(failed), failed[0])
    if failed:
        sys.exit(1)
    write_text(marker, "")


def _run_apart(specs: JobSpecs, steps: list[str]) -> bool:
    """Run one model's steps in a fork, and tell whether they succeeded."""
    outputs = [path for name in steps for path in specs.step(name).writes]
    for path in outputs:
        path.unlink(missing_ok=True)
    process = multiprocessing.get_context("fork").Process(target=_run_steps, args=[specs, steps])
    process.start()
    process.join()
    done = all(path.exists() for path in outputs)
    if not done and process.exitcode != 1:  # with 1, it has logged its error
        log.error("Error in %s: its process was killed; out of memory?", steps[0])
    return done


def _run_steps(specs: JobSpecs, steps: list[str]) -> None:
    def end_with_the_batch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_the_batch, daemon=True).start()
    for handler in log.handlers:  # the rest goes to the model's own logs
        handler.setLevel(logging.WARNING)
    for name in steps:
        with logged(specs.study.paths.log(name), name):
            run_step(specs, name)
