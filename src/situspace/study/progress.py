"""Each training job keeps a small file, from which any terminal can tell how far it has come."""

import resource
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from situspace.errors import SituspaceError
from situspace.io.files import read_json, write_json
from situspace.study.definition import StudyDefinition
from situspace.study.paths import Paths
from situspace.training.state import State
from situspace.training.trial import ModelKey, Trial

_ACTIVE_SECONDS = 60
_RSS_UNITS_IN_MB = 2**20 if sys.platform == "darwin" else 2**10


def record_progress(folder: Path, trial: Trial, states: list[State], engine: str) -> None:
    record = {"identity": trial.identity, "engine": engine, "time": time.time()}
    record |= {"epochs": sum(s.epochs for s in states), "seconds": sum(s.seconds for s in states)}
    record["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // _RSS_UNITS_IN_MB
    write_json(folder / f"{trial}.json", record)


def read_progress(paths: Paths, model: ModelKey) -> dict[str, Any]:
    try:
        return read_json(paths.progress(model))
    except SituspaceError:  # not started; and a display is not worth stopping for
        return {}


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{max(minutes, 1)} min"


def describe_progress(study: StudyDefinition, to_train: dict[str, str], jobs: int = 0) -> str:
    """Say how many models and epochs are done, and how long the rest will take.

    `to_train` has the identity of each model that is neither archived nor released. `jobs` is how
    many run at once, if that is known: a model's files show it only from its first save.
    """
    settings = study.settings
    done, wanted, running = {}, {}, []
    cost: dict[str, list[float]] = {}
    for name, identity in to_train.items():
        model = ModelKey.parse(name)
        record = read_progress(study.paths, model)
        record = record if identity in record.values() else {}
        regime = settings.training_config(model.architecture)
        stages = settings.networks[model.architecture].stages
        wanted[model] = regime.epochs * len(regime.peak_rate) * stages
        done[model] = (
            wanted[model] if (study.paths.store / identity).is_dir() else record.get("epochs", 0)
        )
        if record.get("epochs"):
            cost.setdefault(model.architecture, []).append(record["seconds"] / record["epochs"])
        if (
            record
            and done[model] < wanted[model]
            and time.time() - record["time"] < _ACTIVE_SECONDS
        ):
            running.append(f"  {model}: epoch {done[model]} of {wanted[model]}")
    left = {model: wanted[model] - done[model] for model in done if done[model] < wanted[model]}
    count = len(settings.models)
    line = f"{settings.study}: {count - len(left)} of {count} models done"
    if to_train:
        line += f", {sum(done.values()):,} of {sum(wanted.values()):,} epochs"
    if left and cost:
        mean = {architecture: fmean(seconds) for architecture, seconds in cost.items()}
        typical = fmean(mean.values())
        seconds = sum(epochs * mean.get(m.architecture, typical) for m, epochs in left.items())
        jobs = min(jobs, len(left)) or len(running)
        pace = f"with {jobs} running" if jobs else "on one core; none is running"
        line += f", about {duration(seconds / max(jobs, 1))} left {pace}"
    return "\n".join([line, *running[:8]])
