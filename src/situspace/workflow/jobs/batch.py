"""This job runs a batch of models, one after another unless the batched engine stacks them.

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
from multiprocessing.connection import Connection
from pathlib import Path

from situspace.io.files import write_text
from situspace.training.engines.batched_engine import BatchedEngine
from situspace.training.engines.stack_server import serve
from situspace.training.trial import Trial
from situspace.workflow.job_specs import JobSpecs
from situspace.workflow.resources import STACKED_CORES
from situspace.workflow.runner import log, logged, run_step
from situspace.workflow.steps import Step
from situspace.workflow.training_data import TrainingData

_FORKING = multiprocessing.get_context("fork")
Reader = Callable[..., TrainingData]


def preload(*_: object) -> None:
    for name in ("train", "models"):
        import_module(f"situspace.workflow.jobs.{name}")
    for name in ("psutil", "pyarrow.pandas_compat"):  # which each fork would import on first use
        import_module(name)


def run(specs: JobSpecs, models: dict[str, list[str]], marker: Path, stacked: bool = False) -> None:
    preload()
    read = lru_cache(maxsize=1)(TrainingData)
    failed = _train_together(specs, models, read) if stacked else []
    if stacked:
        models = {m: steps[1:] for m, steps in models.items() if m not in failed and steps[1:]}
    names, at_once = list(models), STACKED_CORES if stacked else 1
    for first in range(0, len(names), at_once):
        failed += _failures({m: _Fork(specs, models[m], read) for m in names[first:][:at_once]})
    if len(failed) > 1:
        log.error("In all, %d models of this job failed. The first was %s.", len(failed), failed[0])
    if failed:
        sys.exit(1)
    write_text(marker, "")


def _prepare(step: Step, read: Reader) -> TrainingData | None:
    """Return the data of a step that trains. The step itself reports any failure to make them."""
    if step.job == "train.run":
        with suppress(Exception):
            trial = Trial.model_validate(step.arguments["trial"])
            data = read(step.inputs["corpus"], step.inputs["space"])
            data.checksum(trial)
            data.examples(trial)
            return data
    return None


class _Fork:
    """A fork runs some steps of one model. It calls `first` before them."""

    def __init__(
        self,
        specs: JobSpecs,
        steps: list[str],
        read: Reader,
        first: Callable[[], None] | None = None,
    ) -> None:
        self._name = steps[0]
        self._outputs = [path for name in steps for path in specs.step(name).writes]
        prepared = _prepare(specs.step(steps[0]), read)
        for path in self._outputs:
            path.unlink(missing_ok=True)
        self._process = _FORKING.Process(target=_run_steps, args=[specs, steps, prepared, first])
        self._process.start()

    def succeeded(self) -> bool:
        self._process.join()
        done = all(path.exists() for path in self._outputs)
        if not done and self._process.exitcode != 1:  # with 1, it has logged its error
            log.error("Error in %s: its process was killed; out of memory?", self._name)
        return done


def _failures(forks: dict[str, _Fork]) -> list[str]:
    return [model for model, fork in forks.items() if not fork.succeeded()]


def _train_together(specs: JobSpecs, models: dict[str, list[str]], read: Reader) -> list[str]:
    """Train all the models at once, through one more fork that holds the GPU. Return the failed."""
    forks, served = {}, list[Connection]()

    def connect() -> None:
        BatchedEngine.server = own
        for connection in served:  # Otherwise it would not notice that the server has died.
            connection.close()

    for model, steps in models.items():
        for name in steps[1:]:  # so that a model which fails keeps no older scores
            for path in specs.step(name).writes:
                path.unlink(missing_ok=True)
        own, other = _FORKING.Pipe()
        served.append(other)
        with own:
            forks[model] = _Fork(specs, steps[:1], read, connect)
    server = _FORKING.Process(target=serve, args=[served])
    server.start()
    for connection in served:
        connection.close()
    server.join()
    return _failures(forks)


def _run_steps(
    specs: JobSpecs,
    steps: list[str],
    prepared: TrainingData | None,
    first: Callable[[], None] | None,
) -> None:
    def end_with_the_batch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_the_batch, daemon=True).start()
    if first:
        first()
    for handler in log.handlers:  # the rest goes to the model's own logs
        handler.setLevel(logging.WARNING)
    for name in steps:
        with logged(specs.study.paths.log(name), name):
            run_step(specs, name, prepared)
