"""How far training has come. Each job keeps a small file, which any terminal can read."""

import time
from typing import Any

from situspace.errors import SituspaceError
from situspace.storage import read_json, write_json
from situspace.study.paths import Paths
from situspace.study.settings import Model
from situspace.study.study import Study

_ACTIVE_SECONDS = 60


def record_progress(
    paths: Paths, model: Model, recipe: str, epochs: int, seconds: float, engine: str
) -> None:
    record = {"recipe": recipe, "epochs": epochs, "seconds": seconds, "engine": engine}
    write_json(paths.progress(model), record | {"time": time.time()})


def read_progress(paths: Paths, model: Model) -> dict[str, Any]:
    try:
        return read_json(paths.progress(model))
    except SituspaceError:  # not started; and a display is not worth stopping for
        return {}


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{max(minutes, 1)} min"


def describe_progress(study: Study, to_train: dict[str, str]) -> str:
    """`to_train` has the recipe of each model that is not taken from an archive or the release."""
    settings = study.settings
    done, wanted, running = {}, {}, []
    cost: dict[str, list[float]] = {}
    for name, recipe in to_train.items():
        model = Model.parse(name)
        record = read_progress(study.paths, model)
        record = record if record.get("recipe") == recipe else {}
        rates = settings.networks[model.architecture].peak_rate
        done[model], wanted[model] = record.get("epochs", 0), settings.training.epochs * len(rates)
        if done[model]:
            cost.setdefault(model.architecture, []).append(record["seconds"] / done[model])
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
        mean = {architecture: sum(own) / len(own) for architecture, own in cost.items()}
        typical = sum(mean.values()) / len(mean)
        seconds = sum(epochs * mean.get(m.architecture, typical) for m, epochs in left.items())
        pace = f"with {len(running)} running" if running else "on one core; none is running"
        line += f", about {duration(seconds / max(len(running), 1))} left {pace}"
    return "\n".join([line, *running[:8]])
