"""A job asks a cluster for generous memory and time, and each retry asks for more."""

from collections.abc import Callable
from typing import Any

from situspace.networks.spec import Structure
from situspace.training.trial import Trial
from situspace.workflow.plan import Plan

# Of the paper's corpus. A study's own is not known before it has been generated.
_TOKENS_IN_EPOCH = 60_000
_SCORING_MINUTES = 0.1
_SLOW_FLOPS = {"compiled": 2e10, "torch": 3e9}
_MATRICES = {"srn": 1, "elman": 1, "mgu": 4, "gru": 6, "lstm": 8, "bag_of_words": 1}
_MATRICES |= {"retrieval_integration": 2}

Resource = Callable[[Any, int], int]


def growing(amount: float) -> Resource:
    return lambda wildcards, attempt: round(amount * attempt)


def _parameters(network: Structure) -> int:
    per_layer = _MATRICES.get(network.family, 12) * (network.width or 0) ** 2
    return network.parameters or network.layers * per_layer


def expected_minutes(trial: Trial, trains: bool) -> float:
    """Return a generous estimate of the time to score a model, and perhaps to train it first."""
    epochs = (
        trial.regime.epochs * len(trial.regime.peak_rate) * trial.structure.stages if trains else 0
    )
    work = 6 * _parameters(trial.structure) * _TOKENS_IN_EPOCH * epochs
    return _SCORING_MINUTES + work / _SLOW_FLOPS[trial.engine] / 60


def of_batch(plan: Plan, rule: str) -> dict[str, Resource]:
    """Return the resources of a batch, whose models run one after another."""
    trains = rule == "train"

    def trials(wildcards: Any) -> list[Trial]:
        return [plan.trials[m] for m in plan.steps[f"{rule} {wildcards.batch}"].arguments["models"]]

    def on_gpu(wildcards: Any, attempt: int) -> int:
        return int(trains and trials(wildcards)[0].regime.device != "cpu")

    def megabytes(wildcards: Any, attempt: int) -> int:
        largest = max(_parameters(trial.structure) for trial in trials(wildcards))
        return attempt * (1000 + 3000 * on_gpu(wildcards, attempt) + largest // 4000)

    def minutes(wildcards: Any, attempt: int) -> int:
        return attempt * round(10 + sum(expected_minutes(t, trains) for t in trials(wildcards)))

    # SLURM hands out `gpu`, and a local run limits `gpu_jobs`.
    uses_gpu = trains and any(trial.regime.device != "cpu" for trial in plan.trials.values())
    gpus = {"gpu": on_gpu, "gpu_jobs": on_gpu} if uses_gpu else {}
    return {"mem_mb": megabytes, "runtime": minutes, **gpus}


def sampling_memory(plan: Plan) -> Resource:
    sampling = plan.settings.sampling
    cells = sampling.chains * sampling.steps // sampling.thin * len(plan.identities.world.atoms)
    return growing(2000 + 12 * cells / 1e6)


def mixed_model_minutes(plan: Plan) -> Resource:
    return growing(10 + len(plan.settings.models) / 4)
