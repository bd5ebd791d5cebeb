"""A job takes a batch of models, because Snakemake slows down with every job that it knows of.

The batches follow from the study alone, and not from the cores or from what has been trained.
"""

import math
from collections import defaultdict

from situspace.io.digests import digest
from situspace.networks.spec import Structure
from situspace.training.trial import Trial

_LEAST_MINUTES = 1  # a shorter job is not worth starting
_MOST_MINUTES = 60  # so that a failure shows soon, and a cluster finds room for the job
_SHARES = 64  # of one network's models, which is enough to keep all cores busy
_SCORING_MINUTES = 0.1
_TOKENS_IN_EPOCH = 60_000  # of the paper's corpus, since a study's own is not yet known
_READOUT = 50_000  # reading situations costs about as much as this many parameters
_SLOW_FLOPS = {"compiled": 2e10, "torch": 3e9}
_MATRICES = {"srn": 1, "elman": 1, "mgu": 4, "gru": 6, "lstm": 8, "bag_of_words": 1}
_MATRICES |= {"retrieval_integration": 2}


def _parameters(network: Structure) -> int:
    per_layer = _MATRICES.get(network.family, 12) * (network.width or 0) ** 2
    return (network.parameters or network.layers * per_layer) + _READOUT * network.reads_situations


def expected_minutes(trial: Trial, trains: bool = True) -> float:
    """Return a generous estimate of the time to score a model, and perhaps to train it first."""
    epochs = trial.regime.epochs * len(trial.regime.peak_rate) * trial.structure.stages
    work = 6 * _parameters(trial.structure) * _TOKENS_IN_EPOCH * epochs * trains
    return _SCORING_MINUTES + work / _SLOW_FLOPS[trial.engine] / 60


def expected_megabytes(trial: Trial) -> int:
    further = 3000 * (trial.regime.device != "cpu") + 1000 * trial.structure.reads_situations
    return 1000 + further + _parameters(trial.structure) // 4000


def divide(trials: dict[str, Trial], identities: dict[str, str]) -> dict[str, list[str]]:
    """Deal each network's models into batches, which are named after their identities."""
    networks, batches = defaultdict(list), {}
    for name, trial in trials.items():
        networks[trial.key.architecture].append(name)
    for models in networks.values():
        minutes = expected_minutes(first := trials[models[0]])
        size = min(max(len(models) / _SHARES, _LEAST_MINUTES / minutes), _MOST_MINUTES / minutes)
        # Files of outputs are checked against each other, so one job takes them all.
        count = 1 if first.structure.outputs else math.ceil(len(models) / max(int(size), 1))
        for start in range(count):
            share = {model: identities[model] for model in models[start::count]}
            identity = digest(share) if len(share) > 1 else identities[models[start]]
            batches[f"{models[start]}.{identity}"] = list(share)
    return batches
