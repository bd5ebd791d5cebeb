"""This runs one step: `python -m situspace.workflow.jobs SPECS LOG STEP`.

It calls the step's function in jobs/. Beside the step's inputs, outputs and arguments, that
function may ask for `stamp`, `study`, `record` (that of run.json), `forced` and `specs`, and for
what its batch has `prepared`.
"""

import inspect
import logging
import os
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from pydantic import TypeAdapter

from situspace.errors import SituspaceError
from situspace.io.fingerprints import contents
from situspace.store.stamps import Stamp
from situspace.workflow.job_specs import JobSpecs, read_job_specs

log = logging.getLogger("situspace")
QUIET = "SITUSPACE_QUIET"  # set where the workflow itself shows warnings and errors
_LATENCY_SECONDS = 60


class _WarningCollector(logging.Handler):
    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages = messages

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append(record.getMessage())


def run_step(specs: JobSpecs, name: str, prepared: object = None) -> None:
    step = specs.step(name)
    for path, expected in step.user_files.items():
        if contents(path) != expected:
            raise SituspaceError(f"{path}: changed since the run began; repeat the command")
    stamp = Stamp(step.identity, step.code, () if step.lasting else (*step.reads,))
    run = resolve_name(f"situspace.workflow.jobs.{step.job}")
    parameters = inspect.signature(run).parameters
    offered = {"stamp": stamp, "study": specs.study, "record": specs.record}
    offered |= {"forced": name in specs.forced, "specs": specs, "prepared": prepared}
    arguments = {
        key: TypeAdapter(parameters[key].annotation).validate_python(value)
        for key, value in step.arguments.items()
    }
    arguments |= step.inputs | step.outputs | {k: v for k, v in offered.items() if k in parameters}
    log.addHandler(collector := _WarningCollector(stamp.warnings))
    try:
        run(**arguments)
    finally:
        log.removeHandler(collector)


def preload(specs_file: str, _log_file: str, name: str) -> None:
    """Load what a job will need, once for all its forks. The job itself reports any failure."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        specs = read_job_specs(Path(specs_file))
        step = specs.step(name)
        module = import_module(f"situspace.{step.module}")
        if hasattr(module, "preload"):
            module.preload(specs.study, step.arguments)


@contextmanager
def logged(log_file: Path, name: str) -> Iterator[None]:
    """Keep the log of a step. If the step fails, log the cause and end the process."""
    try:
        log_file.parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(handler := logging.FileHandler(log_file, "w", encoding="utf-8"))
        yield
        log.removeHandler(handler)
    except (SituspaceError, OSError) as error:
        log.error("Error in %s: %s", name, error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception:
        log.exception("A fault in situspace itself; please report it with this log.")
        sys.exit(1)


def main(specs_file: str, log_file: str, name: str) -> None:
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.addHandler(logging.NullHandler() if QUIET in os.environ else console)
    warnings.showwarning = lambda message, *_, **__: log.info("A library warned: %s", message)
    with logged(Path(log_file), name):
        specs = read_job_specs(Path(specs_file))
        # A shared file system may show a batch's marker before it shows the batch's files.
        deadline = time.monotonic() + _LATENCY_SECONDS
        for path in specs.step(name).reads:
            while not path.exists() and time.monotonic() < deadline:
                time.sleep(1)
        run_step(specs, name)
