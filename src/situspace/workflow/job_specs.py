"""The file from which jobs take their arguments, and the record of the study in force."""

import os
import platform
from importlib import metadata
from pathlib import Path

from pydantic_core import to_jsonable_python

from situspace.io.digests import digest
from situspace.io.files import read_json, write_json
from situspace.store.stamps import Record
from situspace.workflow.plan import Plan, Steps

_FOLDER = Path(".snakemake") / "situspace"  # a dry run leaves the run's own folder alone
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


def run_record(plan: Plan, steps: Steps) -> Record:
    """What run.json adds to the study's snapshot. Paths in `results` start at the run's folder."""
    layers = plan.study.files.layers.values()
    return {
        "versions": {"python": platform.python_version()}
        | {p: metadata.version(p) for p in _PACKAGES},
        "input_checksums": {path: digest(text) for own in layers for path, text in own},
        "to_train": {name: trial.identity for name, trial in plan.to_train.items()},
        "trials": {
            name: {"identity": trial.identity, "lineage": trial.lineage}
            for name, trial in plan.trials.items()
        },
        "results": {
            name: {
                "identity": step.identity,
                "lasting": step.lasting,
                "files": [os.path.relpath(path, plan.paths.run) for path in step.outputs],
            }
            for name, step in steps.items()
        },
    }


def is_in_force(plan: Plan, record: Record) -> bool:
    path = plan.paths.run / "run.json"
    last = read_json(path) if path.is_file() else {}
    wanted = {"settings": plan.settings.model_dump(), "results": record["results"]}
    return all(last.get(key) == value for key, value in wanted.items())


def write_orders(plan: Plan, steps: Steps, record: Record, **decisions: object) -> Path:
    orders = {
        name: {
            "identity": step.identity,
            "code": step.source,
            "lasting": step.lasting,
            "outputs": step.outputs,
            "files": step.files,
            "arguments": step.arguments,
        }
        for name, step in steps.items()
    }
    content = {"study": plan.study.snapshot(), "record": record, "steps": orders, **decisions}
    content = to_jsonable_python(content)
    if not (path := _FOLDER / f"{digest(content)}.json").is_file():
        write_json(path, content)
    return path
