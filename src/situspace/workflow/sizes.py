"""Memory and time to ask a cluster for. They are generous, and each retry gets more."""

from collections.abc import Callable

from situspace.study.settings import Model
from situspace.workflow.plan import Plan, Wildcards

# Of the paper's corpus. A study's own is not known before it has been generated.
_TOKENS_IN_EPOCH = 60_000
_SLOW_FLOPS = {"compiled": 2e10, "torch": 3e9}
_MATRICES = {"srn": 1, "mgu": 4, "gru": 6, "lstm": 8}

Resource = Callable[[Wildcards, int], int]


def growing(amount: float) -> Resource:
    return lambda wildcards, attempt: round(amount * attempt)


def _parameters(plan: Plan, wildcards: Wildcards) -> int:
    network = plan.settings.networks[Model.parse(wildcards.model).architecture]
    per_layer = _MATRICES.get(network.family, 12) * (network.width or 0) ** 2
    return network.parameters or network.layers * per_layer


def training_memory(plan: Plan) -> Resource:
    base = 1000 if plan.settings.training.device == "cpu" else 4000
    return lambda wildcards, attempt: attempt * (base + _parameters(plan, wildcards) // 4000)


def training_minutes(plan: Plan) -> Resource:
    training = plan.settings.training

    def minutes(wildcards: Wildcards, attempt: int) -> int:
        network = plan.settings.networks[Model.parse(wildcards.model).architecture]
        slow = training.engine == "torch" or training.device != "cpu" or network.module
        epochs = training.epochs * len(network.peak_rate)
        work = 6 * _parameters(plan, wildcards) * _TOKENS_IN_EPOCH * epochs
        return attempt * round(10 + work / _SLOW_FLOPS["torch" if slow else "compiled"] / 60)

    return minutes


def sampling_memory(plan: Plan) -> Resource:
    sampling = plan.settings.sampling
    cells = (
        sampling.chains * sampling.steps // sampling.thin * len(plan.recipes.language.world.atoms)
    )
    return growing(2000 + 12 * cells / 1e6)


def cell_minutes(plan: Plan) -> Resource:
    return growing(10 + len(plan.settings.models) / 4)


def gpu_request(plan: Plan) -> dict[str, int]:
    """`gpu` is what SLURM is asked for; `gpu_jobs` limits a local run."""
    return {} if plan.settings.training.device == "cpu" else {"gpu": 1, "gpu_jobs": 1}
