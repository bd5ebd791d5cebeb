"""A job asks a cluster for generous memory and time, and each retry asks for more."""

from collections.abc import Callable
from typing import Any

from situspace.networks.spec import Structure
from situspace.workflow.plan import Plan

# Of the paper's corpus. A study's own is not known before it has been generated.
_TOKENS_IN_EPOCH = 60_000
_SLOW_FLOPS = {"compiled": 2e10, "torch": 3e9}
_MATRICES = {"srn": 1, "elman": 1, "mgu": 4, "gru": 6, "lstm": 8, "bag_of_words": 1}

Resource = Callable[[Any, int], int]


def growing(amount: float) -> Resource:
    return lambda wildcards, attempt: round(amount * attempt)


def _parameters(network: Structure) -> int:
    per_layer = _MATRICES.get(network.family, 12) * (network.width or 0) ** 2
    return network.parameters or network.layers * per_layer


def training_memory(plan: Plan) -> Resource:
    def megabytes(wildcards: Any, attempt: int) -> int:
        trial = plan.trials[wildcards.model]
        base = 1000 if trial.regime.device == "cpu" else 4000
        return attempt * (base + _parameters(trial.structure) // 4000)

    return megabytes


def training_minutes(plan: Plan) -> Resource:
    def minutes(wildcards: Any, attempt: int) -> int:
        trial = plan.trials[wildcards.model]
        epochs = trial.regime.epochs * len(trial.regime.peak_rate)
        work = 6 * _parameters(trial.structure) * _TOKENS_IN_EPOCH * epochs
        return attempt * round(10 + work / _SLOW_FLOPS[trial.describe()["engine"]] / 60)

    return minutes


def sampling_memory(plan: Plan) -> Resource:
    sampling = plan.settings.sampling
    cells = sampling.chains * sampling.steps // sampling.thin * len(plan.identities.world.atoms)
    return growing(2000 + 12 * cells / 1e6)


def mixed_model_minutes(plan: Plan) -> Resource:
    return growing(10 + len(plan.settings.models) / 4)


def gpu_request(plan: Plan) -> dict[str, Callable[[Any], int]]:
    """Return the resources `gpu`, which SLURM hands out, and `gpu_jobs`, for a local run."""
    on_gpu = {name for name, trial in plan.trials.items() if trial.regime.device != "cpu"}
    return dict.fromkeys(["gpu", "gpu_jobs"] if on_gpu else [], lambda w: int(w.model in on_gpu))
