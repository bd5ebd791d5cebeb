"""This job runs a batch of models, one after another.

Each model has a fork of this process. It therefore starts from the same state whatever ran before
it, and even a crash ends that model alone. The data that models share are prepared before the fork.
"""

import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from situspace.io.files import write_text
from situspace.training.trial import Trial
from situspace.workflow.job_specs import JobSpecs
from situspace.workflow.runner import log, logged, run_step
from situspace.workflow.steps import Step
from situspace.workflow.training_data import TrainingData


def preload(*_: object) -> None:
    for name in ("train", "models"):
        import_module(f"situspace.workflow.jobs.{name}")
    for name in ("psutil", "pyarrow.pandas_compat"):  # which each fork would import on first use
        import_module(name)


def run(specs: JobSpecs, models: dict[str, list[str]], marker: Path) -> None:
    preload()
    read = lru_cache(maxsize=1)(TrainingData)
    failed = [
        model
        for model, steps in models.items()
        if not _run_apart(specs, steps, _prepare(specs.step(steps[0]), read))
    ]
    if len(failed) > 1:
        log.error("In all, %d models of this job failed. The first was %s.", len(failed), failed[0])
    if failed:
        sys.exit(1)
    write_text(marker, "")


def _prepare(step: Step, read: Callable[..., TrainingData]) -> TrainingData | None:
    """Return the data of a step that trains. The step itself reports any failure to make them."""
    if step.job == "train.run":
        with suppress(Exception):
            trial = Trial.model_validate(step.arguments["trial"])
            data = read(step.inputs["corpus"], step.inputs["space"])
            data.checksum(trial)
            data.examples(trial)
            return data
    return None


def _run_apart(specs: JobSpecs, steps: list[str], prepared: TrainingData | None) -> bool:
    """Run one model's steps in a fork, and tell whether they succeeded."""
    outputs = [path for name in steps for path in specs.step(name).writes]
    for path in outputs:
        path.unlink(missing_ok=True)
    forking = multiprocessing.get_context("fork")
    process = forking.Process(target=_run_steps, args=[specs, steps, prepared])
    process.start()
    process.join()
    done = all(path.exists() for path in outputs)
    if not done and process.exitcode != 1:  # with 1, it has logged its error
        log.error("Error in %s: its process was killed; out of memory?", steps[0])
    return done


def _run_steps(specs: JobSpecs, steps: list[str], prepared: TrainingData | None) -> None:
    def end_with_the_batch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_the_batch, daemon=True).start()
    for handler in log.handlers:  # the rest goes to the model's own logs
        handler.setLevel(logging.WARNING)
    for name in steps:
        with logged(specs.study.paths.log(name), name):
            run_step(specs, name, prepared)
