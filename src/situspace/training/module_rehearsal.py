"""This tries a user's module on a study's own sentences, as its trials will run it."""

import numpy as np
import pandas as pd
import torch

from situspace.experiment.examples import encode, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.networks.build import require_size
from situspace.networks.custom import load_class
from situspace.networks.module_check import check_module, state_names
from situspace.networks.spec import change_measure
from situspace.training.checkpoint import plain_torch
from situspace.training.trial import Trial

_SENTENCES = 6


def rehearse(trials: list[Trial], corpus: pd.DataFrame, units: int, measured: bool) -> list[str]:
    """Refuse a faulty module. If it is `measured`, return the measures of its named states."""
    load_class(trials[0].structure.module or "")
    vocabulary, sentences = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
    tokens, lengths = encode(sentences["sentence"].tolist(), vocabulary)
    rows = np.argsort(lengths)[np.linspace(0, len(lengths) - 1, _SENTENCES).astype(int)]
    batch = torch.from_numpy(tokens[rows]).long(), torch.from_numpy(lengths[rows]).long()
    epochs = ((trial.regime, len(trial.partition(sentences).training)) for trial in trials)
    single_last_batch = any((size - 1) % regime.batch(size) == 0 for regime, size in epochs)
    with plain_torch():
        structure = require_size(trials[0].structure, vocabulary, units)
        for entities in {OBJECTIVES[trial.objective].entities for trial in trials}:
            check_module(structure, vocabulary, units * (1 + entities), *batch, single_last_batch)
        states = state_names(structure, vocabulary, units, *batch) if measured else []
    return [measure for state in states if (measure := change_measure(structure, state))]
