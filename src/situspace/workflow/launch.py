"""Joins a study to a running Snakemake: reads the config, and starts and records the run."""

import os
import platform
import sys
import threading
import time
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

import yaml
from snakemake.exceptions import WorkflowError

from situspace.digests import digest
from situspace.errors import SituspaceError
from situspace.storage import FORMAT_VERSION, write_json, write_text
from situspace.study.config import load_study
from situspace.study.progress import describe_progress
from situspace.study.study import Study
from situspace.workflow.plan import Plan

_SNAPSHOT_VARIABLE = "SITUSPACE_SNAPSHOT"
_PACKAGES = (
    "snakemake",
    "torch",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "numba",
    "nltk",
    "z3-solver",
)
_PROGRESS_SECONDS = 30


def plan_study(workflow: Any) -> Plan:
    try:
        # A cluster job reads the Snakefile again, perhaps after the user has edited the config.
        if not workflow.is_main_process and _SNAPSHOT_VARIABLE in os.environ:
            return Plan(Study.from_snapshot(Path(os.environ[_SNAPSHOT_VARIABLE])))
        plan = Plan(load_study(workflow.overwrite_configfiles, workflow.config_settings.config))
        plan.check()
    except SituspaceError as error:
        stop(str(error))
    if workflow.dag_settings is not None:
        # Outputs are written atomically and training resumes, so a rerun is always right.
        workflow.dag_settings.force_incomplete = True
    return plan


def stop(message: str) -> NoReturn:
    """Ends Snakemake with the message alone: any exception would be shown with a traceback."""
    print(f"Error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {p: metadata.version(p) for p in _PACKAGES}


def start_run(plan: Plan, cores: int | None) -> None:
    study, run = plan.study, plan.paths.run
    inputs = {path: digest(text) for layers in study.files.layers.values() for path, text in layers}
    record = {"versions": versions(), "input_checksums": inputs, "to_train": plan.to_train}
    settings = study.settings.model_dump() | {"format_version": FORMAT_VERSION}
    try:
        write_json(plan.snapshot, study.snapshot())
        write_json(run / "run.json", study.snapshot() | record)
        write_text(
            run / "config.yaml", yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
        )
    except SituspaceError as error:
        raise WorkflowError(str(error)) from None  # not `stop`: the folder must be unlocked
    os.environ[_SNAPSHOT_VARIABLE] = str(plan.snapshot)
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cores and available and cores > available:
        print(f"Note: --cores {cores} on {available} cores is no faster.", file=sys.stderr)
    threading.Thread(target=_show_progress, args=(plan,), daemon=True).start()


def _show_progress(plan: Plan) -> None:
    shown = describe_progress(plan.study, plan.to_train)
    while True:
        time.sleep(_PROGRESS_SECONDS)
        if (text := describe_progress(plan.study, plan.to_train)) != shown:
            print(shown := text, file=sys.stderr, flush=True)
