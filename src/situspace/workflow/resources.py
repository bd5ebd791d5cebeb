"""A job asks a cluster for generous memory and time, and each retry asks for more."""

from collections.abc import Callable
from typing import Any

from situspace.workflow.batches import expected_megabytes, expected_minutes
from situspace.workflow.plan import Plan
from situspace.world.model import build_world

Resource = Callable[[Any, int], int]


def growing(amount: float) -> Resource:
    return lambda wildcards, attempt: round(amount * attempt)


def of_batch(plan: Plan, trains: bool) -> dict[str, Resource]:
    """Return the resources of a batch, whose models are of one network and run in turn."""

    def megabytes(wildcards: Any, attempt: int) -> int:
        return attempt * expected_megabytes(plan.batch(wildcards.batch)[0])

    def minutes(wildcards: Any, attempt: int) -> int:
        each = (expected_minutes(trial, trains) for trial in plan.batch(wildcards.batch))
        return attempt * round(10 + sum(each))

    def on_gpu(wildcards: Any, attempt: int) -> int:
        return int(plan.batch(wildcards.batch)[0].regime.device != "cpu")

    # SLURM hands out `gpu`, and a local run limits `gpu_jobs`.
    uses_gpu = trains and any(trial.regime.device != "cpu" for trial in plan.trials.values())
    gpus = {"gpu": on_gpu, "gpu_jobs": on_gpu} if uses_gpu else {}
    return {"mem_mb": megabytes, "runtime": minutes, **gpus}


def sampling_memory(plan: Plan) -> Resource:
    sampling, atoms = plan.study.settings.sampling, build_world(plan.study.files).atoms
    return growing(2000 + 12 * sampling.chains * sampling.steps // sampling.thin * len(atoms) / 1e6)
